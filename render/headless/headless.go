// Package headless makes OpenGL 4.3 core contexts without a display, through
// EGL. They have no default framebuffer: draw into a render.Framebuffer.
package headless

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/go-cugl/cugl/internal/glctx"
)

var (
	// ErrUnavailable means that no device could give the context asked for.
	ErrUnavailable = errors.New("no OpenGL without a display")

	errWindowCurrent = errors.New("a window's GLX context is current on this thread: use another goroutine for the EGL context")
	errOtherThread   = fmt.Errorf("headless: %w", glctx.ErrWrongThread)
)

// Options chooses the device. The zero value prefers an NVIDIA card that CUDA
// can see (the one that CUGL_DEVICE=cuda:N names, else the lowest ordinal),
// then other hardware, then software.
type Options struct {
	CUDA    bool // demand the card that is CUDA device Ordinal
	Ordinal int
}

// Context is an OpenGL context. It belongs to the goroutine that made it.
type Context struct {
	egl    eglContext
	record *glctx.Context
	thread int
}

// New creates a context, locks the calling goroutine to its thread until
// Close, and makes the context current. Devices that fail are passed over.
func New(opts Options) (*Context, error) {
	runtime.LockOSThread()
	c, err := openBest(opts)
	if err != nil {
		runtime.UnlockOSThread()
		return nil, fmt.Errorf("headless: %w", err)
	}
	return c, nil
}

func openBest(opts Options) (*Context, error) {
	if err := loadEGL(); err != nil {
		return nil, err
	}
	var failures error
	override := strings.ToLower(strings.Join(strings.Fields(os.Getenv("CUGL_DEVICE")), ""))
	for _, d := range candidates(queryDevices(), opts, override) {
		c, err := open(d)
		switch {
		case err == nil || errors.Is(err, errWindowCurrent):
			return c, err
		case failures == nil:
			failures = fmt.Errorf("%v: %w", d, err)
		default:
			failures = fmt.Errorf("%w; %v: %w", failures, d, err)
		}
	}
	if failures == nil {
		failures = fmt.Errorf("no EGL device is CUDA device %d", opts.Ordinal)
	}
	return nil, fmt.Errorf("%w: %w: %s", ErrUnavailable, failures, remedy(opts))
}

func remedy(opts Options) string {
	const (
		mesa   = "Mesa (libegl-mesa0 and libgl1-mesa-dri)"
		nvidia = "NVIDIA's EGL driver with its vendor file 10_nvidia.json (in a container, set NVIDIA_DRIVER_CAPABILITIES=all)"
	)
	if opts.CUDA {
		return "install " + nvidia
	}
	return "install " + mesa + " or " + nvidia
}

func open(d device) (*Context, error) {
	egl, err := createContext(d)
	if err != nil {
		return nil, err
	}
	c := &Context{egl: egl, thread: threadID()}
	if err = egl.makeCurrent(); err == nil {
		c.record, err = glctx.Current()
	}
	if err != nil {
		_ = egl.destroy() // the first failure is the one to report
		return nil, err
	}
	return c, nil
}

// MakeCurrent makes c current again after its goroutine used another context.
func (c *Context) MakeCurrent() error {
	if c.record.Destroyed() {
		return fmt.Errorf("headless: context is %w", glctx.ErrClosed)
	}
	if threadID() != c.thread {
		return errOtherThread
	}
	if err := c.egl.makeCurrent(); err != nil {
		return fmt.Errorf("headless: %w", err)
	}
	return nil
}

// Close destroys the context with all its objects and undoes New's thread
// lock. Other contexts are unaffected. Closing again does nothing.
func (c *Context) Close() error {
	if c == nil || c.record.Destroyed() {
		return nil
	}
	if threadID() != c.thread {
		return errOtherThread
	}
	defer runtime.UnlockOSThread()
	c.record.Forget()
	if err := c.egl.destroy(); err != nil {
		return fmt.Errorf("headless: %w", err)
	}
	return nil
}
