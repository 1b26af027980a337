package interop

import (
	"cmp"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/render"
	"github.com/go-gl/gl/v4.3-core/gl"
)

// Texture is an OpenGL texture or renderbuffer that the device can map. T is
// one texel, with the format's own channels: float32 for R32F, [4]uint8 for
// RGBA8. Row 0 is at t = 0, the bottom.
type Texture[T any] struct {
	r      *resource
	levels int // as asked of NewTexture
}

// TextureOptions describes a new texture.
type TextureOptions struct {
	Size   cudamem.Size  // D is a 3D texture's depth, or an array's layers
	Target Target        // default Texture2D, or Texture3D if Size has a depth
	Format render.Format // default: T's channels, with uint8 and uint16 normalised
	Levels int           // default 1
	Access Access
}

// NewTexture creates and registers a texture with undefined contents. OpenGL
// samples it clamped, and filtered unless its format is an integer one.
func NewTexture[T any](c *Context, opts TextureOptions) (*Texture[T], error) {
	r := &resource{context: c, target: opts.Target, element: core.ElementFor[T](), access: opts.Access, owned: true}
	if r.target == 0 {
		if r.target = Texture2D; opts.Size.D != 0 {
			r.target = Texture3D
		}
	}
	t := &Texture[T]{r, cmp.Or(opts.Levels, 1)}
	if err := cmp.Or(c.check(), r.target.check(), opts.Access.check()); err != nil {
		return nil, failed("new texture", err)
	}
	format, err := chooseFormat(r.element, uint32(opts.Format))
	if err != nil {
		return nil, failed("new texture", err)
	}
	r.format = format
	l, err := r.plan(opts.Size, t.levels)
	if err != nil {
		return nil, failed("new texture", err)
	}
	r.object = glctx.Object{Kind: r.target.kind(), Name: genObject(r.target.kind())}
	if err := r.allocateTexels(l); err != nil {
		deleteObject(r.object)
		return nil, failed("new texture", err)
	}
	if err := c.adopt(r); err != nil {
		return nil, failed("new texture", err)
	}
	r.markFresh()
	return t, nil
}

// plan is the layout of a texture that cugl makes, if OpenGL can hold it.
func (r *resource) plan(size cudamem.Size, levels int) (layout, error) {
	l := layout{size: [3]int{size.W, size.H}, layers: 1, levels: levels, internal: r.format.Internal, format: r.format}
	side := int(r.context.gl.Int(targets[r.target].maxSide))
	leastD, mostD := 0, 0
	switch r.target {
	case Texture3D:
		l.size[2], leastD, mostD = size.D, 1, side
	case Texture2DArray:
		l.layers, leastD, mostD = size.D, 1, int(r.context.gl.Int(gl.MAX_ARRAY_TEXTURE_LAYERS))
	case TextureCube:
		l.layers = 6
	}
	most := mostLevels(l.size)
	if r.target == Renderbuffer || r.target == TextureRectangle {
		most = 1
	}
	switch {
	case min(size.W, size.H) < 1 || max(size.W, size.H) > side || size.D < leastD || size.D > mostD:
		return l, fmt.Errorf("%w: %+v; a %s texture has W and H from 1 to %d, and D from %d to %d",
			cudamem.ErrSize, size, r.target, side, leastD, mostD)
	case r.target == TextureCube && size.W != size.H:
		return l, fmt.Errorf("%w: %+v; a cube's faces are square", cudamem.ErrSize, size)
	case levels < 1 || levels > most:
		return l, fmt.Errorf("%w: %d levels; this texture can have from 1 to %d", cudamem.ErrSize, levels, most)
	}
	return l, r.context.checkRoom([3]int{size.W, size.H, max(size.D, l.layers)}, r.element)
}

func (r *resource) allocateTexels(l layout) error {
	r.context.allocateImage(r.object.Name, r.target, l)
	if got, err := r.inspect(); err != nil || got != l {
		gl.GetError() // the failed allocation's, which is not the host's to find
		return fmt.Errorf("%s: OpenGL is %w", l, cudamem.ErrOutOfMemory)
	}
	return nil
}

// RegisterTexture registers the host's own texture or renderbuffer, with the
// levels that it has. It stays the host's to delete after Close.
func RegisterTexture[T any](c *Context, name uint32, target Target, access Access) (*Texture[T], error) {
	r := &resource{object: glctx.Object{Kind: target.kind(), Name: name}, target: target, element: core.ElementFor[T](), access: access}
	err := cmp.Or(c.check(), target.check())
	if err == nil {
		err = c.adopt(r)
	}
	if err != nil {
		return nil, r.failed("register", err)
	}
	return &Texture[T]{r: r}, nil
}

func (t *Texture[T]) base() *resource {
	if t == nil {
		return nil
	}
	return t.r
}

// Array is one level of one layer or face, for the length of m. Copies take it
// as an end, and kernels as a surface. A 3D texture is all layer 0.
func (t *Texture[T]) Array(m Mapping, layer, level int) cudamem.View[T] {
	return cudamem.View[T](t.base().view(m, layer, level))
}

// Sampler reads what [Texture.Array] would give, for the length of m.
func (t *Texture[T]) Sampler(m Mapping, layer, level int, sampling cudamem.Sampling) cudamem.Sampler {
	r := t.base()
	return r.lendSampler(m, func() (core.Sampler, error) { return r.partSampler(layer, level, core.SamplingOf(sampling)) })
}

// MipmapSampler reads all levels of a 2D or 3D texture with tex2DLod or
// tex3DLod, for the length of m. Its coordinates are always normalised.
func (t *Texture[T]) MipmapSampler(m Mapping, sampling cudamem.Sampling) cudamem.Sampler {
	r := t.base()
	sampling.Normalized = true
	return r.lendSampler(m, func() (core.Sampler, error) { return r.chainSampler(core.SamplingOf(sampling)) })
}

// GL is the OpenGL name, or 0 after Close. Resizing keeps it.
func (t *Texture[T]) GL() uint32 { return t.base().name() }

// Target is what OpenGL binds it to.
func (t *Texture[T]) Target() uint32 { return uint32(zero.IfNil(t.base()).target) }

// Size is level 0's, as [TextureOptions] gives it.
func (t *Texture[T]) Size() cudamem.Size {
	r := zero.IfNil(t.base())
	l := &r.layout
	if r.target == Texture2DArray {
		return cudamem.Size{W: l.size[0], H: l.size[1], D: l.layers}
	}
	return cudamem.Size{W: l.size[0], H: l.size[1], D: l.size[2]}
}

// Levels is the number of mipmap levels.
func (t *Texture[T]) Levels() int { return zero.IfNil(t.base()).layout.levels }

// Resize reallocates a texture from [NewTexture], with undefined contents, and
// registers it again. The present size changes nothing.
func (t *Texture[T]) Resize(size cudamem.Size) error {
	r := t.base()
	if err := r.checkResize(); err != nil {
		return r.failed("resize", err)
	}
	l, err := r.plan(size, t.levels)
	if err == nil && (l != r.layout || r.checkFresh() != nil) {
		err = r.reregister(func() error { return r.allocateTexels(l) })
		r.markFresh()
	}
	return r.failed("resize", err)
}

// Reregister lets go of the texture, calls reallocate if that is not nil, and
// registers it as it then is. The host's glTexImage and glRenderbufferStorage
// calls belong in reallocate: on the zero-copy route, OpenGL refuses to
// reallocate a registered texture.
func (t *Texture[T]) Reregister(reallocate func()) error { return t.base().refresh(reallocate) }

// SetAccess changes the promise for later mappings.
func (t *Texture[T]) SetAccess(access Access) error { return t.base().setAccess(access) }

// Close unregisters the texture, and deletes it if it came from [NewTexture].
func (t *Texture[T]) Close() error { return t.base().Close() }
