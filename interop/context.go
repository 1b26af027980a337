package interop

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/driver/cuda"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/zero"
)

// Options configures a [Context]. The zero value finds the best device and route.
type Options struct {
	// Device stays the caller's to close. If nil, the Context opens the card
	// that runs OpenGL, else the first card, else the CPU; the environment
	// variable CUGL_DEVICE overrides that.
	Device *cudamem.Device
	// Route, or else the environment variable CUGL_ROUTE, requires a route.
	Route Route
}

// Context pairs an OpenGL context with a device.
type Context struct {
	gl         *glctx.Context
	device     *core.Device
	ownsDevice bool
	route      Route
	reason     string
	graphics   driver.Graphics // nil on the staged route
	share      shareFunc       // nil where memory cannot be shared for good
	conduit    conduit

	members map[member]bool
	batches []*batch
	closed  bool

	query [1]int32 // pointers passed to go-gl escape
}

// member is something that closes with its Context.
type member interface{ Close() error }

// NewContext pairs the OpenGL context that is current with a device, and finds
// the route by trying it.
func NewContext(opts Options) (*Context, error) {
	gl, err := glctx.Current()
	if err != nil {
		return nil, failed("new context", err)
	}
	wanted, origin, err := wantedRoute(opts.Route)
	if err != nil {
		return nil, failed("new context", err)
	}
	c := &Context{gl: gl, device: (*core.Device)(opts.Device), ownsDevice: opts.Device == nil, members: map[member]bool{}}
	c.conduit = conduit{context: c, persistent: gl.Has("GL_ARB_buffer_storage")}
	if c.ownsDevice {
		c.device, err = openDevice()
	} else {
		err = c.device.Use(func(driver.Context) error { return nil })
	}
	if err != nil {
		return nil, failed("new context", err)
	}
	if err := c.findRoute(wanted, origin); err != nil {
		return nil, errors.Join(failed("new context", err), c.Close())
	}
	return c, nil
}

func openDevice() (*core.Device, error) {
	choice, err := core.Choose("")
	if err != nil {
		return nil, err
	}
	preferred := 0
	if !choice.CPU {
		if ordinals, _ := cuda.GLDevices(); len(ordinals) > 0 {
			preferred = ordinals[0]
		}
	}
	return choice.Open(preferred, false)
}

// Device is where kernels run.
func (c *Context) Device() *cudamem.Device { return (*cudamem.Device)(zero.IfNil(c).device) }

// Route is the route in use.
func (c *Context) Route() Route { return zero.IfNil(c).route }

// Reason says why that is the route.
func (c *Context) Reason() string { return zero.IfNil(c).reason }

// Renderer is OpenGL's name for what it draws with.
func (c *Context) Renderer() string { return zero.IfNil(zero.IfNil(c).gl).Renderer }

// String names the device and the route, and for the staged route the reason.
func (c *Context) String() string {
	text := fmt.Sprintf("kernels on %s, OpenGL on %s, %s route", c.Device().Properties().Name, c.Renderer(), c.Route())
	if c.Route() == Staged {
		text += ", since " + c.reason
	}
	return text
}

func (c *Context) check() error {
	switch {
	case c == nil || c.gl == nil:
		return errNil
	case c.closed:
		return fmt.Errorf("context %w", cudamem.ErrClosed)
	}
	return c.gl.Check()
}

// checkClose allows closing on OpenGL's thread, or anywhere once OpenGL's
// context is gone; alive says whether there are OpenGL objects left to delete.
func (c *Context) checkClose() (alive bool, err error) {
	if err = c.gl.Check(); c.gl.Destroyed() {
		return false, nil
	}
	return true, err
}

// letGo ends CUDA's hold on an OpenGL context that is about to be destroyed.
// Afterwards the driver could not, and would keep the objects' memory.
func (c *Context) letGo() {
	_ = c.endMappings(true) // whoever destroys the context has no use for these errors
	for m := range c.members {
		if r, ok := m.(*resource); ok {
			_ = r.unregister(true)
		}
	}
}

func (c *Context) endMappings(alive bool) (err error) {
	for _, b := range c.batches {
		if b.open {
			err = errors.Join(err, b.end(alive))
		}
	}
	return err
}

// checkRoom refuses what can never fit. OpenGL may accept such a size, and
// fail only when the memory is first used.
func (c *Context) checkRoom(size [3]int, e *core.Element) error {
	full, _, err := core.Shape(size, e)
	if bytes, installed := full[0]*full[1]*full[2]*e.Size, c.device.Properties().Memory; err == nil && bytes > installed {
		return fmt.Errorf("%d bytes, with %d installed: %w", bytes, installed, cudamem.ErrOutOfMemory)
	}
	return err
}

// Close closes every resource, and the device if the Context opened it. It ends
// mappings from [Context.Begin], but is an error inside [Context.Map].
func (c *Context) Close() error {
	if c == nil || c.gl == nil || c.closed {
		return nil
	}
	alive, err := c.checkClose()
	if err != nil {
		return failed("close context", err)
	}
	if slices.ContainsFunc(c.batches, func(b *batch) bool { return b.scoped }) {
		return failed("close context", fmt.Errorf("a resource is %w", ErrMapped))
	}
	err = c.endMappings(alive)
	for _, m := range slices.Collect(maps.Keys(c.members)) {
		err = errors.Join(err, m.Close())
	}
	c.closed = true
	c.gl.OnForget(c, nil)
	err = errors.Join(err, c.conduit.close(alive))
	if c.ownsDevice {
		err = errors.Join(err, c.device.Close())
	}
	return failed("close context", err)
}
