package wire

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/internal/driver"
)

// Kind is what a layer's main array is shown as, or what a part is to its layer.
type Kind uint16

const (
	ByShape Kind = iota
	Volume
	Points
	Image
	Labels
	Channels
	Mesh
	Glyphs
	Lines
	Arrows
	Streamlines
)

// Parts follow their layer's main array, under its name.
const (
	Values Kind = 32 + iota
	Colors
	Radii
	Faces
	Directions
	Quaternions
	Scales
	Vertices // of the shape that glyphs copy
	Seeds
)

var kindNames = map[Kind]string{
	Volume: "volume", Points: "points", Image: "image", Labels: "labels", Channels: "channels", Mesh: "mesh",
	Glyphs: "glyphs", Lines: "lines", Arrows: "arrows", Streamlines: "streamlines",
	Values: "values", Colors: "colors", Radii: "radii", Faces: "faces", Directions: "directions",
	Quaternions: "quaternions", Scales: "scales", Vertices: "vertices", Seeds: "seeds",
}

// String is empty for ByShape, and for a kind that is unknown.
func (k Kind) String() string { return kindNames[k] }

// IsPart is false for a layer's main array.
func (k Kind) IsPart() bool { return k >= Values }

var partsOf = [...][]Kind{
	Points:      {Values, Colors, Radii},
	Mesh:        {Values, Colors, Faces},
	Glyphs:      {Values, Colors, Directions, Quaternions, Scales, Vertices, Faces},
	Lines:       {Values, Colors},
	Arrows:      {Seeds},
	Streamlines: {Seeds},
}

// Layer is a main array and then its parts.
type Layer []Array

// Layers yields each layer, with the number of its main array.
func (m *Message) Layers() iter.Seq2[int, Layer] {
	return func(yield func(int, Layer) bool) {
		for from, to := 0, 1; to <= int(m.Count); to++ {
			if to < int(m.Count) && m.All[to].Kind.IsPart() {
				continue
			}
			if !yield(from, m.All[from:to]) {
				return
			}
			from = to
		}
	}
}

// Part is nil if the layer has none of that kind.
func (l Layer) Part(kind Kind) *Array {
	for i := 1; i < len(l); i++ {
		if l[i].Kind == kind {
			return &l[i]
		}
	}
	return nil
}

// Check says why a layer's shapes or placement cannot be shown. The shapes of a
// volume, an image and of points with no parts are for the viewer to judge.
func (l Layer) Check() error {
	main := &l[0]
	if err := l.checkMain(); err != nil {
		return err
	}
	for i := 1; i < len(l); i++ {
		part := &l[i]
		if !slices.Contains(partsOf[main.Kind], part.Kind) || l.Part(part.Kind) != part {
			return fmt.Errorf("its %s are given twice, or do not suit %s", part.Kind, main.Kind)
		}
		if err := part.checkPart(main.Shape[:main.Rank-1]); err != nil {
			return err
		}
	}
	switch f := main.Flow; {
	case l.Part(Values) != nil && l.Part(Colors) != nil:
		return errors.New("it takes values or colors, not both")
	case l.Part(Directions) != nil && l.Part(Quaternions) != nil:
		return errors.New("it takes directions or quaternions, not both")
	case main.Kind == Glyphs && l.Part(Faces) != nil && l.Part(Vertices) == nil:
		return errors.New("its faces need vertices")
	case !(f.SeedSpacing >= 0 && f.Scale >= 0 && f.SeedSpacing+f.Scale+math.Abs(f.Step) <= math.MaxFloat32) || f.Steps < 0 || f.Steps > math.MaxInt32:
		return errors.New("its seed spacing, scale and steps must not be negative, and they and its step must be finite")
	}
	if m, placed := main.Placement(); placed && (m.Det() == 0 || slices.ContainsFunc(m[:], func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) })) {
		return errors.New("its origin and affine must be finite, and the affine invertible")
	}
	return nil
}

func (l Layer) checkMain() error {
	a := &l[0]
	rank, last, ok, wanted := a.Rank, a.Shape[a.Rank-1], true, ""
	switch a.Kind {
	case Labels:
		ok, wanted = rank <= 3, "(z, y, x) or (y, x)"
	case Channels:
		ok, wanted = rank >= 3 && a.Shape[0] > 0, "(channels, z, y, x) or (channels, y, x)"
	case Arrows, Streamlines:
		ok, wanted = rank >= 3 && (last == 2 || last == 3), "(z, y, x) or (y, x), and then 2 or 3 components"
	case Lines:
		ok, wanted = rank <= 3 && last >= 2 && last <= 4, "(n, 3) or (strips, n, 3)"
	case Mesh, Glyphs, Points:
		ok, wanted = last >= 2 && last <= 4 || a.Kind == Points && len(l) == 1, "(n, 3)"
	}
	if !ok {
		return fmt.Errorf("the shape of %s is %s, not %s", a.Kind, wanted, a.ShapeText())
	}
	return nil
}

// checkPart takes the shape of the layer's positions, without their last axis.
func (a *Array) checkPart(each []int) error {
	shape, last := a.Lengths(), a.Shape[a.Rank-1]
	single, several := slices.Equal(shape, each), slices.Equal(shape[:a.Rank-1], each)
	var ok bool
	var wanted string
	switch a.Kind {
	case Values, Radii:
		ok, wanted = single, "one number for each position"
	case Colors:
		ok, wanted = several && (last == 3 || last == 4), "3 or 4 numbers for each position"
	case Directions:
		ok, wanted = several && (last == 2 || last == 3), "2 or 3 numbers for each position"
	case Quaternions:
		ok, wanted = several && last == 4, "4 numbers for each position"
	case Scales:
		ok, wanted = single || several && last == 3, "1 or 3 numbers for each position"
	case Faces:
		ok, wanted = a.Rank == 2 && last == 3 && a.Type.IsInteger(), "integers of shape (n, 3)"
	default:
		ok, wanted = a.Rank == 2 && last >= 2 && last <= 4, "of shape (n, 3)"
	}
	if !ok {
		return fmt.Errorf("its %s must be %s, not %s %s", a.Kind, wanted, a.Type, a.ShapeText())
	}
	return nil
}

// Placement is the affine as a matrix, if the array has one.
func (a *Array) Placement() (m mgl64.Mat4, placed bool) {
	return mgl64.Mat4FromRows(a.Affine[0], a.Affine[1], a.Affine[2], mgl64.Vec4{3: 1}), a.Affine != [3][4]float64{}
}

// Grid is the cells along x, y and z of a layer that has cells. Its kind must be given.
func (a *Array) Grid() (cells [3]int, isGrid bool) {
	shape := a.Lengths()
	switch last := len(shape) - 1; {
	case a.Kind == Channels, a.Kind == Volume && last == 3 && shape[0] == 3,
		a.Kind == Image && last == 2 && shape[last] != 3 && shape[last] != 4:
		shape = shape[1:]
	case a.Kind == Arrows, a.Kind == Streamlines, a.Kind == Volume && last == 3, a.Kind == Image && last >= 2:
		shape = shape[:last]
	case a.Kind != Volume && a.Kind != Image && a.Kind != Labels:
		return cells, false
	}
	cells = [3]int{1, 1, 1}
	for axis := range min(len(shape), len(cells)) {
		cells[axis] = shape[len(shape)-1-axis]
	}
	return cells, true
}

// ShapeText is the shape as NumPy writes it.
func (a *Array) ShapeText() string {
	return strings.NewReplacer("[", "(", " ", ", ", "]", ")").Replace(fmt.Sprint(slices.Clone(a.Lengths())))
}

// IsInteger is false for floats.
func (t Type) IsInteger() bool { return t != BFloat16 && !driver.Scalar(t).IsFloat() }
