package core

import (
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/go-cugl/cugl/internal/driver"
)

// place is where a region's memory is.
type place uint8

const (
	nowhere place = iota
	inGo
	inPinned
	inDevice
	inArray
)

// maxBytes is past any machine's memory, and far from overflowing an int.
const maxBytes = 1 << 48

// Region is a box of elements in any kind of memory. The methods that derive
// one region from another never fail: the result carries the error.
type Region struct {
	claim
	element  *Element
	place    place
	readOnly bool
	rank     int
	size     [3]int // 1 along the axes past rank

	// Linear memory. stride[2] is a multiple of stride[1].
	host   unsafe.Pointer // nil for device memory
	device driver.Ptr     // 0 for memory that kernels cannot reach
	stride [3]int         // bytes

	array *ArrayInfo
	at    [3]int
}

// ArrayInfo is a CUDA array. It does not change once a Region points to it.
type ArrayInfo struct {
	Handle  driver.Array
	Surface driver.Surface
	Size    [3]int // 0 along absent axes
	Layered bool
}

// Failed is a region that reports err wherever it is used.
func Failed(err error) Region { return Region{claim: claim{err: err}} }

// Shape turns a size with 0 for absent axes into one with 1, and its rank. It
// refuses negative sizes and those whose bytes would overflow.
func Shape(size [3]int, e *Element) (full [3]int, rank int, err error) {
	if e.Err != nil {
		return full, 0, e.Err
	}
	rank = 3
	for full = size; rank > 1 && full[rank-1] == 0; rank-- {
		full[rank-1] = 1
	}
	total := uint64(e.Size)
	for _, n := range full {
		if n < 0 {
			return full, 0, fmt.Errorf("%w: %s is negative", ErrSize, sizeText(full, rank))
		}
		high, low := bits.Mul64(total, uint64(max(n, 1)))
		if total = low; high != 0 || low > maxBytes {
			return full, 0, fmt.Errorf("%w: %s elements of %d bytes overflow the address space", ErrSize, sizeText(full, rank), e.Size)
		}
	}
	return full, rank, nil
}

func sizeText(size [3]int, rank int) string {
	text := fmt.Sprint(size[0])
	for i := 1; i < rank; i++ {
		text += fmt.Sprint("×", size[i])
	}
	return text
}

func linear(p place, e *Element, size [3]int, rank, pitch int) Region {
	return Region{place: p, element: e, size: size, rank: rank, stride: [3]int{e.Size, pitch, pitch * size[1]}}
}

// HostRegion describes Go memory.
func HostRegion(p unsafe.Pointer, n int, e *Element) Region {
	if e.Err != nil {
		return Failed(e.Err)
	}
	r := linear(inGo, e, [3]int{n, 1, 1}, 1, n*e.Size)
	r.host = p
	return r
}

// Err says why r cannot be used now, if it cannot.
func (r Region) Err() error {
	if err := r.usable(nil); err != nil || r.life == nil {
		return err
	}
	return r.life.open()
}

func (r *Region) usable(s *Stream) error {
	if r.err == nil && r.place == nowhere {
		return errUnset
	}
	return r.check(s)
}

// Size has 0 along the axes that r lacks. It is all zeros for an empty box,
// which would otherwise read as a full one of fewer dimensions.
func (r Region) Size() (size [3]int) {
	if r.Len() > 0 {
		copy(size[:r.rank], r.size[:])
	}
	return size
}

func (r Region) Len() int          { return r.size[0] * r.size[1] * r.size[2] }
func (r Region) Element() *Element { return r.element }
func (r Region) IsArray() bool     { return r.place == inArray }

// Strides is in bytes.
func (r Region) Strides() [3]int { return r.stride }

// Device is nil for Go memory.
func (r Region) Device() *Device {
	if r.life == nil {
		return nil
	}
	return r.life.device
}

// OnDevice reports whether r is linear memory that d's kernels can read.
func (r Region) OnDevice(d *Device) bool { return r.device != 0 && d.reaches(r.life.device) }

// Close releases the allocation that r is part of.
func (r Region) Close() error { return r.life.close() }

// Host is the first element's host address, or nil.
func (r Region) Host() unsafe.Pointer { return r.host }

// Pointer is the first element's device address.
func (r Region) Pointer() (driver.Ptr, error) {
	if err := r.Err(); err != nil {
		return 0, err
	}
	return r.device, r.checkPointer()
}

func (r *Region) checkPointer() error {
	switch {
	case r.place == inArray:
		return fmt.Errorf("%w: an array has no address; kernels take it as a surface or through a Sampler", ErrWrongMemory)
	case r.place == inGo:
		return fmt.Errorf("%w: kernels cannot reach Go memory; copy it to a Buffer", ErrWrongMemory)
	case r.place == inPinned && r.device == 0:
		return fmt.Errorf("%w: kernels reach pinned memory only if it was allocated as Mapped", ErrWrongMemory)
	}
	return nil
}

// Array is nil for linear memory.
func (r Region) Array() *ArrayInfo { return r.array }

// wholeArray refuses what cannot be a surface or a sampler's source.
func (r *Region) wholeArray() error {
	if r.place != inArray {
		return fmt.Errorf("%w: it is not an array", ErrWrongMemory)
	}
	if r.Size() != r.array.Size {
		return fmt.Errorf("%w: it is part of an array, and must be the whole", ErrWrongMemory)
	}
	return nil
}

func (r *Region) rowBytes() int { return r.size[0] * r.element.Size }

// denseRows reports whether the elements of a row touch.
func (r *Region) denseRows() bool {
	return r.place == inArray || r.size[0] == 1 || r.stride[0] == r.element.Size
}

// even reports whether all elements lie one x stride apart.
func (r *Region) even() bool {
	row := r.size[0] * r.stride[0]
	return r.place != inArray && (r.size[1] == 1 || r.stride[1] == row) && (r.size[2] == 1 || r.stride[2] == row*r.size[1])
}

// Contiguous reports whether r is one run of bytes.
func (r Region) Contiguous() bool { return r.even() && (r.stride[0] == r.element.Size || r.Len() == 1) }

// advance moves the start of linear memory.
func (r *Region) advance(bytes int) {
	if r.host != nil {
		r.host = unsafe.Add(r.host, bytes)
	}
	if r.device != 0 {
		r.device += driver.Ptr(bytes)
	}
}

// address orders linear memory; pinned memory goes by its host address.
func (r *Region) address() int {
	if r.host != nil {
		return int(uintptr(r.host))
	}
	return int(r.device)
}

// box is Sub for a box that is known to fit.
func (r Region) box(at, size [3]int) Region {
	r.size = size
	switch {
	case r.Len() == 0: // a Go pointer must not pass its slice's end
	case r.place == inArray:
		r.at = [3]int{r.at[0] + at[0], r.at[1] + at[1], r.at[2] + at[2]}
	default:
		r.advance(at[0]*r.stride[0] + at[1]*r.stride[1] + at[2]*r.stride[2])
	}
	return r
}
