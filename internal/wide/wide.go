// Package wide keeps numbers of 32-bit integer and 64-bit types in floats that are
// narrower, by taking off an offset and a power of two that suit the data.
package wide

import (
	"math"
	"slices"

	"github.com/go-cugl/cugl/internal/driver"
)

// Is reports whether a type has numbers that float32 does not.
func Is(s driver.Scalar) bool { return s.Size() == 8 || s.Size() == 4 && !s.IsFloat() }

// Ranks is Ends of scalar.cuh.
type Ranks [4]uint64

// Ends are the two least and the two greatest of some different finite values.
type Ends struct {
	values [4]float64 // ascending
	count  int
}

// Ends decodes what a kernel found.
func (r *Ranks) Ends() (e Ends) {
	for i, rank := range r {
		if rank != 0 {
			value := math.Float64frombits(rank ^ (uint64(int64(^rank)>>63) | 1<<63))
			e = e.With(value*float64(i/2*2-1) + 0)
		}
	}
	return e
}

// With adds finite values.
func (e Ends) With(values ...float64) Ends {
	for _, value := range values {
		var room [5]float64
		all := append(room[:0], e.values[:e.count]...)
		if at, found := slices.BinarySearch(all, value); !found {
			all = slices.Insert(all, at, value)
		}
		if len(all) > len(e.values) {
			all = slices.Delete(all, 2, 3)
		}
		e.count = copy(e.values[:], all)
	}
	return e
}

// Union is the ends of both sets of values.
func (e Ends) Union(other Ends) Ends { return e.With(other.values[:other.count]...) }

// Empty reports whether there are no values.
func (e Ends) Empty() bool { return e.count == 0 }

// Outer is the least and the greatest value, or zeros.
func (e Ends) Outer() (least, greatest float64) { return e.values[0], e.values[max(e.count-1, 0)] }

// Bulk is Outer without an end that lies far from all other values, as a fill
// value or a hot pixel does.
func (e Ends) Bulk() (low, high float64) {
	const spans = 20
	least, greatest := e.Outer()
	low, high = e.inner()
	reach := spans * (high - low)
	if low-least <= reach {
		low = least
	}
	if greatest-high <= reach {
		high = greatest
	}
	return low, high
}

// Crowd is the box around so many points that have these ends along x, y and z. Of a hundred
// or more, it leaves out one at each side that lies ten times as far out as the others spread.
func Crowd(axes [3]Ends, points int) (low, high [3]float64) {
	spread := 0.0
	for axis, e := range axes {
		low[axis], high[axis] = e.inner()
		spread = max(spread, high[axis]-low[axis])
	}
	for axis, e := range axes {
		least, greatest := e.Outer()
		if points < 100 || low[axis]-least <= 10*spread {
			low[axis] = least
		}
		if points < 100 || greatest-high[axis] <= 10*spread {
			high[axis] = greatest
		}
	}
	return low, high
}

// inner leaves out the ends that could be lone values.
func (e Ends) inner() (low, high float64) {
	switch v := e.values; {
	case e.count < 3:
		return e.Outer()
	case e.count == 3 && v[1]-v[0] < v[2]-v[1]:
		return v[0], v[1]
	default:
		return v[1], v[2]
	}
}

// Basis stores a value as (value - Offset) * Scale. It is Basis of scalar.cuh.
type Basis struct{ Offset, Scale float64 }

// Plain stores values as they are.
var Plain = Basis{Scale: 1}

// Value is what a stored number stands for.
func (b Basis) Value(stored float64) float64 { return stored/b.Scale + b.Offset }

// From takes numbers that are stored in another basis to this one.
func (b Basis) From(old Basis) Basis {
	return Basis{(b.Offset - old.Offset) * old.Scale, b.Scale / old.Scale}
}

// Choose is Plain unless float32, or with half set float16, would blur the values together or lose them.
func Choose(e Ends, half bool) Basis {
	farthest, exponents := 256.0, 60 // in widths of the data, which leaves 16 bits
	if half {
		farthest, exponents = 2, 7
	}
	low, high := e.Bulk()
	b, width, size := Plain, high-low, max(-low, high)
	switch {
	case width == 0 && (half || float64(float32(low)) != low):
		b.Offset = low
	case width > 0 && size > farthest*width:
		// An offset with few digits changes seldom, and leaves a 0 or a whole fill value exact.
		_, grain := math.Frexp(width * farthest / 32)
		b.Offset = math.Ldexp(math.Round(math.Ldexp(low, -grain)), grain)
	}
	if _, exponent := math.Frexp(max(b.Offset-low, high-b.Offset)); exponent > exponents || exponent < -exponents {
		b.Scale = math.Ldexp(1, -min(max(exponent, -1000), 1000))
	}
	return b
}
