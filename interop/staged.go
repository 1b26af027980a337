package interop

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-gl/gl/v4.3-core/gl"
)

// On the staged route every part has a twin on the device. A twin is filled
// from OpenGL when a mapping first uses it, and sent back if a view of it was taken.

func (r *resource) allocateTwins() (err error) {
	d, l := r.context.device, &r.layout
	if r.object.Kind == glctx.Buffer {
		r.parts[0].region, err = d.Allocate(r.element, [3]int{r.length()}, false)
		return err
	}
	if l.levels > 1 && (r.target == Texture2D || r.target == Texture3D) {
		if r.chain.levels, err = d.AllocateChain(r.element, l.size, l.levels); err != nil {
			return err
		}
		for level := range l.levels {
			r.parts[level].region = r.chain.levels.Level(level)
		}
		return nil
	}
	for i := range r.parts {
		if r.parts[i].region, err = d.AllocateArray(r.element, core.LevelSize(l.size, i%l.levels), false); err != nil {
			return err
		}
	}
	if r.target == Renderbuffer {
		r.shadow = genObject(glctx.Texture)
		r.context.allocateImage(r.shadow, Texture2D, *l)
	}
	return nil
}

// markFresh notes that a new object has no contents worth fetching.
func (r *resource) markFresh() {
	for i := range r.parts {
		r.parts[i].current = r.access.keepsTwin() && r.context.graphics == nil
	}
}

// texture is what a part's texels are read from and written to.
func (r *resource) texture(layer int) (name, binding, image uint32) {
	if r.target == Renderbuffer {
		return r.shadow, gl.TEXTURE_2D, gl.TEXTURE_2D
	}
	return r.object.Name, uint32(r.target), r.target.image(layer)
}

func (r *resource) copyImage(from, fromTarget, to, toTarget uint32) {
	gl.CopyImageSubData(from, fromTarget, 0, 0, 0, 0, to, toTarget, 0, 0, 0, 0, int32(r.layout.size[0]), int32(r.layout.size[1]), 1)
}

// prepareTransfer orders a transfer after what shaders have stored. It looks at
// the object again: one that changed during the mapping would overrun a copy.
func (r *resource) prepareTransfer() error {
	gl.MemoryBarrier(gl.BUFFER_UPDATE_BARRIER_BIT | gl.TEXTURE_UPDATE_BARRIER_BIT)
	return r.checkFresh()
}

func (r *resource) download(layer, level int) error {
	defer r.context.gl.Announce(glctx.Download, r.batch.stream).Done()
	if err := r.prepareTransfer(); err != nil {
		return err
	}
	c, s := r.context, r.batch.stream
	// OpenGL 4.3 reads an array texture only with all its layers.
	first, count := layer, 1
	if r.target == Texture2DArray {
		first, count = 0, r.layout.layers
	}
	texels := r.part(layer, level).region.Len()
	landing, err := c.conduit.landing(count * texels * r.element.Size)
	if err != nil || texels == 0 {
		return err
	}
	if r.object.Kind == glctx.Buffer {
		c.gl.ReadBuffer(r.object.Name, 0, unsafe.Slice((*byte)(landing.Host()), landing.Len()))
	} else {
		r.readImage(layer, level, landing.Host())
	}
	landing = landing.Reinterpret(r.element)
	for i := range count {
		if p := r.part(first+i, level); !p.current {
			if err := s.Copy(p.region, landing.Slice(i*texels, (i+1)*texels)); err != nil {
				_ = s.Sync() // the first failure is the one to report
				return err
			}
			p.current = true
		}
	}
	return s.Sync()
}

func (r *resource) readImage(layer, level int, into unsafe.Pointer) {
	if r.target == Renderbuffer {
		r.copyImage(r.object.Name, gl.RENDERBUFFER, r.shadow, gl.TEXTURE_2D)
	}
	name, binding, image := r.texture(layer)
	defer r.context.gl.TightPack().Restore()
	defer r.context.gl.BindTexture(binding, name).Restore()
	gl.GetTexImage(image, int32(level), r.layout.format.Layout, r.layout.format.Type, into)
}

// flush sends the parts that may have been written to OpenGL.
func (r *resource) flush(s *core.Stream) error {
	if !slices.ContainsFunc(r.parts, func(p part) bool { return p.written }) {
		return nil
	}
	if err := r.prepareTransfer(); err != nil {
		return err
	}
	for i := range r.parts {
		if !r.parts[i].written {
			continue
		}
		var err error
		if r.object.Kind == glctx.Buffer {
			err = r.uploadBuffer(s)
		} else {
			err = r.uploadImage(s, i/r.layout.levels, i%r.layout.levels)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// catchUp sends what mappings held back, whichever streams they were on.
func (r *resource) catchUp() error {
	s, err := r.context.device.Helper()
	if err = cmp.Or(err, r.context.device.Sync()); err != nil {
		return err
	}
	if err := r.flush(s); err != nil {
		return err
	}
	for i := range r.parts {
		r.parts[i].written = false
	}
	return nil
}

func (r *resource) uploadBuffer(s *core.Stream) error {
	c := r.context
	defer c.gl.BindBuffer(gl.COPY_WRITE_BUFFER, r.object.Name).Restore()
	bytes := r.parts[0].region.Reinterpret(core.ElementFor[byte]())
	return c.conduit.send(s, bytes, gl.COPY_READ_BUFFER, func(at, size [3]int) {
		gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, 0, at[0], size[0])
	})
}

func (r *resource) uploadImage(s *core.Stream, layer, level int) error {
	c, format := r.context, &r.layout.format
	name, binding, image := r.texture(layer)
	defer c.gl.TightUnpack().Restore()
	defer c.gl.BindTexture(binding, name).Restore()
	err := c.conduit.send(s, r.part(layer, level).region, gl.PIXEL_UNPACK_BUFFER, func(at, size [3]int) {
		x, y, width, height := int32(at[0]), int32(at[1]), int32(size[0]), int32(size[1])
		if r.target == Texture3D || r.target == Texture2DArray {
			gl.TexSubImage3D(image, int32(level), x, y, int32(at[2]+layer), width, height, int32(size[2]), format.Layout, format.Type, nil)
		} else {
			gl.TexSubImage2D(image, int32(level), x, y, width, height, format.Layout, format.Type, nil)
		}
	})
	if r.target == Renderbuffer {
		r.copyImage(r.shadow, gl.TEXTURE_2D, r.object.Name, gl.RENDERBUFFER)
	}
	return err
}
