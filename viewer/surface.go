package viewer

import (
	"cmp"
	"errors"
	"image"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/headless"
	"github.com/go-cugl/cugl/render/window"
)

// surface is an OpenGL context and the place where its frames go.
type surface interface {
	Wait(timeout time.Duration) ([]window.Event, error)
	ShouldClose() bool
	// FramebufferSize is zero while nothing can be seen.
	FramebufferSize() (width, height int)
	begin(width, height int, background mgl32.Vec4) error
	// read returns the frame that Swap is about to show, top row first.
	read(width, height int) (*image.RGBA, error)
	Swap() error
	Close() error
}

func openSurface(opts Options) (surface, error) {
	if opts.Window {
		w, err := window.New(window.Options{Title: opts.Title, Width: opts.Width, Height: opts.Height, Samples: opts.Samples})
		if err != nil {
			return nil, err
		}
		return &onScreen{w}, nil
	}
	context, err := headless.New(headless.Options{})
	if err != nil {
		return nil, err
	}
	framebuffer, err := render.NewFramebuffer(render.FramebufferOptions{
		Width: opts.Width, Height: opts.Height, Depth: render.Depth24, Samples: opts.Samples,
	})
	if err != nil {
		return nil, errors.Join(err, context.Close())
	}
	return offScreen{context, framebuffer}, nil
}

// onScreen draws straight into a window's default framebuffer.
type onScreen struct{ *window.Window }

func (*onScreen) begin(width, height int, background mgl32.Vec4) error {
	return cmp.Or(render.BindWindow(width, height), render.ClearWindow(background))
}

// read blits first, because glReadPixels need not average a window's samples.
func (*onScreen) read(width, height int) (img *image.RGBA, err error) {
	context, err := glctx.Current()
	if err != nil {
		return nil, err
	}
	resolved, err := render.NewFramebuffer(render.FramebufferOptions{Width: width, Height: height})
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, resolved.Close()) }()
	defer context.PlainRaster().Restore()
	defer context.BindFramebuffer(gl.READ_FRAMEBUFFER, 0).Restore()
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, resolved.GL())
	gl.Disable(gl.SCISSOR_TEST)
	w, h := int32(width), int32(height)
	gl.BlitFramebuffer(0, 0, w, h, 0, 0, w, h, gl.COLOR_BUFFER_BIT, gl.NEAREST)
	return resolved.ReadImage()
}

// offScreen needs no display, and has no events.
type offScreen struct {
	*headless.Context
	framebuffer *render.Framebuffer
}

func (offScreen) Wait(time.Duration) ([]window.Event, error) { return nil, nil }
func (offScreen) ShouldClose() bool                          { return false }
func (offScreen) Swap() error                                { return nil }
func (s offScreen) FramebufferSize() (width, height int)     { return s.framebuffer.Size() }
func (s offScreen) read(_, _ int) (*image.RGBA, error)       { return s.framebuffer.ReadImage() }

func (s offScreen) begin(_, _ int, background mgl32.Vec4) error {
	if err := s.framebuffer.Bind(); err != nil {
		return err
	}
	return s.framebuffer.Clear(background)
}
