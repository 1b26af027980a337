package interop

import (
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-gl/gl/v4.3-core/gl"
)

// unmap tries twice, because what stays mapped can never be drawn again.
func unmap(d driver.Context, s driver.Stream, handles []driver.Resource) error {
	err := d.Graphics().Unmap(s, handles)
	if err != nil {
		_ = d.Sync() // the first failure is the one to report
		_ = d.Graphics().Unmap(0, handles)
	}
	return err
}

// flags are the map flags for an access. CUDA's write-discard would give up
// the layers and levels that a mapping leaves alone, too.
func (r *resource) flags(access Access) driver.Access {
	switch {
	case access == ReadOnly:
		return driver.ReadOnly
	case access == WriteDiscard && len(r.parts) == 1:
		return driver.WriteDiscard
	}
	return driver.ReadWrite
}

func (r *resource) registerWithDriver() (err error) {
	c := r.context
	if r.target == TextureCube {
		r.settleFaces()
	}
	r.owner, err = c.device.Own(r.object.Kind.String(), func(d driver.Context) (func() error, error) {
		handle, err := r.newHandle()
		r.handle = handle
		return func() (err error) {
			if c.gl.Destroyed() {
				return nil // the driver would call into a context that is gone
			}
			if r.batch != nil { // the device is being closed during a mapping
				err = unmap(d, 0, []driver.Resource{handle})
			}
			return errors.Join(err, c.graphics.Unregister(handle))
		}, err
	})
	return err
}

// settleFaces stores a cube's texels again. In a mutable cube, a face that has
// never been given any reads back from NVIDIA's OpenGL without what CUDA wrote.
func (r *resource) settleFaces() {
	c, l := r.context.gl, &r.layout
	defer c.TightPack().Restore()
	defer c.TightUnpack().Restore()
	defer c.BindTexture(gl.TEXTURE_CUBE_MAP, r.object.Name).Restore()
	if gl.GetTexParameteriv(gl.TEXTURE_CUBE_MAP, gl.TEXTURE_IMMUTABLE_FORMAT, &r.context.query[0]); r.context.query[0] != 0 {
		return
	}
	texels := gl.Ptr(make([]byte, l.size[0]*l.size[1]*r.element.Size))
	for i := range l.layers * l.levels {
		face, level := r.target.image(i/l.levels), i%l.levels
		side := int32(core.LevelSize(l.size, level)[0])
		gl.GetTexImage(face, int32(level), l.format.Layout, l.format.Type, texels)
		gl.TexSubImage2D(face, int32(level), 0, 0, side, side, l.format.Layout, l.format.Type, texels)
	}
}

func (r *resource) newHandle() (driver.Resource, error) {
	c, name, target, flags := r.context, r.object.Name, uint32(r.target), r.flags(r.access)
	if r.object.Kind == glctx.Buffer {
		return c.graphics.RegisterBuffer(name, flags)
	}
	handle, err := c.graphics.RegisterImage(name, target, flags)
	if err != nil && !r.owned && r.target != Renderbuffer {
		// A driver may refuse a texture that its own filters leave incomplete,
		// though the host samples it with a sampler object or not at all.
		c.whileComplete(name, target, r.layout.levels, func() { handle, err = c.graphics.RegisterImage(name, target, flags) })
	}
	return handle, err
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
