package glctx

import (
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/glformat"
)

// Clear fills the whole draw framebuffer with a colour, depth 1 and stencil 0,
// whatever the host's masks and scissor. class is that of the colour buffer.
func (c *Context) Clear(class glformat.Class, color [4]float32) {
	defer c.PlainRaster().Restore()
	gl.Disable(gl.SCISSOR_TEST)
	c.floats = color
	for i, v := range color {
		c.ints[i] = int32(int64(v))
	}
	switch class {
	case glformat.Int:
		gl.ClearBufferiv(gl.COLOR, 0, &c.ints[0])
	case glformat.Uint:
		gl.ClearBufferuiv(gl.COLOR, 0, (*uint32)(unsafe.Pointer(&c.ints[0])))
	default:
		gl.ClearBufferfv(gl.COLOR, 0, &c.floats[0])
	}
	// A driver may clamp the all-ones mask in queries, so it is set only if need be.
	if mask := c.name(gl.STENCIL_WRITEMASK); mask&0xFF != 0xFF {
		gl.StencilMaskSeparate(gl.FRONT, 0xFF)
		defer gl.StencilMaskSeparate(gl.FRONT, mask)
	}
	gl.ClearBufferfi(gl.DEPTH_STENCIL, 0, 1, 0)
}
