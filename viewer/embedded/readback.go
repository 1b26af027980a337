package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
)

// mostPinnedPixels keeps a poster from locking much of the host's memory.
const mostPinnedPixels = 16 << 20

// readback brings pictures to the host through CUDA, which on the zero-copy route takes
// a fraction of the time that OpenGL does. The zero value is ready.
type readback struct {
	gl          *glctx.Context
	framebuffer uint32
	texture     *interop.Texture[[4]uint8]
	pinned      *cudamem.Pinned[[4]uint8]
}

// read gives the picture in the bound draw framebuffer, top row first, in pixels if those are enough.
func (r *readback) read(c *interop.Context, stream *cudamem.Stream, size cudamem.Size, pixels []byte) (*image.RGBA, error) {
	if err := r.reserve(c, size); err != nil {
		return nil, err
	}
	area := image.Rect(0, 0, size.W, size.H)
	if !r.gl.CopyColor(area, r.framebuffer, r.texture.GL()) {
		return nil, fmt.Errorf("viewer: %w: it has no colour buffer", render.ErrFramebuffer)
	}
	err := c.Map(stream, func(m interop.Mapping) error {
		return cudamem.Copy(stream, r.pinned.Reshape(size), r.texture.Array(m, 0, 0))
	}, r.texture)
	if err = cmp.Or(err, stream.Sync()); err != nil {
		return nil, err
	}
	return picture.Upright(r.pinned.Data(), size.W, pixels), nil
}

func (r *readback) reserve(c *interop.Context, size cudamem.Size) (err error) {
	if r.texture == nil {
		if r.gl, err = glctx.Current(); err != nil {
			return err
		}
		if r.texture, err = interop.NewTexture[[4]uint8](c, interop.TextureOptions{Size: size, Access: interop.ReadOnly}); err != nil {
			return err
		}
		gl.GenFramebuffers(1, &r.framebuffer)
	}
	if count := size.W * size.H; len(r.pinned.Data()) != count {
		if err = r.pinned.Close(); err == nil {
			r.pinned, err = cudamem.NewPinned[[4]uint8](c.Device(), count, 0)
		}
	}
	return cmp.Or(err, r.texture.Resize(size))
}

func (r *readback) close() error {
	if r.texture == nil {
		return nil
	}
	if r.gl.Check() == nil {
		gl.DeleteFramebuffers(1, &r.framebuffer)
	}
	return errors.Join(r.texture.Close(), r.pinned.Close())
}
