package raycast

import (
	"image"
	"math"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/labels"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// MaxCorners is a square's four, and one for each face of the box that cuts it.
const MaxCorners = 10

// Section is where a plane crosses a box, in texture coordinates.
type Section struct {
	low, high mgl64.Vec3
	centre    mgl64.Vec3
	edges     [2]mgl64.Vec3 // from the centre to the corners of a square that covers the box
}

// NewSection takes a plane whose normal has length 1.
func NewSection(plane mgl64.Vec4, low, high mgl64.Vec3) Section {
	normal, centre := plane.Vec3(), low.Add(high).Mul(0.5)
	across := mgl64.Vec3{1, 0, 0}
	if math.Abs(normal.X()) > 0.5 {
		across = mgl64.Vec3{0, 1, 0}
	}
	u := normal.Cross(across).Normalize().Mul(high.Sub(low).Len())
	return Section{low, high, centre.Sub(normal.Mul(plane.Dot(centre.Vec4(1)))), [2]mgl64.Vec3{u, normal.Cross(u)}}
}

// Outline finds the polygon, and counts its corners.
func (s *Section) Outline(polygon *[MaxCorners]mgl32.Vec3) int {
	var kept, next [MaxCorners]mgl64.Vec3
	corners := append(kept[:0], s.centre.Add(s.edges[0]), s.centre.Add(s.edges[1]), s.centre.Sub(s.edges[0]), s.centre.Sub(s.edges[1]))
	for face := range 6 {
		height := func(p mgl64.Vec3) float64 {
			if face < 3 {
				return p[face] - s.low[face]
			}
			return s.high[face-3] - p[face-3]
		}
		inside := next[:0]
		for i, a := range corners {
			b := corners[(i+1)%len(corners)]
			ha, hb := height(a), height(b)
			if ha >= 0 {
				inside = append(inside, a)
			}
			if ha*hb < 0 {
				inside = append(inside, a.Add(b.Sub(a).Mul(ha/(ha-hb))))
			}
		}
		corners = kept[:copy(kept[:], inside)]
	}
	for i, p := range corners {
		polygon[i] = space.Narrow3(p)
	}
	return len(corners)
}

// Covering is how a slice joins those of earlier fields in its plane.
type Covering int32

// Each is described in section.cuh.
const (
	Alone Covering = kernel.CoverAlone
	First Covering = kernel.CoverFirst
	Over  Covering = kernel.CoverOver
	Added Covering = kernel.CoverAdd
)

// Coat is how one field's slice is painted.
type Coat struct {
	Paint
	ToWorld  mgl64.Mat4 // of the section's coordinates
	Covering Covering
	Opacity  float32 // over earlier slices
	Outline  int     // the width in pixels of a label's outline, or 0 to fill it
}

// Painting is all that a slice's colours depend on.
type Painting struct {
	section          kernel.Section
	coat             Coat
	lookup           kernel.Lookup
	revision, styles int
}

// Painting is for some pixels of a window. ok is false if the plane is seen edge on.
func (s *Section) Painting(coat *Coat, toWindow mgl64.Mat4, area image.Rectangle) (_ Painting, ok bool) {
	p := kernel.Section{Covering: int32(coat.Covering), Opacity: coat.Opacity}
	toPixel := mgl64.Translate3D(float64(-area.Min.X), float64(-area.Min.Y), 0).Mul4(toWindow)
	fromPlane := mgl64.Ident4()
	for i, v := range [...]mgl64.Vec4{s.edges[0].Vec4(0), s.edges[1].Vec4(0), s.centre.Vec4(1)} {
		pixel := toPixel.Mul4x1(v)
		fromPlane.SetCol(i, mgl64.Vec4{pixel.X(), pixel.Y(), pixel.W()})
	}
	toPlane, ok := space.Invert(fromPlane)
	size := toPlane.Row(2).Len()
	for i := range p.ToPlane {
		p.ToPlane[i] = space.Narrow3(toPlane.Row(i).Vec3().Mul(1 / size))
	}
	// A point exactly on the box would read the voxel beyond it.
	inset := mgl64.Vec3{1, 1, 1}.Mul(1.0 / 512)
	p.Extent, p.BoxMin, p.BoxMax = [2]int32{int32(area.Dx()), int32(area.Dy())}, space.Narrow3(s.low.Add(inset)), space.Narrow3(s.high.Sub(inset))
	p.Centre, p.Edges = space.Narrow3(s.centre), [2]mgl32.Vec3{space.Narrow3(s.edges[0]), space.Narrow3(s.edges[1])}
	return Painting{p, *coat, coat.lookup(coat.ToWorld), coat.field.Turn(), coat.styles}, ok
}

// Paint queues a colour for each pixel.
func (p *Painting) Paint(frame *space.Frame, picture core.Region) error {
	stream := frame.Stream
	c, f, grid := &p.coat, p.coat.field, core.Over(int(p.section.Extent[0]), int(p.section.Extent[1]))
	if f.IsParted() {
		return c.parts.paint(frame, p, picture)
	} else if f.Labels {
		return labels.PaintLabels((*core.Stream)(stream), grid, picture, p.section, c.coding(), f.Sampler(false), c.paints.table, int32(c.Outline))
	}
	return kernel.PaintSlice((*core.Stream)(stream), grid, picture, p.section, p.lookup, f.Sampler(!c.Nearest), f.Sampler(false), c.paints.table)
}
