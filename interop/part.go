package interop

import (
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
)

// part is a buffer, or one layer of one level of a texture, as the device sees it.
type part struct {
	region   core.Region
	array    driver.Array // what the driver last mapped it as
	samplers samplers
	current  bool // region holds OpenGL's contents
	written  bool // a writable view was taken in this mapping
}

// close releases a twin, or the objects made over a mapped array.
func (p *part) close() error {
	err := p.region.Close()
	*p = part{}
	return err
}

// chain is all the levels of a 2D or 3D texture.
type chain struct {
	levels   *core.Chain
	handle   driver.Mipmapped // what the driver last mapped it as
	samplers samplers
	current  bool
}

func (c *chain) close() (err error) {
	if c.levels != nil {
		err = c.levels.Close()
	}
	*c = chain{}
	return err
}

// samplers keeps texture objects for as long as their array stays the same.
type samplers map[driver.Sampling]core.Sampler

func (s *samplers) get(sampling driver.Sampling, create func(driver.Sampling) (core.Sampler, error)) (core.Sampler, error) {
	if t, found := (*s)[sampling]; found {
		return t, nil
	}
	t, err := create(sampling)
	if err == nil {
		if *s == nil {
			*s = samplers{}
		}
		(*s)[sampling] = t
	}
	return t, err
}

// checkMapped says whether m lets the device use r.
func (r *resource) checkMapped(m Mapping) error {
	switch {
	case r == nil || m.batch == nil:
		return errNil
	case !m.current():
		return cudamem.ErrExpired
	case r.batch != m.batch:
		return ErrNotMapped
	}
	return nil
}

// fetch makes a part usable in the current mapping, the first time it is wanted.
func (r *resource) fetch(layer, level int) (*part, error) {
	l := &r.layout
	if layer < 0 || layer >= l.layers || level < 0 || level >= l.levels {
		return nil, fmt.Errorf("%w: layer %d and level %d of %d layers and %d levels", cudamem.ErrBounds, layer, level, l.layers, l.levels)
	}
	p := r.part(layer, level)
	if p.current {
		return p, nil
	}
	err := r.context.gl.Check()
	switch {
	case err != nil:
	case r.context.graphics != nil:
		err = r.fetchMapped(p, layer, level)
	case r.access != WriteDiscard:
		err = r.download(layer, level)
	}
	p.current = err == nil
	return p, err
}

func (r *resource) part(layer, level int) *part { return &r.parts[layer*r.layout.levels+level] }

func (r *resource) view(m Mapping, layer, level int) core.Region {
	var p *part
	err := r.checkMapped(m)
	if err == nil {
		p, err = r.fetch(layer, level)
	}
	if err != nil {
		return core.Failed(r.failed("view of", err))
	}
	p.written = r.access != ReadOnly
	return m.batch.lease.Lend(p.region, r.access == ReadOnly)
}

func (r *resource) lendSampler(m Mapping, get func() (core.Sampler, error)) cudamem.Sampler {
	var t core.Sampler
	err := r.checkMapped(m)
	if err == nil {
		t, err = get()
	}
	if err != nil {
		return cudamem.Sampler(core.FailedSampler(r.failed("sampler of", err)))
	}
	return cudamem.Sampler(m.batch.lease.LendSampler(t))
}

func (r *resource) partSampler(layer, level int, sampling driver.Sampling) (core.Sampler, error) {
	p, err := r.fetch(layer, level)
	if err != nil {
		return core.Sampler{}, err
	}
	return p.samplers.get(sampling, func(s driver.Sampling) (core.Sampler, error) { return core.NewSampler(p.region, s) })
}

func (r *resource) chainSampler(sampling driver.Sampling) (core.Sampler, error) {
	if r.target != Texture2D && r.target != Texture3D {
		return core.Sampler{}, fmt.Errorf("%w: mipmaps are sampled together in 2D and 3D textures only; use Sampler for each layer and level",
			cudamem.ErrUnsupported)
	}
	if r.layout.levels == 1 {
		return r.partSampler(0, 0, sampling)
	}
	if !r.chain.current {
		if err := r.fetchChain(); err != nil {
			return core.Sampler{}, err
		}
		r.chain.current = true
	}
	return r.chain.samplers.get(sampling, r.chain.levels.NewSampler)
}

func (r *resource) fetchChain() error {
	if err := r.context.gl.Check(); err != nil {
		return err
	}
	if r.context.graphics != nil {
		return r.fetchMappedChain()
	}
	for level := range r.layout.levels {
		if _, err := r.fetch(0, level); err != nil {
			return err
		}
	}
	return nil
}
