package cuda

import (
	"errors"

	"github.com/go-cugl/cugl/internal/dl"
	"github.com/go-cugl/cugl/internal/driver"
)

var (
	cuMemGetAllocationGranularity  = export("cuMemGetAllocationGranularity")
	cuMemCreate                    = export("cuMemCreate")
	cuMemRelease                   = export("cuMemRelease")
	cuMemAddressReserve            = export("cuMemAddressReserve")
	cuMemAddressFree               = export("cuMemAddressFree")
	cuMemMap                       = export("cuMemMap")
	cuMemUnmap                     = export("cuMemUnmap")
	cuMemSetAccess                 = export("cuMemSetAccess")
	cuMemExportToShareableHandle   = export("cuMemExportToShareableHandle")
	cuMemImportFromShareableHandle = export("cuMemImportFromShareableHandle")
)

const pinned, posixFD, onDevice, readWrite = 1, 1, 1, 3

func (c *Context) AllocShared(bytes int) (p driver.Ptr, size, fd int, err error) {
	properties := [8]uint32{pinned, posixFD, onDevice, uint32(c.properties.Ordinal)} // CUmemAllocationProp
	grain, err := create[int](c, cuMemGetAllocationGranularity, dl.Ref(&properties), dl.Int(0))
	if err != nil {
		return 0, 0, 0, err
	}
	size = (bytes + grain - 1) / grain * grain
	memory, err := create[uint64](c, cuMemCreate, dl.Int(size), dl.Ref(&properties), dl.Int(0))
	if err != nil {
		return 0, 0, 0, err
	}
	// The mapping and the descriptor keep the memory alive.
	defer func() { err = errors.Join(err, c.call(cuMemRelease, dl.Int(memory))) }()

	if p, err = c.mapShared(memory, size); err != nil {
		return 0, 0, 0, err
	}
	exported, err := create[int32](c, cuMemExportToShareableHandle, dl.Int(memory), dl.Int(posixFD), dl.Int(0))
	if err != nil {
		return 0, 0, 0, errors.Join(err, c.FreeShared(p, size))
	}
	return p, size, int(exported), nil
}

func (c *Context) OpenShared(fd, size int) (p driver.Ptr, err error) {
	memory, err := create[uint64](c, cuMemImportFromShareableHandle, dl.Int(fd), dl.Int(posixFD))
	if err != nil {
		return 0, err
	}
	p, err = c.mapShared(memory, size)
	return p, errors.Join(err, c.call(cuMemRelease, dl.Int(memory)))
}

// mapShared fails if the memory is smaller than size.
func (c *Context) mapShared(memory uint64, size int) (driver.Ptr, error) {
	p, err := create[driver.Ptr](c, cuMemAddressReserve, dl.Int(size), dl.Int(0), dl.Int(0), dl.Int(0))
	if err != nil {
		return 0, err
	}
	if err := c.call(cuMemMap, dl.Int(p), dl.Int(size), dl.Int(0), dl.Int(memory), dl.Int(0)); err != nil {
		return 0, errors.Join(err, c.call(cuMemAddressFree, dl.Int(p), dl.Int(size)))
	}
	access := [3]uint32{onDevice, uint32(c.properties.Ordinal), readWrite} // CUmemAccessDesc
	if err := c.call(cuMemSetAccess, dl.Int(p), dl.Int(size), dl.Ref(&access), dl.Int(1)); err != nil {
		return 0, errors.Join(err, c.FreeShared(p, size))
	}
	return p, nil
}

func (c *Context) FreeShared(p driver.Ptr, size int) error {
	return errors.Join(c.call(cuMemUnmap, dl.Int(p), dl.Int(size)), c.call(cuMemAddressFree, dl.Int(p), dl.Int(size)))
}
