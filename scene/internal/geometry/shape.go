package geometry

import (
	"errors"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
)

// Shape is the mesh that glyphs are copies of.
type Shape struct {
	corners   Buffer
	triangles Triangles
	holds     *Figure
}

// Open needs Close even if it fails.
func (s *Shape) Open(m *canvas.Mapper, stage *source.Stage) error {
	return errors.Join(s.corners.Open(m, stage), s.triangles.Open(m.Context))
}

// Close needs the scene unmapped.
func (s *Shape) Close() error { return errors.Join(s.corners.Close(), s.triangles.Close()) }

// Resources appends what the layer must list.
func (s *Shape) Resources(all []interop.Resource) []interop.Resource {
	return s.triangles.Resources(append(all, s.corners.Resource()))
}

// Empty reports whether it has no triangles.
func (s *Shape) Empty() bool { return s.triangles.Count == 0 }

// Update is [Triangles.Update], and waits for the stream to measure them.
func (s *Shape) Update(stream *cudamem.Stream, parts Parts, indices core.Region, corners int) error {
	s.corners.Refit()
	return s.triangles.Update(stream, &s.corners, parts, indices, corners)
}

// Reach is at least how far its furthest corner is from 0.
func (s *Shape) Reach() (reach float64) {
	for i := range 8 {
		reach = max(reach, space.Corner(s.corners.low, s.corners.high, i).Vec3().Len())
	}
	return reach
}

// Hold updates it with a figure, unless it has that one.
func (s *Shape) Hold(stream *cudamem.Stream, f *Figure) (err error) {
	if s.holds != f {
		s.holds = nil
		err = s.Update(stream, Parts{0: core.Region(cudamem.Host(f.corners))}, core.Region(cudamem.Host(f.indices)), len(f.indices))
	}
	if err == nil {
		s.holds = f
	}
	return err
}

// Figure is a built-in shape. They have few triangles, since data-centre cards draw those slowly.
type Figure struct {
	corners []mgl32.Vec3
	indices []uint16
}

var (
	// Arrow runs from the origin to 1 along x.
	Arrow = arrow()
	// Cube has sides of 1 around the origin.
	Cube = cube()
)

// addFace adds a flat, convex polygon with sharp edges.
func (f *Figure) addFace(corners ...mgl32.Vec3) {
	first := uint16(len(f.corners))
	f.corners = append(f.corners, corners...)
	for i := first + 2; int(i) < len(f.corners); i++ {
		f.indices = append(f.indices, first, i-1, i)
	}
}

func cube() *Figure {
	f := new(Figure)
	for face := range 6 {
		var corners [4]mgl32.Vec3
		for i, at := range [4]mgl32.Vec2{{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}} {
			corners[i][face%3], corners[i][(face+1)%3], corners[i][(face+2)%3] = float32(face/3)-0.5, at[0], at[1]
		}
		f.addFace(corners[:]...)
	}
	return f
}

func arrow() *Figure {
	const sides, neck, shaft, head = 8, 0.65, 0.045, 0.13
	ring := func(x, radius float64) (corners []mgl32.Vec3) {
		for i := range sides {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / sides)
			corners = append(corners, mgl32.Vec3{float32(x), float32(radius * cos), float32(radius * sin)})
		}
		return corners
	}
	// Each side of the head has a tip of its own, and so a normal there.
	f := &Figure{corners: slices.Concat(ring(0, shaft), ring(neck, shaft), ring(neck, head), ring(1, 0))}
	for i := range uint16(sides) {
		next := (i + 1) % sides
		f.indices = append(f.indices, i, next, sides+i, sides+i, next, sides+next, 2*sides+i, 2*sides+next, 3*sides+i)
	}
	f.addFace(ring(0, shaft)...)
	f.addFace(ring(neck, head)...)
	return f
}
