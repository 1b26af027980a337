package cudamem

import (
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
)

// MemoryType is the kind of memory at an address.
type MemoryType int

const (
	Unregistered  = MemoryType(driver.Unregistered) // ordinary host memory, Go's included
	PinnedMemory  = MemoryType(driver.PinnedMemory)
	DeviceMemory  = MemoryType(driver.DeviceMemory)
	ManagedMemory = MemoryType(driver.ManagedMemory)
)

// Attributes describes an address. For Unregistered memory the rest is zero.
type Attributes struct {
	Type          MemoryType
	Device        string  // the ID of the device that allocated it
	DevicePointer uintptr // the address as kernels see it, or 0
	HostPointer   uintptr // the address as the host sees it, or 0
	Base          uintptr // the start of the allocation around it
	Bytes         int     // the size of that allocation
}

// Attributes asks the driver about any address.
func (d *Device) Attributes(address uintptr) (Attributes, error) {
	info, err := d.core().Describe(address)
	if err != nil || info.Type == driver.Unregistered {
		return Attributes{}, failed("pointer attributes", err)
	}
	return Attributes{
		Type:          MemoryType(info.Type),
		Device:        describe(driver.Properties{CUDA: d.core().Properties().CUDA, Ordinal: info.Ordinal}).ID,
		DevicePointer: uintptr(info.Device), HostPointer: uintptr(info.Host),
		Base: uintptr(info.Base), Bytes: info.Size,
	}, nil
}

// Layout describes memory that another library allocated.
type Layout struct {
	Size       Size
	PitchBytes int // between rows; 0 for no padding
	PlaneRows  int // rows between planes; 0 for Size.H
}

// Adopt uses another library's device, pinned or managed memory without owning
// it. The memory must belong to d's context, lie within one allocation, and
// outlive the Buffer, whose Close waits for queued work and frees nothing.
func Adopt[T any](d *Device, address uintptr, layout Layout) (*Buffer[T], error) {
	r, err := d.core().Adopt(core.ElementFor[T](), address, layout.Size.axes(), layout.PitchBytes, layout.PlaneRows)
	if err != nil {
		return nil, failed("adopt", err)
	}
	return &Buffer[T]{View[T](r)}, nil
}
