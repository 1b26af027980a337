package embedded

import (
	"cmp"
	"errors"
	"image"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/render/headless"
)

// Window is one that [Viewer.Run] can drive, as that of package render/window is.
// Its OpenGL context is current.
type Window interface {
	// Wait returns the events since the last call. It first sleeps until there is
	// one, Wake is called from any goroutine, or timeout has passed.
	Wait(timeout time.Duration) ([]event.Event, error)
	Wake()
	ShouldClose() bool
	SetTitle(string) error
	// Scale is that of the screen.
	Scale() float32
	// FramebufferSize is zero while nothing can be seen.
	FramebufferSize() (width, height int)
	Swap() error
	Close() error
}

// Opener opens a window with the options' Title, Width, Height and Samples. If
// scaled, it enlarges the size by the desktop's scale.
type Opener func(opts Options, scaled bool) (Window, error)

// surface is an OpenGL context and the place where its frames go.
type surface interface {
	Window
	begin(width, height int, background mgl32.Vec4) error
	// read returns the frame that Swap is about to show, top row first.
	read(width, height int) (*image.RGBA, error)
	// keep and restore let a window change its captions without drawing the scene.
	keep(width, height int) error
	restore(width, height int) error
}

func openSurface(opts Options, scaled bool, open Opener) (surface, error) {
	if opts.Window {
		if open == nil {
			return nil, badOptions(errors.New("without an Opener there is no window: give Serve, Output or Capture"))
		}
		w, err := open(opts, scaled)
		if err != nil {
			return nil, err
		}
		return &onScreen{Window: w}, nil
	}
	context, err := headless.New(headless.Options{})
	if err != nil {
		return nil, err
	}
	framebuffer, err := render.NewFramebuffer(render.FramebufferOptions{
		Width: opts.Supersample * opts.Width, Height: opts.Supersample * opts.Height, Depth: render.Depth24, Samples: opts.Samples,
	})
	if err != nil {
		return nil, errors.Join(err, context.Close())
	}
	return &offScreen{Context: context, canvas: canvas{framebuffer}, woken: make(chan struct{}, 1), timer: time.NewTimer(idleWait)}, nil
}

// onScreen draws straight into a window's default framebuffer.
type onScreen struct {
	Window
	kept *render.Framebuffer
}

func (*onScreen) begin(width, height int, background mgl32.Vec4) error {
	return cmp.Or(render.BindWindow(width, height), render.ClearWindow(background))
}

// keep copies the frame that is being drawn.
func (s *onScreen) keep(width, height int) error {
	context, err := glctx.Current()
	if err == nil && s.kept == nil {
		s.kept, err = render.NewFramebuffer(render.FramebufferOptions{Width: width, Height: height})
	}
	if err == nil {
		err = s.kept.Resize(width, height)
	}
	if err != nil {
		return err
	}
	defer context.BindFramebuffer(gl.READ_FRAMEBUFFER, 0).Restore()
	gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, s.kept.GL())
	context.Blit(image.Rect(0, 0, width, height), gl.COLOR_BUFFER_BIT)
	return nil
}

// restore begins a frame with the one that was kept.
func (s *onScreen) restore(width, height int) error {
	return cmp.Or(render.BindWindow(width, height), s.kept.Blit(width, height))
}

// read copies first, because glReadPixels need not average a window's samples.
func (s *onScreen) read(width, height int) (*image.RGBA, error) {
	if err := s.keep(width, height); err != nil {
		return nil, err
	}
	return s.kept.ReadImage()
}

// canvas is the part of a surface that draws into a framebuffer, and has no window of its own.
type canvas struct{ framebuffer *render.Framebuffer }

func (canvas) ShouldClose() bool                    { return false }
func (canvas) SetTitle(string) error                { return nil }
func (canvas) Swap() error                          { return nil }
func (canvas) keep(_, _ int) error                  { return nil }
func (canvas) restore(_, _ int) error               { return nil }
func (s canvas) read(_, _ int) (*image.RGBA, error) { return s.framebuffer.ReadImage() }

func (s canvas) begin(_, _ int, background mgl32.Vec4) error {
	if err := s.framebuffer.Bind(); err != nil {
		return err
	}
	return s.framebuffer.Clear(background)
}

// offScreen needs no display, and has no events.
type offScreen struct {
	*headless.Context
	canvas
	woken chan struct{}
	timer *time.Timer
}

func (*offScreen) Scale() float32                         { return 1 }
func (s *offScreen) FramebufferSize() (width, height int) { return s.framebuffer.Size() }

func (s *offScreen) Wait(timeout time.Duration) ([]event.Event, error) {
	if timeout > 0 {
		s.timer.Reset(timeout)
		select {
		case <-s.woken:
		case <-s.timer.C:
		}
	}
	return nil, nil
}

func (s *offScreen) Wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}
