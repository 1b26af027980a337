package cpu

// #include <stdlib.h>
// #include "include/cugl_abi.h"
import "C"

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/go-cugl/cugl/internal/driver"
)

// crew runs one stream's kernels on all cores. Its goroutines start with the
// first launch.
type crew struct {
	state   *C.cugl_launch
	work    chan *C.cugl_kernel
	helpers int
	busy    sync.WaitGroup
}

func (c *crew) hire() {
	c.state, _ = calloc[C.cugl_launch]()
	c.helpers = runtime.GOMAXPROCS(0) - 1
	c.work = make(chan *C.cugl_kernel, c.helpers)
	for range c.helpers {
		go func() {
			for kernel := range c.work {
				runBlocks(kernel, c.state)
				c.busy.Done()
			}
		}()
	}
}

func (c *crew) dismiss() {
	if c.state != nil {
		close(c.work)
		C.free(unsafe.Pointer(c.state))
	}
}

func parameterCount(f driver.Function) int { return int((*C.cugl_kernel)(pointer(f)).count) }

// launch runs every block, and describes the fault if there was one.
func (c *crew) launch(l *driver.Launch) (fault string) {
	if c.state == nil {
		c.hire()
	}
	blocks := 1
	for i := range 3 {
		c.state.grid[i], c.state.block[i] = C.uint(l.Grid[i]), C.uint(l.Block[i])
		blocks *= int(l.Grid[i])
	}
	// Batches are small enough to even out uneven blocks, such as rays that miss.
	c.state.next, c.state.batch = 0, C.uint64_t(blocks/(64*(c.helpers+1))+1)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&c.state.params)), driver.MaxParams), l.Params)

	kernel := (*C.cugl_kernel)(pointer(l.Function))
	for range min(c.helpers, blocks-1) {
		c.busy.Add(1)
		c.work <- kernel
	}
	runBlocks(kernel, c.state)
	c.busy.Wait()

	if fault = describeFault(c.state); fault == "" {
		fault = overrun(l.Params)
	}
	if fault == "" {
		return ""
	}
	return fmt.Sprintf("kernel %q: %s", l.Name, fault)
}
