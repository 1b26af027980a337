package cuda

import (
	"errors"

	"github.com/go-cugl/cugl/internal/dl"
	"github.com/go-cugl/cugl/internal/driver"
)

var (
	cuGLGetDevices                            = export("cuGLGetDevices_v2")
	cuGraphicsGLRegisterBuffer                = export("cuGraphicsGLRegisterBuffer")
	cuGraphicsGLRegisterImage                 = export("cuGraphicsGLRegisterImage")
	cuGraphicsUnregisterResource              = export("cuGraphicsUnregisterResource")
	cuGraphicsResourceSetMapFlags             = export("cuGraphicsResourceSetMapFlags_v2")
	cuGraphicsMapResources                    = export("cuGraphicsMapResources")
	cuGraphicsUnmapResources                  = export("cuGraphicsUnmapResources")
	cuGraphicsResourceGetMappedPointer        = export("cuGraphicsResourceGetMappedPointer_v2")
	cuGraphicsSubResourceGetMappedArray       = export("cuGraphicsSubResourceGetMappedArray")
	cuGraphicsResourceGetMappedMipmappedArray = export("cuGraphicsResourceGetMappedMipmappedArray")

	cuMemGetAllocationGranularity = export("cuMemGetAllocationGranularity")
	cuMemCreate                   = export("cuMemCreate")
	cuMemRelease                  = export("cuMemRelease")
	cuMemAddressReserve           = export("cuMemAddressReserve")
	cuMemAddressFree              = export("cuMemAddressFree")
	cuMemMap                      = export("cuMemMap")
	cuMemUnmap                    = export("cuMemUnmap")
	cuMemSetAccess                = export("cuMemSetAccess")
	cuMemExportToShareableHandle  = export("cuMemExportToShareableHandle")
)

// GLDevices lists the devices that run the thread's OpenGL context.
func GLDevices() ([]int, error) {
	if _, err := load(); err != nil {
		return nil, err
	}
	const all = 1
	var count uint32
	var found [16]int32
	if err := cuGLGetDevices.call(dl.Ref(&count), dl.Ref(&found), dl.Int(len(found)), dl.Int(all)); err != nil {
		return nil, err
	}
	ordinals := make([]int, min(int(count), len(found)))
	for i := range ordinals {
		ordinals[i] = int(found[i])
	}
	return ordinals, nil
}

func (c *Context) Graphics() driver.Graphics { return c }

// Registration always asks for read-write access and then sets the map flags,
// because flags given at registration would hold for good.
func (c *Context) withAccess(r driver.Resource, access driver.Access) (driver.Resource, error) {
	if err := c.SetAccess(r, access); err != nil {
		return 0, errors.Join(err, c.Unregister(r))
	}
	return r, nil
}

func (c *Context) RegisterBuffer(name uint32, access driver.Access) (driver.Resource, error) {
	r, err := create[driver.Resource](c, cuGraphicsGLRegisterBuffer, dl.Int(name), dl.Int(0))
	if err != nil {
		return 0, err
	}
	return c.withAccess(r, access)
}

func (c *Context) RegisterImage(name, target uint32, access driver.Access) (driver.Resource, error) {
	const surface = 4
	r, err := create[driver.Resource](c, cuGraphicsGLRegisterImage, dl.Int(name), dl.Int(target), dl.Int(surface))
	if err != nil {
		return 0, err
	}
	return c.withAccess(r, access)
}

func (c *Context) Unregister(r driver.Resource) error {
	return c.call(cuGraphicsUnregisterResource, dl.Int(r))
}

func (c *Context) SetAccess(r driver.Resource, access driver.Access) error {
	return c.call(cuGraphicsResourceSetMapFlags, dl.Int(r), dl.Int(access))
}

func (c *Context) Map(s driver.Stream, rs []driver.Resource) error {
	return c.call(cuGraphicsMapResources, dl.Int(len(rs)), dl.Ref(&rs[0]), dl.Int(s))
}

func (c *Context) Unmap(s driver.Stream, rs []driver.Resource) error {
	return c.call(cuGraphicsUnmapResources, dl.Int(len(rs)), dl.Ref(&rs[0]), dl.Int(s))
}

func (c *Context) MappedPointer(r driver.Resource) (p driver.Ptr, size int, err error) {
	err = c.call(cuGraphicsResourceGetMappedPointer, dl.Ref(&p), dl.Ref(&size), dl.Int(r))
	return p, size, err
}

func (c *Context) MappedArray(r driver.Resource, layer, level int) (driver.Array, error) {
	return create[driver.Array](c, cuGraphicsSubResourceGetMappedArray, dl.Int(r), dl.Int(layer), dl.Int(level))
}

func (c *Context) MappedMipmapped(r driver.Resource) (driver.Mipmapped, error) {
	return create[driver.Mipmapped](c, cuGraphicsResourceGetMappedMipmappedArray, dl.Int(r))
}

func (c *Context) AllocShared(bytes int) (p driver.Ptr, size, fd int, err error) {
	const pinned, posixFD, onDevice, readWrite = 1, 1, 1, 3
	ordinal := uint32(c.properties.Ordinal)
	properties := [8]uint32{pinned, posixFD, onDevice, ordinal} // CUmemAllocationProp
	access := [3]uint32{onDevice, ordinal, readWrite}           // CUmemAccessDesc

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

	if p, err = create[driver.Ptr](c, cuMemAddressReserve, dl.Int(size), dl.Int(0), dl.Int(0), dl.Int(0)); err != nil {
		return 0, 0, 0, err
	}
	if err = c.call(cuMemMap, dl.Int(p), dl.Int(size), dl.Int(0), dl.Int(memory), dl.Int(0)); err != nil {
		return 0, 0, 0, errors.Join(err, c.call(cuMemAddressFree, dl.Int(p), dl.Int(size)))
	}
	var exported int32
	if err = c.call(cuMemSetAccess, dl.Int(p), dl.Int(size), dl.Ref(&access), dl.Int(1)); err == nil {
		exported, err = create[int32](c, cuMemExportToShareableHandle, dl.Int(memory), dl.Int(posixFD), dl.Int(0))
	}
	if err != nil {
		return 0, 0, 0, errors.Join(err, c.FreeShared(p, size))
	}
	return p, size, int(exported), nil
}

func (c *Context) FreeShared(p driver.Ptr, size int) error {
	return errors.Join(c.call(cuMemUnmap, dl.Int(p), dl.Int(size)), c.call(cuMemAddressFree, dl.Int(p), dl.Int(size)))
}
