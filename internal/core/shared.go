package core

import (
	"unsafe"

	"github.com/go-cugl/cugl/internal/driver"
)

// AllocateShared makes at least so many bytes, not zeroed, and a descriptor that
// the caller owns. With it another process opens them on the same device.
func (d *Device) AllocateShared(bytes int) (r Region, fd int, err error) {
	var p driver.Ptr
	var size int
	owner, err := d.Own("shared memory", func(c driver.Context) (_ func() error, err error) {
		p, size, fd, err = c.AllocShared(bytes)
		return func() error { return c.FreeShared(p, size) }, d.explainAllocation(err, bytes)
	})
	if err != nil {
		return Region{}, 0, err
	}
	return owner.Memory(ElementFor[byte](), p, size), fd, nil
}

// OpenShared maps what AllocateShared made, and refuses a size that it lacks.
// The caller keeps the descriptor.
func (d *Device) OpenShared(fd, size int) (Region, error) {
	var p driver.Ptr
	owner, err := d.Own("shared memory", func(c driver.Context) (_ func() error, err error) {
		p, err = c.OpenShared(fd, size)
		return func() error { return c.FreeShared(p, size) }, err
	})
	if err != nil {
		return Region{}, err
	}
	return owner.Memory(ElementFor[byte](), p, size), nil
}

// AsHost sees the CPU device's linear memory as Go memory, which a card can copy.
// Nothing then orders its use or keeps it open. Other regions stay as they are.
func (r Region) AsHost() Region {
	if r.place == inDevice && r.Err() == nil && !r.life.device.properties.CUDA {
		r.host = *(*unsafe.Pointer)(unsafe.Pointer(&r.device))
		r.claim, r.place, r.device = claim{}, inGo, 0
	}
	return r
}
