package core

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/driver/cpu"
)

// PitchAlignment is what cuMemAllocPitch rounds rows up to, and what a texture
// over linear memory needs of its start.
const PitchAlignment = 512

// Allocate makes zeroed linear device memory, with padded rows if pitched.
func (d *Device) Allocate(e *Element, size [3]int, pitched bool) (Region, error) {
	full, rank, err := Shape(size, e)
	if err != nil {
		return Region{}, err
	}
	width := full[0]
	if pitched {
		// A pitch is a whole number of elements too, so kernels can index with it.
		step := PitchAlignment / min(e.Size&-e.Size, PitchAlignment)
		width = (width + step - 1) / step * step
	}
	if _, _, err := Shape([3]int{width, full[1], full[2]}, e); err != nil {
		return Region{}, err
	}
	r := linear(inDevice, e, [3]int{width, full[1], full[2]}, rank, width*e.Size)
	bytes := r.Len() * e.Size
	r.life, err = d.root().spawn("memory", func() (func() error, error) {
		p, err := d.context.Alloc(max(bytes, 1))
		r.device = p
		return d.afterWork(func() error { return d.context.Free(p) }), d.explainAllocation(err, bytes)
	})
	if err == nil {
		err = d.zero(r)
	}
	if err != nil {
		return Region{}, errors.Join(err, r.Close())
	}
	r.size[0] = full[0]
	return r, nil
}

// AllocatePinned makes zeroed page-locked host memory.
func (d *Device) AllocatePinned(e *Element, n int, flags driver.HostFlags) (Region, error) {
	size, _, err := Shape([3]int{n}, e)
	if err != nil {
		return Region{}, err
	}
	if flags&^(driver.Portable|driver.DeviceMapped|driver.WriteCombined) != 0 {
		return Region{}, fmt.Errorf("%w: unknown flags %#x", driver.ErrInvalid, flags)
	}
	if err := checkCapacity(n*e.Size, cpu.Properties().Memory); err != nil {
		return Region{}, err
	}
	r := linear(inPinned, e, size, 1, n*e.Size)
	r.life, err = d.root().spawn("pinned memory", func() (func() error, error) {
		host, device, err := d.context.AllocHost(max(n*e.Size, 1), flags)
		if err != nil {
			return nil, fmt.Errorf("%d bytes: %w", n*e.Size, err)
		}
		clear(unsafe.Slice((*byte)(host), n*e.Size))
		if r.host = host; flags&driver.DeviceMapped != 0 {
			r.device = device
		}
		return d.afterWork(func() error { return d.context.FreeHost(host) }), nil
	})
	if err != nil {
		return Region{}, err
	}
	return r, nil
}

// checkCapacity refuses what can never fit. A driver may call such a size
// invalid, or lock the host's pages until the process is killed.
func checkCapacity(bytes, installed int) error {
	if bytes > installed {
		return fmt.Errorf("%d bytes, with %d installed: %w", bytes, installed, driver.ErrOutOfMemory)
	}
	return nil
}

func (d *Device) explainAllocation(err error, bytes int) error {
	if errors.Is(err, driver.ErrOutOfMemory) {
		if free, _, infoErr := d.context.MemInfo(); infoErr == nil {
			return fmt.Errorf("%d bytes, with %d free: %w", bytes, free, err)
		}
	}
	return err
}

// zero clears new memory; the CPU device's comes cleared from the system, unless it is recycled.
func (d *Device) zero(r Region) error {
	if _, recycled := d.context.(*recycler); !d.properties.CUDA && !recycled {
		return nil
	}
	s, err := d.Helper()
	if err != nil {
		return err
	}
	if err := s.Fill(r, []byte{0}); err != nil {
		return err
	}
	return s.Sync()
}
