package render

import (
	"cmp"
	"fmt"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/glformat"
)

// BindWindow makes later draws and reads use the default framebuffer, whose
// size in pixels is width by height, and sets the viewport to all of it.
func BindWindow(width, height int) error {
	_, err := glctx.Current()
	if err = cmp.Or(err, checkViewport(width, height)); err != nil {
		return failed("bind window", err)
	}
	gl.BindFramebuffer(gl.FRAMEBUFFER, 0)
	gl.Viewport(0, 0, int32(width), int32(height))
	return nil
}

// ClearWindow fills the default framebuffer with a colour, depth 1 and stencil 0.
func ClearWindow(color mgl32.Vec4) error {
	ctx, err := glctx.Current()
	if err != nil {
		return failed("clear window", err)
	}
	defer ctx.BindFramebuffer(gl.DRAW_FRAMEBUFFER, 0).Restore()
	if err := checkTarget(ctx); err != nil {
		return failed("clear window", err)
	}
	ctx.Clear(glformat.Unorm, color)
	return nil
}

func checkViewport(width, height int) error {
	if min(width, height) < 0 || max(width, height) > 1<<16 {
		return fmt.Errorf("size %dx%d is %w: pass the window's FramebufferSize", width, height, ErrRange)
	}
	return nil
}

// checkTarget returns nil if the draw framebuffer can be drawn into.
func checkTarget(ctx *glctx.Context) error {
	switch status := gl.CheckFramebufferStatus(gl.DRAW_FRAMEBUFFER); status {
	case gl.FRAMEBUFFER_COMPLETE:
		return ctx.CheckTargetUnmapped()
	case gl.FRAMEBUFFER_UNDEFINED:
		return fmt.Errorf("%w: the context has no window: bind a Framebuffer", ErrFramebuffer)
	default:
		return fmt.Errorf("%w: the framebuffer is incomplete (status 0x%X): try other formats, fewer samples or a smaller size", ErrFramebuffer, status)
	}
}
