package glctx

import (
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// Blit copies an area of the read framebuffer to the draw framebuffer's corner,
// whatever the scissor box.
func (c *Context) Blit(area image.Rectangle, buffers uint32) {
	defer c.PlainRaster().Restore()
	gl.Disable(gl.SCISSOR_TEST)
	gl.BlitFramebuffer(int32(area.Min.X), int32(area.Min.Y), int32(area.Max.X), int32(area.Max.Y),
		0, 0, int32(area.Dx()), int32(area.Dy()), buffers, gl.NEAREST)
}

// CopyColor resolves an area of the first draw buffer into a texture of its size,
// through a spare framebuffer. It reports whether there is such a buffer.
func (c *Context) CopyColor(area image.Rectangle, framebuffer, texture uint32) bool {
	drawn := uint32(c.Int(gl.DRAW_BUFFER0))
	if drawn == gl.NONE || gl.CheckFramebufferStatus(gl.DRAW_FRAMEBUFFER) != gl.FRAMEBUFFER_COMPLETE {
		return false
	}
	defer c.BindFramebuffer(gl.READ_FRAMEBUFFER, uint32(c.Int(gl.DRAW_FRAMEBUFFER_BINDING))).Restore()
	defer gl.ReadBuffer(uint32(c.Int(gl.READ_BUFFER)))
	gl.ReadBuffer(drawn)
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, framebuffer)
	gl.FramebufferTexture2D(gl.DRAW_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0)
	c.Blit(area, gl.COLOR_BUFFER_BIT)
	return true
}
