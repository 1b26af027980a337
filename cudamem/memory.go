package cudamem

import (
	"unsafe"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
)

// Buffer is linear device memory with no padding, unless it was adopted so.
type Buffer[T any] struct{ View[T] }

// NewBuffer allocates n elements.
func NewBuffer[T any](d *Device, n int) (*Buffer[T], error) {
	r, err := d.core().Allocate(core.ElementFor[T](), [3]int{n}, false)
	if err != nil {
		return nil, failed("new buffer", err)
	}
	return &Buffer[T]{View[T](r)}, nil
}

// Close frees the memory, or lets go of adopted memory.
func (b *Buffer[T]) Close() error {
	if b == nil {
		return nil
	}
	return b.close()
}

func (v View[T]) close() error { return failed("close", core.Region(v).Close()) }

// Pitched is linear device memory whose rows are padded for fast access.
// Element (x, y, z) has the index (z*H + y)*Pitch + x.
type Pitched[T any] struct{ View[T] }

// NewPitched allocates a box in two or three dimensions.
func NewPitched[T any](d *Device, size Size) (*Pitched[T], error) {
	r, err := d.core().Allocate(core.ElementFor[T](), size.axes(), true)
	if err != nil {
		return nil, failed("new pitched memory", err)
	}
	return &Pitched[T]{View[T](r)}, nil
}

// Pitch is the distance between rows, in elements.
func (p *Pitched[T]) Pitch() int {
	return core.RegionOf(p).Strides()[1] / max(core.ElementFor[T]().Size, 1)
}

// Close frees the memory.
func (p *Pitched[T]) Close() error {
	if p == nil {
		return nil
	}
	return p.close()
}

// PinnedFlags are the options of page-locked memory.
type PinnedFlags uint32

const (
	// Portable memory counts as pinned in every context.
	Portable = PinnedFlags(driver.Portable)
	// Mapped memory can be a kernel's argument, and has a [View.Pointer].
	Mapped = PinnedFlags(driver.DeviceMapped)
	// WriteCombined memory is faster to send and very slow for the host to read.
	WriteCombined = PinnedFlags(driver.WriteCombined)
)

// Pinned is page-locked host memory. Copies to and from it do not wait.
type Pinned[T any] struct{ View[T] }

// NewPinned allocates n elements.
func NewPinned[T any](d *Device, n int, flags PinnedFlags) (*Pinned[T], error) {
	r, err := d.core().AllocatePinned(core.ElementFor[T](), n, driver.HostFlags(flags))
	if err != nil {
		return nil, failed("new pinned memory", err)
	}
	return &Pinned[T]{View[T](r)}, nil
}

// Data is the memory as a slice, or nil after Close. Leave it alone while
// queued work uses it. Using a slice kept from before Close crashes the program.
func (p *Pinned[T]) Data() []T {
	r := core.RegionOf(p)
	if r.Err() != nil {
		return nil
	}
	return unsafe.Slice((*T)(r.Host()), r.Len())
}

// Close frees the memory.
func (p *Pinned[T]) Close() error {
	if p == nil {
		return nil
	}
	return p.close()
}
