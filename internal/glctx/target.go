package glctx

import "github.com/go-gl/gl/v4.3-core/gl"

// Target restores the state that PlainTarget saved.
type Target struct {
	framebuffers      FramebufferBinding
	viewport, depths  [4]float32
	scissor           bool
	origin, depthMode uint32 // 0 if they were OpenGL's defaults
}

// PlainTarget saves the framebuffers and the viewport, so that the caller may draw
// elsewhere. Until Restore there is no scissor test, and clip space and depth are OpenGL's defaults.
func (c *Context) PlainTarget() Target {
	t := Target{
		framebuffers: c.BindFramebuffer(gl.DRAW_FRAMEBUFFER, c.name(gl.DRAW_FRAMEBUFFER_BINDING)),
		viewport:     c.Floats(gl.VIEWPORT), depths: c.Floats(gl.DEPTH_RANGE), scissor: gl.IsEnabled(gl.SCISSOR_TEST),
	}
	gl.Disable(gl.SCISSOR_TEST)
	gl.DepthRangef(0, 1)
	if c.Has("GL_ARB_clip_control") {
		if origin, mode := c.name(gl.CLIP_ORIGIN), c.name(gl.CLIP_DEPTH_MODE); origin != gl.LOWER_LEFT || mode != gl.NEGATIVE_ONE_TO_ONE {
			t.origin, t.depthMode = origin, mode
			gl.ClipControl(gl.LOWER_LEFT, gl.NEGATIVE_ONE_TO_ONE)
		}
	}
	return t
}

// Restore puts the host's state back.
func (t Target) Restore() {
	t.framebuffers.Restore()
	gl.ViewportIndexedf(0, t.viewport[0], t.viewport[1], t.viewport[2], t.viewport[3])
	gl.DepthRangef(t.depths[0], t.depths[1])
	SetEnabled(gl.SCISSOR_TEST, t.scissor)
	if t.origin != 0 {
		gl.ClipControl(t.origin, t.depthMode)
	}
}
