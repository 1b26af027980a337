package cudamem

import (
	"unsafe"

	"github.com/go-cugl/cugl/internal/core"
)

// Size is an extent in elements. Leave D at 0 for two dimensions, and H too
// for one.
type Size struct{ W, H, D int }

// Len is the number of elements.
func (s Size) Len() int {
	switch {
	case s.D != 0:
		return s.W * s.H * s.D
	case s.H != 0:
		return s.W * s.H
	}
	return s.W
}

func (s Size) axes() [3]int   { return [3]int{s.W, s.H, s.D} }
func sizeOf(axes [3]int) Size { return Size{axes[0], axes[1], axes[2]} }

// Point is a position in elements.
type Point struct{ X, Y, Z int }

func (p Point) axes() [3]int { return [3]int{p.X, p.Y, p.Z} }

// View is a box of elements, in one to three dimensions, in any kind of
// memory. It is a small value that owns nothing.
//
// Making a view never fails at once: a bad one carries its error, which the
// copy or launch that uses it returns, and so does [View.Err].
type View[T any] core.Region

// Memory is a [View], or anything that embeds one, such as a [Buffer]. It can
// be an end of a copy or the argument of a kernel.
type Memory interface{ memory() }

func (View[T]) memory() {}

// Host is a view of Go memory. A copy has finished with it when it returns.
func Host[T any](data []T) View[T] {
	return View[T](core.HostRegion(unsafe.Pointer(unsafe.SliceData(data)), len(data), core.ElementFor[T]()))
}

// Err says why the view cannot be used now, or is nil.
func (v View[T]) Err() error { return failed("view", core.Region(v).Err()) }

// Size is the view's extent, or the zero Size if it has no elements.
func (v View[T]) Size() Size { return sizeOf(core.Region(v).Size()) }

// Len is the number of elements.
func (v View[T]) Len() int { return core.Region(v).Len() }

// Sub is the box of the given size that starts at a position. Along an axis
// that v has, a size of 0 makes the box empty.
func (v View[T]) Sub(at Point, size Size) View[T] {
	return View[T](core.Region(v).Sub(at.axes(), size.axes()))
}

// Slice keeps the elements with from <= x < to.
func (v View[T]) Slice(from, to int) View[T] { return View[T](core.Region(v).Slice(from, to)) }

// Reshape sees unpadded linear memory as a box with as many elements. Follow
// it with [View.Sub] to leave out padding or ghost cells.
func (v View[T]) Reshape(size Size) View[T] { return View[T](core.Region(v).Reshape(size.axes())) }

// Pointer is the first element's device address, for other libraries and for
// pointers inside a struct. Nothing checks its later use.
func (v View[T]) Pointer() (uintptr, error) {
	p, err := core.Region(v).Pointer()
	return uintptr(p), failed("pointer", err)
}

// Fill queues setting every element to value. The view must be in the stream's
// context, or be [Mapped] pinned memory.
func (v View[T]) Fill(s *Stream, value T) error {
	return failed("fill", s.core().Fill(core.Region(v), unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value))))
}

// SetBytes is [View.Fill] with every byte set to b.
func (v View[T]) SetBytes(s *Stream, b byte) error {
	return failed("set bytes", s.core().Fill(core.Region(v), []byte{b}))
}

// Reinterpret sees the bytes of each row of linear memory as elements of U.
// For a byte offset, reinterpret as bytes, slice, and reinterpret again.
func Reinterpret[U any](m Memory) View[U] {
	return View[U](core.RegionOf(m).Reinterpret(core.ElementFor[U]()))
}

// Field is one field of every element of linear memory, at an offset such as
// [unsafe.Offsetof] gives. A kernel receives the address of the first one.
func Field[U any](m Memory, offset uintptr) View[U] {
	return View[U](core.RegionOf(m).Field(core.ElementFor[U](), int(offset)))
}
