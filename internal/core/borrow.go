package core

import (
	"fmt"
	"unsafe"

	"github.com/go-cugl/cugl/internal/driver"
)

// Memory is linear device memory that o stands for. The caller vouches for it.
func (o Owned) Memory(e *Element, p driver.Ptr, n int) Region {
	r := linear(inDevice, e, [3]int{n, 1, 1}, 1, n*e.Size)
	r.life, r.device = o.life, p
	return r
}

// Array wraps an array that o stands for. Closing the region destroys only its
// surface and samplers.
func (o Owned) Array(e *Element, size [3]int, handle driver.Array) (Region, error) {
	return o.life.borrowArray(e, size, handle)
}

// Chain wraps a mipmapped array that o stands for, to be sampled only.
func (o Owned) Chain(e *Element, levels int, handle driver.Mipmapped) (*Chain, error) {
	l, err := o.life.spawn("mipmapped array", func() (func() error, error) { return nil, nil })
	return &Chain{life: l, handle: handle, element: e, levels: make([]Region, levels)}, err
}

// Describe gives an address's attributes.
func (d *Device) Describe(address uintptr) (info driver.PointerInfo, err error) {
	err = d.Use(func(c driver.Context) error {
		info, err = c.Describe(driver.Ptr(address))
		return err
	})
	return info, err
}

// Adopt wraps another library's linear memory. A pitch in bytes, or rows a
// plane, of 0 means that there is no padding.
func (d *Device) Adopt(e *Element, address uintptr, size [3]int, pitch, rows int) (Region, error) {
	full, rank, err := Shape(size, e)
	if err != nil {
		return Region{}, err
	}
	if pitch == 0 {
		pitch = full[0] * e.Size
	}
	if rows == 0 {
		rows = full[1]
	}
	if pitch < full[0]*e.Size || rows < full[1] {
		return Region{}, fmt.Errorf("%w: a pitch of %d bytes and %d rows a plane are too few for %s elements of %d bytes",
			ErrSize, pitch, rows, sizeText(full, rank), e.Size)
	}
	if _, _, err := Shape([3]int{pitch, rows, full[2]}, ElementFor[byte]()); err != nil {
		return Region{}, err
	}
	info, err := d.Describe(address)
	if err != nil {
		return Region{}, err
	}

	r := linear(inDevice, e, full, rank, pitch)
	r.device, r.stride[2] = info.Device, pitch*rows
	switch {
	case info.Type == driver.Unregistered:
		return Region{}, fmt.Errorf("%w: %#x is not device, pinned or managed memory", ErrWrongMemory, address)
	case info.Type == driver.PinnedMemory:
		r.place, r.host = inPinned, *(*unsafe.Pointer)(unsafe.Pointer(&info.Host))
	case info.Type == driver.DeviceMemory && (info.Ordinal != d.properties.Ordinal || info.Context != 0 && info.Context != d.handle):
		// Pool and virtual memory have a device but no context.
		return Region{}, fmt.Errorf("%#x %w or context", address, ErrWrongDevice)
	}
	if left := int(info.Base) + info.Size - int(address); r.Len() > 0 && r.limit()-r.address() > left {
		return Region{}, fmt.Errorf("%w: %s elements span %d bytes, and the allocation ends %d bytes after %#x",
			ErrBounds, sizeText(full, rank), r.limit()-r.address(), left, address)
	}
	if r = r.retyped(e); r.err != nil {
		return Region{}, r.err
	}
	owned, err := d.Own("adopted memory", func(driver.Context) (func() error, error) {
		return func() error { return nil }, nil
	})
	if err != nil {
		return Region{}, err
	}
	r.life = owned.life
	return r, nil
}
