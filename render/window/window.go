// Package window opens a window with an OpenGL 4.3 core context, through GLFW.
//
// A window belongs to the goroutine that opened it, and one goroutine should
// open all of a program's windows. Only Wake and ShouldClose work from others.
package window

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/go-cugl/cugl/internal/glctx"
)

// ErrNoDisplay means that there is no display to open a window on.
var ErrNoDisplay = errors.New("no display")

// maxSide is the largest window that X11's coordinates can describe.
const maxSide = 1<<15 - 1

// Options describes a window.
type Options struct {
	Title         string // default "cugl"
	Width, Height int    // in screen coordinates; default 1280 and 720
	Samples       int    // samples a pixel; 0 turns multisampling off
	Scaled        bool   // enlarge Width and Height by [Window.Scale]
	Hidden        bool
	NoVSync       bool // let Swap return without waiting for the display
}

// Window is a window and its OpenGL context.
type Window struct {
	glfw    *glfw.Window
	record  *glctx.Context
	thread  int
	closing atomic.Bool
	input
}

// New opens a window, locks the calling goroutine to its thread until Close,
// and makes the window's context current. It fails with ErrNoDisplay, or with
// render.ErrVersion if the display's OpenGL is too old.
func New(opts Options) (*Window, error) {
	opts.Title = cmp.Or(opts.Title, "cugl")
	opts.Width, opts.Height = cmp.Or(opts.Width, 1280), cmp.Or(opts.Height, 720)
	if min(opts.Width, opts.Height) < 0 || max(opts.Width, opts.Height) > maxSide {
		return nil, fmt.Errorf("window: size %dx%d: each side must be 1 to %d", opts.Width, opts.Height, maxSide)
	}
	if opts.Samples < 0 {
		return nil, fmt.Errorf("window: %d samples: use 0 or more", opts.Samples)
	}
	runtime.LockOSThread()
	w := &Window{thread: threadID()}
	if err := w.open(opts); err != nil {
		if w.glfw != nil {
			_ = quietly(w.glfw.Destroy) // the first failure is the one to report
		}
		runtime.UnlockOSThread()
		return nil, fmt.Errorf("window: %w", err)
	}
	return w, nil
}

func (w *Window) open(opts Options) error {
	if err := checkNoForeignContext(); err != nil {
		return err
	}
	// GLFW is never terminated, since the program may have windows of its own.
	// The second call fails only if GLFW did not start; the first can report
	// harmless trouble, with joysticks for instance.
	startup := quietly(func() { _ = glfw.Init() })
	if quietly(glfw.DefaultWindowHints) != nil {
		return fmt.Errorf("%w (%s): %s", ErrNoDisplay, describe(startup), displayRemedy)
	}
	failure := quietly(func() { w.glfw = create(opts) })
	switch {
	case w.glfw != nil:
	case failure != nil && (failure.Code == glfw.VersionUnavailable || failure.Code == glfw.APIUnavailable):
		return fmt.Errorf("%w, but the display lacks it (%s): update the graphics driver, or install Mesa (libglx-mesa0) and set LIBGL_ALWAYS_SOFTWARE=1",
			glctx.ErrVersion, failure.Desc)
	default:
		return fmt.Errorf("cannot open (%s): check the display's OpenGL driver", describe(failure))
	}
	if failure := quietly(w.glfw.MakeContextCurrent); failure != nil {
		return errors.New(failure.Desc)
	}
	interval := 1
	if opts.NoVSync {
		interval = 0
	}
	_ = quietly(func() { glfw.SwapInterval(interval) }) // a wish that drivers may ignore
	_ = quietly(w.listen)
	var err error
	w.record, err = glctx.Current()
	return err
}

// checkNoForeignContext refuses a thread that has an EGL context current:
// making a GLX one current there raises an X error, which ends the process.
func checkNoForeignContext() error {
	if glctx.EGLIsCurrent() {
		return errors.New("an EGL context is current on this thread: close it, or use another goroutine for the window")
	}
	return nil
}

func create(opts Options) *glfw.Window {
	glfw.WindowHint(glfw.ContextVersionMajor, 4)
	glfw.WindowHint(glfw.ContextVersionMinor, 3)
	glfw.WindowHint(glfw.OpenGLProfile, glfw.OpenGLCoreProfile)
	glfw.WindowHint(glfw.Samples, opts.Samples)
	if opts.Scaled {
		glfw.WindowHint(glfw.ScaleToMonitor, glfw.True)
	}
	if opts.Hidden {
		glfw.WindowHint(glfw.Visible, glfw.False)
	}
	defer glfw.DefaultWindowHints()
	window, _ := glfw.CreateWindow(opts.Width, opts.Height, opts.Title, nil, nil) // quietly has the error
	return window
}

func describe(failure *glfw.Error) string {
	if failure == nil {
		return "GLFW gave no reason"
	}
	return failure.Desc
}

// check returns nil if the window is open and this is its thread.
func (w *Window) check() error {
	if w.record.Destroyed() {
		return fmt.Errorf("window: %w", glctx.ErrClosed)
	}
	if threadID() != w.thread {
		return fmt.Errorf("window: %w", glctx.ErrWrongThread)
	}
	return nil
}

// call runs a GLFW function on the window's thread.
func (w *Window) call(f func()) error {
	if err := w.check(); err != nil {
		return err
	}
	if failure := quietly(f); failure != nil {
		return fmt.Errorf("window: %s", failure.Desc)
	}
	return nil
}

// MakeCurrent makes the window's context current again after its goroutine
// used another window's.
func (w *Window) MakeCurrent() error {
	if err := checkNoForeignContext(); err != nil {
		return fmt.Errorf("window: %w", err)
	}
	return w.call(w.glfw.MakeContextCurrent)
}

// Swap shows what was drawn into the default framebuffer.
func (w *Window) Swap() error {
	if err := w.check(); err != nil {
		return err
	}
	w.glfw.SwapBuffers()
	return nil
}

// SetTitle changes the window's title.
func (w *Window) SetTitle(title string) error {
	return w.call(func() { w.glfw.SetTitle(title) })
}

// ShouldClose reports whether the user asked the window to close, or it has closed.
func (w *Window) ShouldClose() bool { return w.closing.Load() }

// Close destroys the window, its context and the context's objects, and undoes
// New's thread lock. Closing again does nothing.
func (w *Window) Close() error {
	if w == nil || w.record.Destroyed() {
		return nil
	}
	if err := w.check(); err != nil {
		return err
	}
	defer runtime.UnlockOSThread()
	w.closing.Store(true)
	w.record.Forget()
	if failure := quietly(w.glfw.Destroy); failure != nil {
		return fmt.Errorf("window: %s", failure.Desc)
	}
	return nil
}
