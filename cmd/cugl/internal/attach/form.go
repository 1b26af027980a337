package attach

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/kernels/builtin/gather"
)

// Form is how an array's elements are read. Its Kind is never ByShape.
type Form struct {
	Kind   wire.Kind
	layout gather.Layout // its axes are x, y, z
	ghost  [3]int        // cells at either end of each axis that are not shown
}

// FormOf goes by the kind and shape of a layer's main array. The error says why the layer cannot be shown.
// The form of channels is that of the first. In a block, axes of length 1 count as any others.
func FormOf(l wire.Layer, inBlock bool) (f Form, err error) {
	a := &l[0]
	if err := l.Check(); err != nil {
		return Form{Kind: a.Kind}, err
	}
	first, last := 0, int(a.Rank)-1
	switch f.Kind = a.Kind; {
	case a.Kind == wire.Channels:
		return laidOut(a, a.Kind, 1, -1), nil
	case a.Kind == wire.Labels:
		return laidOut(a, a.Kind, 0, -1), nil
	case a.Kind > wire.Channels || len(l) > 1:
		return laidOut(a, a.Kind, 0, last), nil
	}

	shape := a.Lengths()
	for !inBlock && last-first > 1 && shape[first] == 1 {
		first++
	}
	rank := last - first + 1
	isVector := func(axis int) bool { return shape[axis] == 3 || shape[axis] == 4 }
	switch {
	case f.Kind != wire.ByShape:
	case rank == 2 && isVector(last):
		f.Kind = wire.Points
	case rank == 2 && shape[last] == 2 && shape[first] > 32:
		return f, fmt.Errorf("%s could be points in a plane or a narrow image: publish it as points or an image", a.ShapeText())
	case rank == 2 || rank == 3 && isVector(last):
		f.Kind = wire.Image
	case rank == 3 && shape[last] == 2 && slices.Max(shape) > 4:
		return f, fmt.Errorf("%s could be a field of vectors or a thin volume: publish it as arrows, streamlines or a volume", a.ShapeText())
	default:
		f.Kind = wire.Volume
	}

	switch {
	case f.Kind == wire.Volume && rank < 4, f.Kind == wire.Image && rank == 2:
		return laidOut(a, f.Kind, first, -1), nil
	case f.Kind == wire.Volume && shape[first] == 3:
		return laidOut(a, f.Kind, first, first), nil
	case f.Kind == wire.Volume && shape[last] == 3,
		f.Kind == wire.Image && rank == 3 && isVector(last),
		f.Kind == wire.Points && (isVector(last) || shape[last] == 2):
		return laidOut(a, f.Kind, first, last), nil
	case f.Kind == wire.Image && rank == 3 && isVector(first), f.Kind == wire.Points && (isVector(first) || shape[first] == 2):
		return laidOut(a, f.Kind, first, first), nil
	}
	return f, fmt.Errorf("%s cannot be shown as %s", a.ShapeText(), [...]string{
		wire.Volume: "a volume, which is (z, y, x) or (3, z, y, x)",
		wire.Points: "points, which have 2 to 4 numbers along the last axis or the first",
		wire.Image:  "an image, which is (y, x), with 3 or 4 channels after or before",
	}[f.Kind])
}

// partForm is for an array of a layer that has passed its check.
func partForm(main, part *wire.Array) Form {
	if k := part.Kind; part.Rank < main.Rank && (k == wire.Values || k == wire.Radii || k == wire.Scales) {
		return laidOut(part, k, 0, -1)
	}
	return laidOut(part, part.Kind, 0, int(part.Rank)-1)
}

// laidOut takes an array's axes from first on. The channels' axis is -1 if there is none.
func laidOut(a *wire.Array, kind wire.Kind, first, channelAxis int) Form {
	f := Form{Kind: kind, layout: gather.Layout{Offset: a.Offset, Size: [3]int{1, 1, 1}, Type: int32(a.Type), Channels: 1, Scale: 1}}
	l := &f.layout
	for axis, next := int(a.Rank)-1, 0; axis >= first; axis-- {
		if axis == channelAxis {
			l.Channels, l.ChannelStride = int32(a.Shape[axis]), a.Strides[axis]
		} else {
			l.Size[next], l.Stride[next] = a.Shape[axis], a.Strides[axis]
			next++
		}
	}
	switch {
	case kind == wire.Volume && l.Channels > 1:
		l.Magnitude = 1
	case f.isColors():
		l.Absent[3], l.Scale = 1, 1/fullChannel(a.Type)
	}
	return f
}

// fullChannel is the number that stands for a colour's full strength.
func fullChannel(t wire.Type) float32 {
	switch {
	case !t.IsInteger():
		return 1
	case driver.Scalar(t) == driver.Uint16:
		return math.MaxUint16
	}
	return math.MaxUint8
}

func isVolume(k wire.Kind) bool { return k == wire.Volume || k == wire.Labels || k == wire.Channels }
func isFlow(k wire.Kind) bool   { return k == wire.Arrows || k == wire.Streamlines }
func isGrid(k wire.Kind) bool   { return isVolume(k) || isFlow(k) || k == wire.Image }

func (f *Form) holdsIntegers() bool {
	return f.layout.Channels == 1 && wire.Type(f.layout.Type).IsInteger()
}

func (f *Form) isColors() bool {
	return f.Kind == wire.Colors || f.Kind == wire.Image && f.layout.Channels > 1
}

// owned is the layout without the ghost cells.
func (f *Form) owned() gather.Layout {
	l := f.layout
	for axis, ghost := range f.ghost {
		l.Offset, l.Size[axis] = l.Offset+ghost*l.Stride[axis], l.Size[axis]-2*ghost
	}
	return l
}

func (f *Form) size() [3]int { return f.owned().Size }
func (f *Form) count() int   { return product(f.size()) }

func product(size [3]int) int { return size[0] * size[1] * size[2] }

// width is how many numbers an element is gathered to.
func (f *Form) width() int {
	if f.layout.Channels > 1 && f.layout.Magnitude == 0 {
		return 4
	}
	return 1
}

// isPacked reports whether the numbers are in order, with no gaps.
func (f *Form) isPacked() bool {
	l := &f.layout
	packed := wire.Type(l.Type).Size()
	if l.Channels > 1 && l.ChannelStride != packed {
		return false
	}
	packed *= int(l.Channels)
	for axis, n := range l.Size {
		if n > 1 && l.Stride[axis] != packed {
			return false
		}
		packed *= n
	}
	return true
}
