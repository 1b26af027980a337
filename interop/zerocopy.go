package interop

import (
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/glctx"
)

func (r *resource) registerWithDriver() (err error) {
	graphics := r.context.graphics
	r.owner, err = r.context.device.Own(r.object.Kind.String(), func(driver.Context) (func() error, error) {
		var handle driver.Resource
		if r.object.Kind == glctx.Buffer {
			handle, err = graphics.RegisterBuffer(r.object.Name, r.access.flags())
		} else {
			handle, err = graphics.RegisterImage(r.object.Name, uint32(r.target), r.access.flags())
		}
		r.handle = handle
		return func() (err error) {
			if r.batch != nil { // the device is being closed during a mapping
				err = graphics.Unmap(0, []driver.Resource{handle})
			}
			return errors.Join(err, graphics.Unregister(handle))
		}, err
	})
	return err
}

// fetchMapped asks the driver where a part is this time. Surfaces and samplers
// are made again only if that has changed.
func (r *resource) fetchMapped(p *part, layer, level int) error {
	graphics := r.context.graphics
	return r.context.device.Use(func(driver.Context) error {
		if r.object.Kind == glctx.Buffer {
			address, bytes, err := graphics.MappedPointer(r.handle)
			if err == nil && bytes < r.layout.size[0] {
				err = fmt.Errorf("%w: the driver mapped %d of its %d bytes; call Reregister", ErrStale, bytes, r.layout.size[0])
			}
			p.region = r.owner.Memory(r.element, address, r.length())
			return err
		}
		array, err := graphics.MappedArray(r.handle, layer, level)
		if err != nil || array == p.array {
			return err
		}
		if err := p.close(); err != nil {
			return err
		}
		if p.region, err = r.owner.Array(r.element, core.LevelSize(r.layout.size, level), array); err == nil {
			p.array = array
		}
		return err
	})
}

func (r *resource) fetchMappedChain() error {
	return r.context.device.Use(func(driver.Context) error {
		handle, err := r.context.graphics.MappedMipmapped(r.handle)
		if err != nil || handle == r.chain.handle {
			return err
		}
		if err := r.chain.close(); err != nil {
			return err
		}
		if r.chain.levels, err = r.owner.Chain(r.element, r.layout.levels, handle); err == nil {
			r.chain.handle = handle
		}
		return err
	})
}
