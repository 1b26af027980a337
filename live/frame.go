package live

import (
	"cmp"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wire"
)

// Kind is what an array is shown as.
type Kind int

const (
	// ByType shows three dimensions as a volume, two as an image, and one as points.
	ByType = Kind(wire.ByShape)
	Volume = Kind(wire.Volume)
	Points = Kind(wire.Points)
	Image  = Kind(wire.Image)
)

// Frame is arrays that are shown together.
type Frame struct {
	Arrays []Array // 1 to 16, with different names
	Step   int
	Time   float64
}

// Array is one part of a frame.
type Array struct {
	Name string
	// Data is any memory; pitched, a sub-box or a field will do. An element is a
	// number, or several of one type: three in a volume, which shows their
	// magnitude, three or four in a colour image, and two to four for a point.
	Data cudamem.Memory
	Kind Kind
	// Spacing is between elements along x, y and z. Each defaults to 1.
	Spacing [3]float64
}

// describe fills in m's arrays and finds their memory. It gives the bytes of their slot.
func (f *Frame) describe(m *wire.Message, sources *[wire.MaxArrays]core.Region) (bytes int, err error) {
	if len(f.Arrays) < 1 || len(f.Arrays) > wire.MaxArrays {
		return 0, fmt.Errorf("%w: a frame has 1 to %d arrays, not %d", cudamem.ErrInvalid, wire.MaxArrays, len(f.Arrays))
	}
	m.Step, m.Time, m.Count = int64(f.Step), f.Time, uint32(len(f.Arrays))
	bytes = wire.Alignment
	for i := range f.Arrays {
		a, out := &f.Arrays[i], &m.All[i]
		*out, sources[i] = wire.Array{Offset: bytes}, core.RegionOf(a.Data)
		if err := wire.CheckName(a.Name); err != nil {
			return 0, err
		}
		copy(out.Name[:], a.Name)
		if err := a.describe(out, sources[i], m.All[:i]); err != nil {
			return 0, fmt.Errorf("array %s: %w", wire.Text(out.Name[:]), err)
		}
		bytes += roundUp(sources[i].Len()*sources[i].Element().Size, wire.Alignment)
	}
	return bytes, nil
}

func (a *Array) describe(out *wire.Array, source core.Region, before []wire.Array) error {
	for i := range before {
		if before[i].Name == out.Name {
			return fmt.Errorf("%w: another has that name", cudamem.ErrInvalid)
		}
	}
	e := source.Element()
	switch err := source.Err(); {
	case err != nil:
		return err
	case e.Channels == 0:
		return fmt.Errorf("%w: %s mixes types; cudamem.Field picks a part of it", cudamem.ErrElement, e.Name)
	case a.Kind < ByType || a.Kind > Image:
		return fmt.Errorf("%w: unknown Kind %d", cudamem.ErrInvalid, a.Kind)
	}
	for axis, step := range a.Spacing {
		if out.Spacing[axis] = cmp.Or(step, 1); !wire.ValidSpacing(out.Spacing[axis]) {
			return fmt.Errorf("%w: the spacing must be positive and finite, not %v", cudamem.ErrInvalid, step)
		}
	}

	size, kind := source.Size(), Points
	add := func(length, stride int) {
		out.Shape[out.Rank], out.Strides[out.Rank] = length, stride
		out.Rank++
	}
	switch {
	case size[2] > 0:
		if kind = Volume; e.Channels > 1 {
			add(e.Channels, e.Scalar.Size())
		}
		add(size[2], size[1]*size[0]*e.Size)
		add(size[1], size[0]*e.Size)
	case size[1] > 0:
		kind = Image
		add(size[1], size[0]*e.Size)
	case e.Channels == 1:
		return fmt.Errorf("%w: numbers along one axis cannot be shown; Reshape them", cudamem.ErrSize)
	}
	add(size[0], e.Size)
	if e.Channels > 1 && size[2] == 0 {
		add(e.Channels, e.Scalar.Size())
	}
	out.Type, out.Kind = wire.Type(e.Scalar), wire.Kind(cmp.Or(a.Kind, kind))
	return nil
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
