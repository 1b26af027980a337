package cuda

import (
	"errors"
	"unsafe"

	"github.com/go-cugl/cugl/internal/dl"
	"github.com/go-cugl/cugl/internal/driver"
)

var (
	cuMemAlloc                = export("cuMemAlloc_v2")
	cuMemFree                 = export("cuMemFree_v2")
	cuMemHostAlloc            = export("cuMemHostAlloc")
	cuMemHostGetDevicePointer = export("cuMemHostGetDevicePointer_v2")
	cuMemFreeHost             = export("cuMemFreeHost")
	cuPointerGetAttribute     = export("cuPointerGetAttribute")
	cuArray3DCreate           = export("cuArray3DCreate_v2")
	cuArrayDestroy            = export("cuArrayDestroy")
	cuMipmappedArrayCreate    = export("cuMipmappedArrayCreate")
	cuMipmappedArrayGetLevel  = export("cuMipmappedArrayGetLevel")
	cuMipmappedArrayDestroy   = export("cuMipmappedArrayDestroy")
	cuTexObjectCreate         = export("cuTexObjectCreate")
	cuTexObjectDestroy        = export("cuTexObjectDestroy")
	cuSurfObjectCreate        = export("cuSurfObjectCreate")
	cuSurfObjectDestroy       = export("cuSurfObjectDestroy")
)

// create runs a function whose first argument receives a new handle.
func create[H any](c *Context, e *entry, args ...dl.Arg) (handle H, err error) {
	all := [8]dl.Arg{dl.Ref(&handle)}
	n := copy(all[1:], args)
	err = c.call(e, all[:1+n]...)
	return handle, err
}

func (c *Context) Alloc(bytes int) (driver.Ptr, error) {
	return create[driver.Ptr](c, cuMemAlloc, dl.Int(bytes))
}

func (c *Context) Free(p driver.Ptr) error { return c.call(cuMemFree, dl.Int(p)) }

func (c *Context) AllocHost(bytes int, flags driver.HostFlags) (unsafe.Pointer, driver.Ptr, error) {
	host, err := create[unsafe.Pointer](c, cuMemHostAlloc, dl.Int(bytes), dl.Int(flags))
	if err != nil || flags&driver.DeviceMapped == 0 {
		return host, 0, err
	}
	device, err := create[driver.Ptr](c, cuMemHostGetDevicePointer, dl.Int(uintptr(host)), dl.Int(0))
	if err != nil {
		return nil, 0, errors.Join(err, c.FreeHost(host))
	}
	return host, device, nil
}

func (c *Context) FreeHost(p unsafe.Pointer) error { return c.call(cuMemFreeHost, dl.Int(uintptr(p))) }

func (c *Context) Describe(p driver.Ptr) (driver.PointerInfo, error) {
	// An attribute that does not apply to the address is an invalid value.
	var failure error
	ask := func(attribute int) uint64 {
		value, err := create[uint64](c, cuPointerGetAttribute, dl.Int(attribute), dl.Int(p))
		if err == nil {
			return value
		}
		if !hasCode(err, codeInvalidValue) && !hasCode(err, codeInvalidContext) {
			failure = err
		}
		return 0
	}
	// The numbers are CUpointer_attribute values.
	info := driver.PointerInfo{Type: driver.MemoryType(ask(2))}
	if info.Type == driver.Unregistered {
		return info, failure
	}
	if ask(8) != 0 {
		info.Type = driver.ManagedMemory
	}
	info.Context, info.Ordinal = uintptr(ask(1)), int(int32(ask(9)))
	info.Device, info.Host = driver.Ptr(ask(3)), driver.Ptr(ask(4))
	info.Base, info.Size = driver.Ptr(ask(11)), int(ask(12))
	return info, failure
}

// arrayFormats holds CUarray_format values.
var arrayFormats = [...]uint32{
	driver.Uint8: 0x01, driver.Uint16: 0x02, driver.Uint32: 0x03,
	driver.Int8: 0x08, driver.Int16: 0x09, driver.Int32: 0x0a,
	driver.Float16: 0x10, driver.Float32: 0x20,
}

// arrayDescriptor is CUDA_ARRAY3D_DESCRIPTOR.
type arrayDescriptor struct {
	size                    [3]int
	format, channels, flags uint32
}

func describeArray(desc driver.ArrayDesc) *arrayDescriptor {
	const layered, surface = 1, 2
	d := &arrayDescriptor{desc.Size, arrayFormats[desc.Scalar], uint32(desc.Channels), surface}
	if desc.Layered {
		d.flags |= layered
	}
	return d
}

func (c *Context) CreateArray(desc driver.ArrayDesc) (driver.Array, error) {
	return create[driver.Array](c, cuArray3DCreate, dl.Ref(describeArray(desc)))
}

func (c *Context) DestroyArray(a driver.Array) error { return c.call(cuArrayDestroy, dl.Int(a)) }

func (c *Context) CreateMipmapped(desc driver.ArrayDesc, levels int) (driver.Mipmapped, error) {
	return create[driver.Mipmapped](c, cuMipmappedArrayCreate, dl.Ref(describeArray(desc)), dl.Int(levels))
}

func (c *Context) Level(m driver.Mipmapped, level int) (driver.Array, error) {
	return create[driver.Array](c, cuMipmappedArrayGetLevel, dl.Int(m), dl.Int(level))
}

func (c *Context) DestroyMipmapped(m driver.Mipmapped) error {
	return c.call(cuMipmappedArrayDestroy, dl.Int(m))
}

// resourceDescriptor is CUDA_RESOURCE_DESC.
type resourceDescriptor struct {
	kind             uint64 // array, mipmapped, linear, pitched
	handle           uint64
	format, channels uint32
	size             [3]int // linear: bytes; pitched: width, height, pitch
	_                [96]byte
}

// textureDescriptor is CUDA_TEXTURE_DESC.
type textureDescriptor struct {
	address                     [3]uint32
	filter, flags, _, mipFilter uint32
	_, _, maxLevel              float32
	_                           [64]byte
}

func (c *Context) CreateTexture(desc driver.TextureDesc) (driver.Texture, error) {
	const readAsInteger, normalizedCoordinates, exactTrilinear = 1, 2, 0x20
	modes := [...]uint32{driver.Wrap: 0, driver.Clamp: 1, driver.Mirror: 2, driver.Border: 3}
	mode := modes[desc.Address]
	texture := textureDescriptor{address: [3]uint32{mode, mode, mode}}
	if desc.OneAxis { // a card may read it as 2D at y = 0, where a border would blend in
		texture.address[1], texture.address[2] = modes[driver.Clamp], modes[driver.Clamp]
	}
	if desc.Filter {
		texture.filter, texture.mipFilter = 1, 1
	}
	if desc.Integers {
		texture.flags |= readAsInteger
	}
	if desc.Normalized {
		texture.flags |= normalizedCoordinates
	}
	resource := resourceDescriptor{handle: uint64(desc.Array)}
	switch {
	case desc.Mipmapped != 0:
		resource = resourceDescriptor{kind: 1, handle: uint64(desc.Mipmapped)}
		texture.maxLevel = float32(desc.Levels - 1)
		texture.flags |= exactTrilinear
	case desc.Linear != 0:
		resource = resourceDescriptor{
			kind: 3, handle: uint64(desc.Linear), format: arrayFormats[desc.Scalar],
			channels: uint32(desc.Channels), size: [3]int{desc.Width, desc.Height, desc.Pitch},
		}
		if desc.Height == 0 {
			resource.kind, resource.size = 2, [3]int{desc.Width * desc.Channels * desc.Scalar.Size()}
		}
	}
	return create[driver.Texture](c, cuTexObjectCreate, dl.Ref(&resource), dl.Ref(&texture), dl.Int(0))
}

func (c *Context) DestroyTexture(t driver.Texture) error {
	return c.call(cuTexObjectDestroy, dl.Int(t))
}

func (c *Context) CreateSurface(a driver.Array) (driver.Surface, error) {
	return create[driver.Surface](c, cuSurfObjectCreate, dl.Ref(&resourceDescriptor{handle: uint64(a)}))
}

func (c *Context) DestroySurface(s driver.Surface) error {
	return c.call(cuSurfObjectDestroy, dl.Int(s))
}
