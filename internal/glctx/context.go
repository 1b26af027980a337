// Package glctx keeps one record for each OpenGL context that cugl meets,
// whether cugl or a host program made it, and guards that leave the host's
// state as they found it.
//
// Check, Destroyed and the mapped-object registry work from any goroutine.
// Everything else needs the context to be current. Nothing here calls
// glGetError: pending errors belong to the host.
package glctx

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// Errors that the OpenGL packages share.
var (
	ErrNoContext    = errors.New("no OpenGL context is current: call runtime.LockOSThread, then create one or make yours current")
	ErrVersion      = errors.New("OpenGL 4.3 or later is needed")
	ErrWrongThread  = errors.New("the OpenGL context is not current on this thread: call runtime.LockOSThread in the goroutine that draws, and make the context current there")
	ErrWrongContext = errors.New("wrong OpenGL context")
	ErrClosed       = errors.New("closed: create a new one")

	errOtherContext = fmt.Errorf("%w: another is current on this thread; make the one that created the object current", ErrWrongContext)
	errDestroyed    = fmt.Errorf("%w: the one that created the object was destroyed; create the object again", ErrWrongContext)
)

// Context is the record of one OpenGL context.
type Context struct {
	Vendor, Renderer, Version string
	Major, Minor              int

	handle      handle
	marker      marker
	transfers   transfers
	draws       draws
	destroyed   atomic.Bool
	extensions  map[string]bool
	drawBuffers int
	// compatibility is set when fixed-function state exists.
	compatibility bool
	mapped        mappedSet
	watcher       Watcher
	farewells     sync.Map // by owner

	// Pointers passed to go-gl escape, so queries write here.
	ints   [4]int32
	longs  [1]int64
	floats [4]float32
	bools  [4]bool
}

var (
	recordsMu sync.Mutex
	records   = map[handle]*Context{}

	loadFunctions = sync.OnceValue(gl.Init)
)

// Current returns the record of the context that is current on this thread.
func Current() (*Context, error) {
	h := currentHandle()
	if h == (handle{}) {
		return nil, ErrNoContext
	}
	if err := loadFunctions(); err != nil {
		return nil, fmt.Errorf("%w, but the driver lacks %w: update the graphics driver", ErrVersion, err)
	}
	recordsMu.Lock()
	defer recordsMu.Unlock()
	if c := records[h]; c != nil {
		if c.marker.present() {
			return c, nil
		}
		c.destroyed.Store(true)
		delete(records, h)
	}
	c, err := describe(h)
	if err != nil {
		return nil, err
	}
	records[h] = c
	return c, nil
}

func describe(h handle) (*Context, error) {
	c := &Context{
		Vendor:     gl.GoStr(gl.GetString(gl.VENDOR)),
		Renderer:   gl.GoStr(gl.GetString(gl.RENDERER)),
		Version:    gl.GoStr(gl.GetString(gl.VERSION)),
		handle:     h,
		transfers:  loadTransfers(h),
		draws:      loadDraws(h),
		extensions: map[string]bool{},
	}
	var err error
	if c.Major, c.Minor, err = parseVersion(c.Version, c.Renderer); err != nil {
		return nil, err
	}
	for i := range uint32(c.Int(gl.NUM_EXTENSIONS)) {
		c.extensions[gl.GoStr(gl.GetStringi(gl.EXTENSIONS, i))] = true
	}
	c.drawBuffers = min(int(c.Int(gl.MAX_DRAW_BUFFERS)), maxDrawBuffers)
	c.compatibility = c.Int(gl.CONTEXT_PROFILE_MASK)&gl.CONTEXT_COMPATIBILITY_PROFILE_BIT != 0
	c.marker.plant(c)
	return c, nil
}

// parseVersion reads GL_VERSION, because querying GL_MAJOR_VERSION raises an
// error in old contexts and does not tell OpenGL ES apart.
func parseVersion(version, renderer string) (major, minor int, err error) {
	_, err = fmt.Sscanf(version, "%d.%d", &major, &minor)
	if err != nil || major < 4 || major == 4 && minor < 3 {
		return 0, 0, fmt.Errorf("%w, but the context is %q on %s: ask for a 4.3 core context, or update the graphics driver",
			ErrVersion, version, renderer)
	}
	return major, minor, nil
}

// Check returns nil if c is current on this thread, ErrWrongThread if no
// context is, and ErrWrongContext if another is or c was destroyed.
func (c *Context) Check() error {
	switch {
	case c.destroyed.Load():
		return errDestroyed
	case c.handle.isCurrent():
		if c.marker.present() {
			return nil
		}
		c.destroyed.Store(true)
		return errDestroyed
	case currentHandle() == handle{}:
		return ErrWrongThread
	}
	return errOtherContext
}

// OnForget has Forget call farewell, if the context is current then. It replaces
// the owner's earlier one, and nil removes that.
func (c *Context) OnForget(owner any, farewell func()) {
	if c.farewells.Delete(owner); farewell != nil {
		c.farewells.Store(owner, farewell)
	}
}

// Forget records that the context is about to be destroyed, so that a new one
// with the same handle gets a new record.
func (c *Context) Forget() {
	for _, farewell := range c.farewells.Range {
		if c.Check() == nil {
			farewell.(func())()
		}
	}
	recordsMu.Lock()
	defer recordsMu.Unlock()
	c.destroyed.Store(true)
	if records[c.handle] == c {
		delete(records, c.handle)
	}
}

// Destroyed reports whether the context is known to be gone, and its objects
// with it. A host's context is known to be gone only once Check or Current has
// met another under the same handle.
func (c *Context) Destroyed() bool { return c.destroyed.Load() }

// Has reports whether the context has an extension, such as "GL_ARB_clip_control".
func (c *Context) Has(extension string) bool { return c.extensions[extension] }

// ProcAddress returns an OpenGL function that go-gl lacks. Ask Has first: the
// address of a function that the driver lacks need not be nil.
func (c *Context) ProcAddress(name string) unsafe.Pointer { return c.handle.procAddress(name) }

// Int returns the first value of glGetIntegerv.
func (c *Context) Int(pname uint32) int32 { return c.Ints(pname)[0] }

// Ints returns a state of up to four values, such as GL_VIEWPORT.
func (c *Context) Ints(pname uint32) [4]int32 {
	c.ints = [4]int32{}
	gl.GetIntegerv(pname, &c.ints[0])
	return c.ints
}

// Floats is Ints for floating-point state, such as GL_DEPTH_RANGE.
func (c *Context) Floats(pname uint32) [4]float32 {
	c.floats = [4]float32{}
	gl.GetFloatv(pname, &c.floats[0])
	return c.floats
}

func (c *Context) name(pname uint32) uint32 { return uint32(c.Int(pname)) }

func (c *Context) indexed(pname, index uint32) uint32 {
	c.ints[0] = 0
	gl.GetIntegeri_v(pname, index, &c.ints[0])
	return uint32(c.ints[0])
}

func (c *Context) indexed64(pname, index uint32) int {
	c.longs[0] = 0
	gl.GetInteger64i_v(pname, index, &c.longs[0])
	return int(c.longs[0])
}

// IndexedInt returns the first value of glGetIntegeri_v.
func (c *Context) IndexedInt(pname uint32, index int) int32 {
	return int32(c.indexed(pname, uint32(index)))
}
