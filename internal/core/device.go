package core

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/zero"
)

// Device is a driver context and everything that was made in it.
type Device struct {
	life       *life
	context    driver.Context
	handle     uintptr
	properties driver.Properties
	reason     string
	lastLaunch atomic.Pointer[string]

	// The context outlasts the start of Close, and so may its queued work.
	releasing sync.RWMutex
	released  bool

	mu       sync.Mutex
	visitors map[*Device]bool // whose streams have used memory of this one
	peers    map[uintptr]bool // contexts whose memory kernels here can reach

	loading  sync.Mutex
	builtins sync.Map                  // *loadedModule by builtinPart
	declared atomic.Pointer[[]*Kernel] // by builtin.Kernel.Index; replaced, never changed
	mover    atomic.Pointer[mover]
	helper   *Stream
}

// NewDevice takes over context. The reason says why this device was chosen.
func NewDevice(context driver.Context, reason string) *Device {
	d := &Device{
		context: context, handle: context.Handle(), properties: context.Properties(), reason: reason,
		visitors: map[*Device]bool{}, peers: map[uintptr]bool{},
	}
	d.life = &life{kind: "device", device: d, release: d.release}
	return d
}

func (d *Device) release() error {
	d.releasing.Lock()
	defer d.releasing.Unlock()
	d.released = true
	return d.context.Close()
}

// drain waits for queued work even while d is being closed, and reports
// whether d is gone for good.
func (d *Device) drain() (gone bool) {
	d.releasing.RLock()
	defer d.releasing.RUnlock()
	if !d.released {
		_ = d.context.Sync() // a lost context runs nothing more
	}
	return d.released
}

// root is nil for a nil or zero Device, which acquire then refuses.
func (d *Device) root() *life {
	if d == nil {
		return nil
	}
	return d.life
}

func (d *Device) Properties() driver.Properties { return zero.IfNil(d).properties }
func (d *Device) Reason() string                { return zero.IfNil(d).reason }
func (d *Device) Handle() uintptr               { return zero.IfNil(d).handle }
func (d *Device) Close() error                  { return d.root().close() }

// Driver is the unchecked context.
func (d *Device) Driver() driver.Context { return d.context }

// Same reports whether two devices share a context, and so their memory.
func (d *Device) Same(other *Device) bool {
	return d.handle == other.handle && d.properties.CUDA == other.properties.CUDA
}

// Use runs f while the device is certain to be open.
func (d *Device) Use(f func(driver.Context) error) error {
	if err := d.root().acquire(); err != nil {
		return err
	}
	defer d.life.done()
	return d.Explain(f(d.context))
}

// Owned is something of another package that must go before its device does.
type Owned struct{ life *life }

// Own makes something whose release runs once, after the device's queued work,
// when either it or the device is closed.
func (d *Device) Own(kind string, create func(driver.Context) (release func() error, err error)) (Owned, error) {
	l, err := d.root().spawn(kind, func() (func() error, error) {
		release, err := create(d.context)
		return d.afterWork(release), err
	})
	return Owned{l}, err
}

func (o Owned) Close() error { return o.life.close() }

// afterWork delays a release until no queued work can still use its object.
func (d *Device) afterWork(release func() error) func() error {
	return func() error {
		d.mu.Lock()
		visitors := slices.Collect(maps.Keys(d.visitors))
		d.mu.Unlock()
		for _, v := range visitors {
			if v.drain() {
				d.mu.Lock()
				delete(d.visitors, v)
				d.mu.Unlock()
			}
		}
		err := d.context.Sync()
		if released := release(); err == nil {
			err = released
		}
		return err
	}
}

// Sync waits for all work in the context.
func (d *Device) Sync() error { return d.Use(driver.Context.Sync) }

// Explain names the last launch in an error that reports a kernel's fault.
func (d *Device) Explain(err error) error {
	if err == nil || !errors.Is(err, driver.ErrContextLost) {
		return err
	}
	if _, explained := errors.AsType[*fault](err); explained {
		return err
	}
	f := &fault{cause: err}
	if name := d.lastLaunch.Load(); name != nil {
		f.kernel = *name
	}
	return f
}

type fault struct {
	kernel string
	cause  error
}

func (f *fault) Unwrap() error { return f.cause }

func (f *fault) Error() string {
	text := fmt.Sprintf("%v; the context is lost, so restart the process", f.cause)
	if f.kernel != "" {
		text += fmt.Sprintf("; the last kernel launched was %q", f.kernel)
	}
	return text
}

// EnablePeer lets d's kernels use other's memory.
func (d *Device) EnablePeer(other *Device) error {
	return other.Use(func(driver.Context) error {
		return d.Use(func(c driver.Context) error {
			if !d.properties.CUDA || !other.properties.CUDA || d.properties.Ordinal == other.properties.Ordinal {
				return fmt.Errorf("%w: peer access joins two different cards; copies work without it", driver.ErrUnsupported)
			}
			if err := c.EnablePeer(other.handle, other.properties.Ordinal); err != nil {
				return err
			}
			d.mu.Lock()
			defer d.mu.Unlock()
			d.peers[other.handle] = true
			return nil
		})
	})
}

func (d *Device) reaches(other *Device) bool {
	if d.Same(other) {
		return true
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.peers[other.handle]
}

// Helper is a stream for the waiting calls that have none from the user.
func (d *Device) Helper() (s *Stream, err error) {
	if d.root() == nil {
		return nil, errUnset
	}
	d.loading.Lock()
	defer d.loading.Unlock()
	if d.helper == nil {
		d.helper, err = d.NewStream()
	}
	return d.helper, err
}
