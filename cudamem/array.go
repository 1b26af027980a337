package cudamem

import (
	"github.com/go-cugl/cugl/internal/core"
)

// Array is a CUDA array: texels in the device's own layout. A kernel takes it
// as a cudaSurfaceObject_t, or reads it through a [Sampler].
//
// T has 1, 2 or 4 channels of one type: an integer of up to 32 bits, [Float16]
// or float32. Both [4]uint8 and color.RGBA will do.
type Array[T any] struct{ View[T] }

// NewArray allocates an array with as many dimensions as size has.
func NewArray[T any](d *Device, size Size) (*Array[T], error) { return newArray[T](d, size, false) }

// NewLayeredArray allocates size.D layers of two dimensions, for tex2DLayered
// and the surf2DLayered functions. Copies take the layer as z.
func NewLayeredArray[T any](d *Device, size Size) (*Array[T], error) {
	return newArray[T](d, size, true)
}

func newArray[T any](d *Device, size Size, layered bool) (*Array[T], error) {
	r, err := d.core().AllocateArray(core.ElementFor[T](), size.axes(), layered)
	if err != nil {
		return nil, failed("new array", err)
	}
	return &Array[T]{View[T](r)}, nil
}

// Handle is the CUarray, for other libraries.
func (a *Array[T]) Handle() uintptr {
	if info := core.RegionOf(a).Array(); info != nil {
		return uintptr(info.Handle)
	}
	return 0
}

// Close frees the array and closes its samplers.
func (a *Array[T]) Close() error {
	if a == nil {
		return nil
	}
	return a.close()
}

// Mipmapped is a chain of arrays, each half the size of the one before.
type Mipmapped[T any] core.Chain

// NewMipmapped allocates a chain whose level 0 has the given size.
func NewMipmapped[T any](d *Device, size Size, levels int) (*Mipmapped[T], error) {
	c, err := d.core().AllocateChain(core.ElementFor[T](), size.axes(), levels)
	return (*Mipmapped[T])(c), failed("new mipmapped array", err)
}

// Level is one array of the chain.
func (m *Mipmapped[T]) Level(level int) View[T] { return View[T]((*core.Chain)(m).Level(level)) }

// NewSampler reads every level, with tex2DLod and its kin. The coordinates
// must be Normalized.
func (m *Mipmapped[T]) NewSampler(sampling Sampling) (Sampler, error) {
	t, err := (*core.Chain)(m).NewSampler(core.SamplingOf(sampling))
	return Sampler(t), failed("new sampler", err)
}

// Close frees every level and closes their samplers.
func (m *Mipmapped[T]) Close() error { return failed("close", (*core.Chain)(m).Close()) }
