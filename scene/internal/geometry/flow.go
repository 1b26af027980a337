package geometry

import (
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/far"
	"github.com/go-cugl/cugl/kernels/builtin/flow"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// Flow is a strip of vertices for each seed in a vector field.
type Flow struct {
	Field  core.Region
	Voxels space.Placement // takes the field's indices to where seeds, vectors and lengths are measured
	Seeds  core.Region     // or zero for a grid
	Grid   [3]int
	Arrows bool // or else streamlines

	Spacing, Scale float64
	Count, Strip   int
}

// IsVector reports whether an element has 2, 3 or 4 float32 or float64.
func IsVector(e *core.Element) bool {
	return IsPosition(e) || floatElements[e.Scalar] != nil && e.Channels == 2
}

func triplesOf(r core.Region) flow.Triples {
	return flow.Triples{
		Stride: r.Strides(), Size: space.Int3(source.Extent(r)),
		Doubles: int16(space.Flag(r.Element().Scalar == driver.Float64)), Pairs: int16(space.Flag(r.Element().Channels == 2)),
	}
}

// box is around the field's voxels.
func (f *Flow) box() (low, high mgl64.Vec3) {
	size := source.Extent(f.Field)
	return space.BoxAround(f.Voxels.ToWorld, mgl64.Vec3{-0.5, -0.5, -0.5}, mgl64.Vec3{float64(size[0]) - 0.5, float64(size[1]) - 0.5, float64(size[2]) - 0.5})
}

// trace lacks only the memory's layout.
func (f *Flow) trace() flow.Trace {
	t := flow.Trace{Spacing: float32(f.Spacing), Scale: float32(f.Scale), Count: int32(f.Count), Vertices: int32(f.Strip)}
	low, high := f.box()
	for axis, centre := range low.Add(high).Mul(0.5) {
		side := f.Voxels.ToWorld.Col(axis).Len()
		if t.Gaps[axis] = float32(min(f.Spacing/side, math.MaxFloat32)); far.Is(centre, high[axis]-low[axis]) {
			t.Origin[axis] = centre
		}
	}
	t.ToVoxels.Rows, t.ToVoxels.Shift = space.Rows(f.Voxels.FromWorld.Mul4(mgl64.Translate3D(t.Origin[0], t.Origin[1], t.Origin[2])))
	t.FromVoxels.Rows, t.FromVoxels.Shift = space.Rows(mgl64.Translate3D(-t.Origin[0], -t.Origin[1], -t.Origin[2]).Mul4(f.Voxels.ToWorld))
	return t
}

// Trace replaces the vertices with the strips, whose values are speeds.
func (b *Buffer) Trace(stream *cudamem.Stream, f *Flow) error {
	count := f.Count * f.Strip
	if b.Count = 0; count == 0 || f.Field.Len() == 0 {
		return nil
	}
	if err := b.Grow(count); err != nil {
		return err
	}
	if err := b.mapper.Hold(stream); err != nil {
		return err
	}
	vectors, seeds, err := b.stage.Box(stream, f.Field, f.Seeds)
	if err != nil {
		return err
	}
	t := f.trace()
	t.Field = triplesOf(vectors)
	if seeds.Element() == nil {
		seeds, t.Seeds.Size = vectors, space.Int3(f.Grid) // the first is not read
	} else {
		t.Seeds = triplesOf(seeds)
	}
	launch := flow.Streamlines
	if f.Arrows {
		launch = flow.Arrows
	}
	// Each thread is a long chain of dependent loads, so small blocks spread them best.
	if err := launch((*core.Stream)(stream), core.Over(f.Count).Block(32), b.Vertices(), vectors, seeds, t); err != nil {
		return err
	}
	b.dropStale()
	b.Count, b.measured = count, true
	b.low, b.high = f.box()
	written := b.Vertices().Slice(0, count)
	parts := Parts{0: written, 4: written.Field(floatElements[driver.Float32], 12)}
	columns := parts.Columns()
	err = b.Adopt(stream, &columns)
	b.origin = t.Origin
	return err
}
