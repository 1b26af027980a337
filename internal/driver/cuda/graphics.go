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
