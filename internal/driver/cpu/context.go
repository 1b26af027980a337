// Package cpu implements the driver interface with host memory, and kernels
// compiled as C++.
package cpu

// #include "include/cugl_abi.h"
import "C"

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-cugl/cugl/internal/driver"
	_ "github.com/go-cugl/cugl/internal/driver/cpu/include" // rebuild when the headers change
)

// Context owns streams. As with CUDA's unified addressing, memory of every
// context lies in one address space.
type Context struct {
	handle uintptr
	delay  atomic.Int64
	fault  atomic.Pointer[error]

	mu            sync.Mutex
	streams       map[*stream]bool
	defaultStream *stream

	users int // guarded by opening
}

var (
	opening sync.Mutex
	primary *Context
)

// Properties describes the processor as a device.
func Properties() driver.Properties {
	cores := runtime.GOMAXPROCS(0)
	return driver.Properties{
		Name: fmt.Sprintf("CPU (%d cores)", cores), Processors: cores, Memory: installedMemory(),
		MaxShared:  C.CUGL_MAX_SHARED,
		MaxArray1D: 32768, MaxArray2D: [2]int{131072, 65536},
		MaxArray3D: [3]int{16384, 16384, 16384}, MaxLayered: [3]int{32768, 32768, 2048},
	}
}

// Open retains the primary context, or creates a private one.
func Open(private bool) *Context {
	opening.Lock()
	defer opening.Unlock()
	c := primary
	if c == nil || private {
		c = &Context{streams: map[*stream]bool{}}
		c.handle = register(c)
		c.defaultStream = c.newStream()
		if !private {
			primary = c
		}
	}
	c.users++
	return c
}

// Adopt retains the context with the given handle, if there is one.
func Adopt(handle uintptr) (*Context, bool) {
	opening.Lock()
	defer opening.Unlock()
	c := lookup[*Context](handle)
	if c != nil {
		c.users++
	}
	return c, c != nil
}

// SetDelay makes every queued operation wait before it runs, so that missing
// ordering shows in tests.
func (c *Context) SetDelay(d time.Duration) { c.delay.Store(int64(d)) }

func (c *Context) Handle() uintptr               { return c.handle }
func (c *Context) Properties() driver.Properties { return Properties() }
func (c *Context) Graphics() driver.Graphics     { return nil }

func (c *Context) EnablePeer(uintptr, int) error { return driver.ErrUnsupported }

func (c *Context) Sync() error {
	c.mu.Lock()
	marks := make([]mark, 0, len(c.streams))
	for s := range c.streams {
		marks = append(marks, s.end())
	}
	c.mu.Unlock()
	for _, m := range marks {
		m.wait()
	}
	return c.lost()
}

// lost is the first kernel fault, which like a card's is permanent.
func (c *Context) lost() error {
	if err := c.fault.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *Context) Close() error {
	opening.Lock()
	defer opening.Unlock()
	if c.users--; c.users == 0 {
		c.defaultStream.stop()
		unregister(c.handle)
		if primary == c {
			primary = nil
		}
	}
	return nil
}
