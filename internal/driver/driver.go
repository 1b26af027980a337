// Package driver is the interface that the CUDA and CPU devices implement.
//
// It measures in bytes and trusts its arguments. Every check lives above it,
// so that both devices refuse the same mistakes with the same errors.
package driver

import (
	"time"
	"unsafe"
)

// Handles are opaque to callers. Zero is never valid, except as a Stream,
// where it is the default stream.
type (
	Ptr       uint64
	Array     uintptr
	Mipmapped uintptr
	Stream    uintptr
	Event     uintptr
	Module    uintptr
	Function  uintptr
	Texture   uint64
	Surface   uint64
	Resource  uintptr
)

// Context is one address space on a device. Any goroutine may call it.
type Context interface {
	Handle() uintptr
	Properties() Properties
	MemInfo() (free, total int, err error)
	EnablePeer(other uintptr, ordinal int) error
	Sync() error
	Close() error

	Alloc(bytes int) (Ptr, error)
	Free(Ptr) error
	AllocHost(bytes int, flags HostFlags) (unsafe.Pointer, Ptr, error)
	FreeHost(unsafe.Pointer) error
	Describe(Ptr) (PointerInfo, error)

	Sharing
	// OpenShared maps what AllocShared made, in any process, unless it is
	// smaller than size. The caller keeps the descriptor.
	OpenShared(fd, size int) (Ptr, error)

	CreateArray(ArrayDesc) (Array, error)
	DestroyArray(Array) error
	CreateMipmapped(desc ArrayDesc, levels int) (Mipmapped, error)
	Level(m Mipmapped, level int) (Array, error)
	DestroyMipmapped(Mipmapped) error
	CreateTexture(TextureDesc) (Texture, error)
	DestroyTexture(Texture) error
	CreateSurface(Array) (Surface, error)
	DestroySurface(Surface) error

	CreateStream() (Stream, error)
	StreamOwner(Stream) (uintptr, error)
	SyncStream(Stream) error
	DestroyStream(Stream) error
	CreateEvent(timing bool) (Event, error)
	Record(Event, Stream) error
	WaitEvent(Stream, Event) error
	EventDone(Event) (bool, error)
	SyncEvent(Event) error
	Elapsed(from, to Event) (time.Duration, error)
	DestroyEvent(Event) error

	LoadModule(Image) (Module, error)
	Function(m Module, name string) (FunctionInfo, error)
	Symbol(m Module, name string) (Ptr, int, error)
	UnloadModule(Module) error

	Copy(Stream, Copy) error
	Launch(Stream, Launch) error

	// Graphics is nil where the device cannot share memory with OpenGL.
	Graphics() Graphics
}

// Graphics shares memory with the OpenGL context current on the thread.
type Graphics interface {
	RegisterBuffer(name uint32, access Access) (Resource, error)
	RegisterImage(name, target uint32, access Access) (Resource, error)
	Unregister(Resource) error
	SetAccess(Resource, Access) error
	Map(Stream, []Resource) error
	Unmap(Stream, []Resource) error
	MappedPointer(Resource) (Ptr, int, error)
	MappedArray(r Resource, layer, level int) (Array, error)
	MappedMipmapped(Resource) (Mipmapped, error)

	Sharing
}

// Sharing makes memory that lasts as long as any mapping or descriptor of it.
type Sharing interface {
	// AllocShared returns memory of at least the given size, and a file
	// descriptor for it that the caller owns.
	AllocShared(bytes int) (p Ptr, size, fd int, err error)
	FreeShared(p Ptr, size int) error
}

// Access has the values of CUDA's map flags.
type Access uint32

const (
	ReadWrite Access = iota
	ReadOnly
	WriteDiscard
)

// Properties describes a device.
type Properties struct {
	CUDA         bool
	Ordinal      int
	Name         string
	PCIBusID     string
	UUID         UUID
	Driver       Release // the newest that the driver supports
	Mode         ComputeMode
	Major, Minor int
	Processors   int
	Memory       int
	MaxShared    int
	MaxArray1D   int
	MaxArray2D   [2]int
	MaxArray3D   [3]int
	MaxLayered   [3]int
}

// HostFlags has the values of cuMemHostAlloc's flags.
type HostFlags uint32

const (
	Portable HostFlags = 1 << iota
	DeviceMapped
	WriteCombined
)

// MemoryType has the values of the runtime's cudaMemoryType.
type MemoryType int

const (
	Unregistered MemoryType = iota
	PinnedMemory
	DeviceMemory
	ManagedMemory
)

// PointerInfo describes an address and the allocation around it.
type PointerInfo struct {
	Type         MemoryType
	Ordinal      int
	Context      uintptr
	Device, Host Ptr
	Base         Ptr
	Size         int
}

// ArrayDesc gives an array's size in elements, with 0 for an absent axis.
type ArrayDesc struct {
	Size     [3]int
	Scalar   Scalar
	Channels int
	Layered  bool
}

// TextureDesc reads exactly one of Array, Mipmapped and Linear.
type TextureDesc struct {
	Array     Array
	Mipmapped Mipmapped
	Levels    int
	OneAxis   bool // the array or chain is 1D

	Linear        Ptr
	Width, Height int // elements; Height is 0 for unfiltered 1D memory
	Pitch         int
	Scalar        Scalar
	Channels      int

	Sampling
}

// Sampling says how a texture is read.
type Sampling struct {
	Filter     bool
	Address    Address
	Normalized bool // coordinates run from 0 to 1
	Integers   bool // integers are not scaled to floats
}

// Address says what a texture reads outside its memory. The CPU device's
// cugl_abi.h repeats these values.
type Address uint8

const (
	Clamp Address = iota
	Border
	Wrap
	Mirror
)

// End is one side of a copy: an Array at a position, or linear memory that
// starts at Host, if set, or else at Device.
type End struct {
	Array Array
	At    [3]int // x in bytes

	Host        unsafe.Pointer
	Device      Ptr
	Pitch, Rows int // bytes a row; rows a plane

	Context uintptr
}

// Copy moves a box whose width is in bytes.
type Copy struct {
	Dst, Src End
	Size     [3]int
	Peer     bool // an end belongs to another context
	Wait     bool // an end is Go memory, so the call must finish with it
}

// Image is a module's code: CUDA reads Code, the CPU reads Native or Library.
type Image struct {
	Code    []byte         // PTX or cubin
	Native  unsafe.Pointer // a cugl_kernel table linked into the program
	Library string         // a shared object that exports such a table
}

// FunctionInfo describes a kernel. Params is set by the CPU device alone,
// since CUDA's layouts are read from the PTX or cubin.
type FunctionInfo struct {
	Function     Function
	MaxThreads   int
	StaticShared int
	Params       []Layout
}

// Layout is how the compiler passes one kernel parameter.
type Layout struct {
	Size  int   `json:"size"`
	Align int   `json:"align"`
	Class Class `json:"class"`
}

// Class is as much of a parameter's type as compiled code reveals.
type Class int

const (
	Aggregate Class = iota // also: unknown
	Integer                // also a pointer or texture, if 8 bytes wide
	Float
)

// MaxParams is the most bytes of arguments that a kernel takes.
const MaxParams = 4096

// Launch runs a kernel. Params is copied before the call returns.
type Launch struct {
	Function    Function
	Name        string // the kernel's, for reporting a fault
	Grid, Block [3]uint32
	Shared      int
	Params      []byte
	Offsets     []uint16 // of each argument in Params; never changed
}
