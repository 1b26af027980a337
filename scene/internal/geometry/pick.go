package geometry

import (
	"cmp"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/vertices"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Pick is the vertex nearest to where a line of sight meets a layer.
type Pick struct {
	Found    bool
	Distance float64
	Vertex   int
	Value    float64 // NaN if it has none
}

// Each of these needs the scene mapped, and waits for the stream.

// PickDots takes columns that the buffer has adopted.
func (b *Buffer) PickDots(s *space.Sight, toWorld mgl64.Mat4, c *Columns) (Pick, error) {
	// The dots are drawn on a grid of their own.
	centre := func(pixel int) float64 { return float64(pixel/s.Grain*s.Grain) + float64(s.Grain-1)/2 }
	sight, unit := b.sight(s, toWorld, centre(s.Pixel.X), centre(s.Pixel.Y))
	sight.Shape, sight.Radius = vertices.ShapeDots, float32(s.Grain)/2
	if c.spread != nil {
		met, first, err := c.spread.meet(s.Stream, c, sight)
		return b.met(met, first, unit), err
	}
	var best Pick
	const most = 1 << 32 // that a key can number
	for first := 0; first < c.Count(); first += most {
		part := *c
		part.radii = core.Region{}
		for i := 0; i < len(part.regions) && c.Count() > most; i++ {
			part.regions[i] = part.regions[i].Slice(first, min(first+most, c.Count()))
		}
		p, err := b.pick(s.Stream, &part, core.Region{}, part.Count(), sight, unit)
		if err != nil {
			return Pick{}, err
		}
		if p.Vertex += first; p.Found && (!best.Found || p.Distance < best.Distance) {
			best = p
		}
	}
	return best, nil
}

// PickSpheres takes columns that the buffer has adopted, and a radius in the world, which their own radii scale.
func (b *Buffer) PickSpheres(s *space.Sight, toWorld mgl64.Mat4, c *Columns, radius float64) (Pick, error) {
	sight, unit := b.roundSight(s, toWorld, radius)
	sight.Shape = vertices.ShapeSpheres
	return b.pick(s.Stream, c, core.Region{}, c.Count(), sight, unit)
}

// roundSight measures across the line and along it in one unit, for shapes that are round in eye space.
func (b *Buffer) roundSight(s *space.Sight, toWorld mgl64.Mat4, radius float64) (_ vertices.Sight, unit float64) {
	forward := s.View.Mul4x1(s.Direction.Vec4(0)).Vec3()
	stretch, toEye := forward.Len(), s.View.Mul4(b.Placed(toWorld))
	forward = forward.Normalize()
	right := mgl64.Vec3{-forward.Z(), 0, forward.X()}.Normalize()
	origin, unit := s.View.Mul4x1(s.Origin.Vec4(1)).Vec3(), b.unit(s, toWorld)
	row := func(eye mgl64.Vec4) mgl32.Vec4 {
		return narrow4(toEye.Transpose().Mul4x1(eye).Mul(1 / (unit * stretch)))
	}
	along := func(axis mgl64.Vec3) mgl32.Vec4 { return row(axis.Vec4(-axis.Dot(origin))) }
	return vertices.Sight{
		X: along(right), Y: along(right.Cross(forward)), Distance: along(forward), Limit: limit(s, unit),
		W:      row(s.Projection.Row(3).Mul(leastRadius * s.PixelSize() * float64(s.Grain))),
		Radius: float32(radius * s.Scale() / (unit * stretch)),
	}, unit
}

// PickLines takes the vertices in each strip, and the width in pixels.
func (b *Buffer) PickLines(s *space.Sight, toWorld mgl64.Mat4, strip int, arrows bool, width float32) (Pick, error) {
	sight, unit := b.sight(s, toWorld, float64(s.Pixel.X), float64(s.Pixel.Y))
	sight.Shape, sight.Strip, sight.Arrows, sight.Radius = vertices.ShapeSegments, int32(strip), int32(space.Flag(arrows)), width/2
	c := b.Columns()
	return b.pick(s.Stream, &c, core.Region{}, b.Count/strip*(strip-1), sight, unit)
}

// PickTriangles finds a corner of the nearest.
func (b *Buffer) PickTriangles(s *space.Sight, toWorld mgl64.Mat4, t *Triangles) (Pick, error) {
	sight, unit := b.sight(s, toWorld, float64(s.Pixel.X), float64(s.Pixel.Y))
	sight.Shape = vertices.ShapeTriangles
	c := b.Columns()
	return b.pick(s.Stream, &c, core.Region(t.indices.View(b.mapper.Mapping)), t.Count, sight, unit)
}

func narrow4(v mgl64.Vec4) mgl32.Vec4 { return space.Narrow3(v.Vec3()).Vec4(float32(v.W())) }

// unit is a length in the world in which float32 holds the squares of the layer's distances.
func (b *Buffer) unit(s *space.Sight, toWorld mgl64.Mat4) float64 {
	reach := func(p mgl64.Vec3) float64 { return toWorld.Mul4x1(p.Vec4(1)).Vec3().Sub(s.Origin).Len() }
	return cmp.Or(max(reach(b.low), reach(b.high)), 1)
}

// rounding is the share of a distance by which a layer wins over a surface in its own plane.
const rounding = 1e-6

func limit(s *space.Sight, unit float64) float32 {
	return float32(min(s.Limit/unit+rounding, math.MaxFloat32))
}

// sight counts pixels from x and y, and distances in a unit.
func (b *Buffer) sight(s *space.Sight, toWorld mgl64.Mat4, x, y float64) (_ vertices.Sight, unit float64) {
	placed, unit := b.Placed(toWorld), b.unit(s, toWorld)
	toPixel := mgl64.Translate3D(-x, -y, 0).Mul4(s.ToWindow).Mul4(s.View)
	toPixel = toPixel.Mul4(placed).Mul(1 / toPixel.Mul4x1(s.At(unit).Vec4(1)).W())
	distance := placed.Transpose().Mul4x1(s.Direction.Vec4(-s.Direction.Dot(s.Origin))).Mul(1 / unit)
	return vertices.Sight{
		X: narrow4(toPixel.Row(0)), Y: narrow4(toPixel.Row(1)), W: narrow4(toPixel.Row(3)), Distance: narrow4(distance), Limit: limit(s, unit),
	}, unit
}

func (b *Buffer) pick(stream *cudamem.Stream, c *Columns, indices core.Region, count int, sight vertices.Sight, unit float64) (Pick, error) {
	if count == 0 {
		return Pick{}, nil
	}
	met, err := b.meet(stream, c, indices, count, sight)
	return b.met(met, 0, unit), err
}

// met counts vertices from first.
func (b *Buffer) met(m vertices.Meeting, first int, unit float64) Pick {
	if m.Key == vertices.Empty {
		return Pick{}
	}
	p := b.found(m.Key, m.Vertex, m.Payload, unit)
	p.Vertex += first
	return p
}

func (b *Buffer) meet(stream *cudamem.Stream, c *Columns, indices core.Region, count int, sight vertices.Sight) (vertices.Meeting, error) {
	s, r := (*core.Stream)(stream), &c.regions
	result, err := source.Results[vertices.Meeting](b.stage, stream, 1, 0xff)
	if err == nil {
		err = vertices.FindNearest(s, b.striding(count), r[0], r[1], r[2], r[3], c.layout(), c.radii, indices, count, sight, result)
	}
	if err == nil {
		err = vertices.DescribeNearest(s, core.Over(1), r[0], r[1], r[2], r[3], c.layout(), c.radii, indices, sight, result)
	}
	met, unread := source.Fetch[vertices.Meeting](b.stage, stream, 1)
	return met[0], cmp.Or(err, unread)
}

// found takes a key whose upper half is the bits of a distance.
func (b *Buffer) found(key uint64, vertex, payload uint32, unit float64) Pick {
	p := Pick{true, (float64(math.Float32frombits(uint32(key>>32))) - rounding) * unit, int(vertex), math.NaN()}
	if b.HasValues() {
		p.Value = b.Palette.Basis.Value(float64(math.Float32frombits(payload)))
	}
	return p
}
