package live

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wire"
)

// source is where an array of the message comes from.
type source struct {
	core.Region
	constant  bool
	revision  int
	realFirst bool // quaternions whose w must go last
}

func (s *source) bytes() int { return s.Len() * s.Element().Size }

func sourceOf(memory cudamem.Memory) source {
	switch c := memory.(type) {
	case Constant:
		return source{Region: core.RegionOf(c.Memory), constant: true, revision: c.Revision}
	case *Constant:
		if c != nil {
			return source{Region: core.RegionOf(c.Memory), constant: true, revision: c.Revision}
		}
		return source{}
	}
	return source{Region: core.RegionOf(memory)}
}

// draft is a frame that has been checked, and has no slot yet.
type draft struct {
	wire.Message
	sources [wire.MaxArrays]source
	bytes   int                    // of the frame's slot
	styles  [wire.MaxArrays]string // that are known to be JSON
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", cudamem.ErrInvalid, fmt.Errorf(format, args...))
}

func (d *draft) describe(f *Frame) error {
	if len(f.Arrays) < 1 || len(f.Arrays) > wire.MaxArrays {
		return invalid("a frame has 1 to %d arrays, not %d", wire.MaxArrays, len(f.Arrays))
	}
	d.Step, d.Time, d.Count, d.NumberCount, d.bytes = int64(f.Step), f.Time, 0, 0, wire.Alignment
	for i := range f.Arrays {
		a, first := &f.Arrays[i], d.Count
		if err := wire.CheckName(a.Name); err != nil {
			return err
		}
		if err := d.addLayer(a); err != nil {
			return fmt.Errorf("array %s: %w", a.Name, err)
		}
		if slices.ContainsFunc(d.All[:first], func(b wire.Array) bool { return b.Name == d.All[first].Name }) {
			return fmt.Errorf("array %s: %w", a.Name, invalid("another has that name"))
		}
	}
	return cmp.Or(d.refuseFacesAsPoints(f), d.addNumbers(f.Numbers), d.measureBlock())
}

func (d *draft) addLayer(a *Array) error {
	if a.Kind < ByType || a.Kind > Streamlines {
		return invalid("unknown Kind %d", a.Kind)
	}
	first := d.Count
	if err := d.add(a.Name, wire.Kind(a.Kind), a.Data); err != nil {
		return err
	}
	for i, part := range [...]cudamem.Memory{a.Values, a.Colors, a.Radii, a.Faces, a.Directions, a.Quaternions, a.Scales, a.Vertices, a.Seeds} {
		if kind := wire.Values + wire.Kind(i); part != nil {
			if err := d.add(a.Name, kind, part); err != nil {
				return fmt.Errorf("%s: %w", kind, err)
			}
		}
	}
	out := &d.All[first]
	if err := cmp.Or(a.place(out), a.label(out, &d.styles[first])); err != nil {
		return err
	}
	if err := wire.Layer(d.All[first:d.Count]).Check(); err != nil {
		return invalid("%w", err)
	}
	return nil
}

func (d *draft) add(name string, kind wire.Kind, memory cudamem.Memory) error {
	if d.Count == wire.MaxArrays {
		return invalid("a frame has at most %d arrays, counting their parts", wire.MaxArrays)
	}
	out, s := &d.All[d.Count], &d.sources[d.Count]
	*out, *s = wire.Array{Kind: kind, Offset: wire.Alignment, Spacing: [3]float64{1, 1, 1}}, sourceOf(memory)
	copy(out.Name[:], name)
	if err := s.describe(out); err != nil {
		return err
	}
	if d.Count++; !s.constant {
		out.Offset = d.bytes
		d.bytes += roundUp(s.bytes(), wire.Alignment)
	}
	return nil
}

// describe fills in the type, the shape and the strides of a copy with no gaps.
func (s *source) describe(out *wire.Array) error {
	e := s.Element()
	if err := s.Err(); err != nil {
		return err
	} else if e.Channels == 0 {
		return fmt.Errorf("%w: %s mixes types; cudamem.Field picks a part of it", cudamem.ErrElement, e.Name)
	}
	size, item, guessed := s.Size(), e.Scalar.Size(), out.Kind == wire.ByShape
	switch {
	case !guessed:
	case size[2] > 0:
		out.Kind = wire.Volume
	case size[1] > 0 && e.Channels == 2:
		return invalid("a plane of pairs needs a Kind: Arrows, Streamlines, Channels or Points")
	case size[1] > 0:
		out.Kind = wire.Image
	default:
		out.Kind = wire.Points
	}
	add := func(length, stride int) {
		out.Shape[out.Rank], out.Strides[out.Rank] = length, stride
		out.Rank++
	}
	out.Type = wire.Type(e.Scalar)
	s.realFirst = out.Kind == wire.Quaternions && (e == core.ElementFor[mgl32.Quat]() || e == core.ElementFor[mgl64.Quat]())
	if out.Kind == wire.Faces && e.Channels == 1 && size[1] == 0 && size[0]%3 == 0 {
		add(size[0]/3, 3*item)
		add(3, item)
		return nil
	}
	channelsFirst := out.Kind == wire.Channels || e.Channels > 1 && size[2] > 0 && out.Kind <= wire.Image
	if channelsFirst {
		add(e.Channels, item)
	}
	if size[2] > 0 {
		add(size[2], size[1]*size[0]*e.Size)
	}
	if size[1] > 0 {
		add(size[1], size[0]*e.Size)
	}
	add(size[0], e.Size)
	if e.Channels > 1 && !channelsFirst {
		add(e.Channels, item)
	}
	if out.Rank == 1 && !out.Kind.IsPart() {
		return fmt.Errorf("%w: numbers along one axis cannot be shown; Reshape them", cudamem.ErrSize)
	}
	// Along one axis, a box of numbers could pass for a plane of vectors.
	if isField := out.Kind == wire.Arrows || out.Kind == wire.Streamlines; isField && e.Channels == 1 || out.Kind == wire.Labels && e.Channels > 1 {
		return fmt.Errorf("%w: %s cannot be shown as %s", cudamem.ErrElement, e.Name, out.Kind)
	}
	return nil
}

func (a *Array) place(out *wire.Array) error {
	for axis, step := range a.Spacing {
		if out.Spacing[axis] = cmp.Or(step, 1); !wire.ValidSpacing(out.Spacing[axis]) {
			return invalid("the spacing must be positive and finite, not %v", step)
		}
	}
	_, isGrid := out.Grid()
	switch m := a.Affine; {
	case m != mgl64.Mat4{} && (a.Origin != [3]float64{} || a.Spacing != [3]float64{} || m.Row(3) != mgl64.Vec4{3: 1}):
		return invalid("an affine ends in the row 0, 0, 0, 1, and goes with neither origin nor spacing")
	case m != mgl64.Mat4{}:
		if out.Affine = [3][4]float64{m.Row(0), m.Row(1), m.Row(2)}; out.Affine == [3][4]float64{} {
			return invalid("the affine must be invertible")
		}
	case a.Origin != [3]float64{}:
		for axis := range out.Affine {
			if out.Affine[axis][axis], out.Affine[axis][3] = 1, a.Origin[axis]; isGrid {
				out.Affine[axis][axis] = out.Spacing[axis]
			}
		}
	}
	return nil
}

func (a *Array) label(out *wire.Array, checkedStyle *string) error {
	out.Title, out.Units, out.Style, out.Channels, out.Flow = a.Title, a.Units, a.Style, a.Channels, wire.Flow(a.Flow)
	if !wire.IsText(a.Title) || !wire.IsText(a.Units) || !wire.IsText(a.Channels) {
		return invalid("the title, the units and the channels' names must be UTF-8 with no NUL")
	}
	if a.Channels != "" && (a.Kind != Channels || strings.Count(a.Channels, "\n")+1 != out.Shape[0]) {
		return invalid("the channels' names must be one for each channel")
	}
	if a.Style != "" && a.Style != *checkedStyle {
		var properties map[string]any
		if err := json.Unmarshal([]byte(a.Style), &properties); err != nil || properties == nil {
			return invalid("the style must be a JSON object: %w", cmp.Or(err, errors.New("it is null")))
		}
		*checkedStyle = a.Style
	}
	return nil
}

// refuseFacesAsPoints catches a mesh that is given as two arrays with no kind.
func (d *draft) refuseFacesAsPoints(f *Frame) error {
	var faces *wire.Array
	next, vertices := 0, false
	for _, layer := range d.Layers() {
		a, guessed := &layer[0], f.Arrays[next].Kind == ByType
		if next++; a.Kind != wire.Points || a.Rank != 2 || a.Shape[1] < 3 {
			continue
		}
		if vertices = vertices || !a.Type.IsInteger(); guessed && a.Type.IsInteger() {
			faces = a
		}
	}
	if faces != nil && vertices {
		return invalid("%s could be faces or points: make it the Faces of a Mesh, or give it the Kind Points", wire.Text(faces.Name[:]))
	}
	return nil
}

func (d *draft) addNumbers(numbers []Number) error {
	if len(numbers) > wire.MaxNumbers {
		return invalid("a frame has at most %d numbers, not %d", wire.MaxNumbers, len(numbers))
	}
	for _, n := range numbers {
		name, err := wire.NewLabel(n.Name)
		if err != nil {
			return fmt.Errorf("numbers: %w", err)
		} else if slices.ContainsFunc(d.Numbers(), func(other wire.Number) bool { return other.Name == name }) {
			return invalid("two numbers are named %q", name)
		}
		d.AddNumber(wire.Number{Name: name, Value: n.Value})
	}
	return nil
}

// measureBlock takes the size of a piece's block from its grids.
func (d *draft) measureBlock() error {
	if !d.Piece.HasBlock() {
		return nil
	}
	var first *wire.Array
	for _, layer := range d.Layers() {
		size, isGrid := layer[0].Grid()
		for axis := range size {
			size[axis] -= 2 * d.Piece.Ghost[axis]
		}
		switch {
		case isGrid && first == nil:
			first, d.Piece.Size = &layer[0], size
		case isGrid && size != d.Piece.Size:
			return invalid("the grids of a block must have the same cells, unlike %s and %s", wire.Text(first.Name[:]), wire.Text(layer[0].Name[:]))
		}
	}
	if first == nil {
		return invalid("a block with an offset needs a grid; number the pieces of anything else")
	} else if err := d.Piece.Check(); err != nil {
		return invalid("%w", err)
	}
	return nil
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
