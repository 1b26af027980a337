package scene

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// Seeds is where arrows stand or streamlines start, in the units of the field's [Grid].
type Seeds struct {
	// Points has 3 or 4 float32 or float64 in an element, or 2 for a place in the
	// plane of the first voxels. If nil, the seeds are evenly spaced and centred in the field.
	Points cudamem.Memory
	// Spacing is how far apart those are. It defaults to 1/12 of the field's longest side.
	Spacing float32
}

// Arrows describes an arrow for each seed, which is its middle.
type Arrows struct {
	Seeds Seeds
	// Scale is an arrow's length for each unit of speed. If zero,
	// every arrow is 0.8 of the seeds' Spacing long.
	Scale float32
	// Grid places the voxels. Vectors, seeds and lengths are then in its units, along x, y and z.
	Grid Grid
}

// Streamlines describes a curve from each seed that follows the field, by
// fourth-order Runge-Kutta steps. It ends early at the field's boundary, beside
// NaN, and where the flow stops.
type Streamlines struct {
	Seeds Seeds
	Step  float32 // a length, by default half of a voxel's shortest side; negative goes upstream
	Steps int     // default 128
	Grid  Grid    // as for [Arrows]
}

// UpdateArrows replaces the lines with arrows along a vector field, coloured by
// speed. It reads the field in stream order, as [Lines.Update] does vertices.
//
// The field is a box, or a plane, with 3 or 4 float32 or float64 in a voxel, or 2
// for x and y alone; pitched, a sub-box or a struct's field will do. It is interpolated linearly.
func (l *Lines) UpdateArrows(stream *cudamem.Stream, field cudamem.Memory, opts Arrows) error {
	f := geometry.Flow{Field: core.RegionOf(field), Arrows: true, Scale: float64(opts.Scale)}
	return failed("update arrows", l.trace(stream, &f, &opts.Grid, opts.Seeds, 2))
}

// UpdateStreamlines is [Lines.UpdateArrows] for streamlines.
func (l *Lines) UpdateStreamlines(stream *cudamem.Stream, field cudamem.Memory, opts Streamlines) error {
	f := geometry.Flow{Field: core.RegionOf(field), Scale: float64(opts.Step)}
	return failed("update streamlines", l.trace(stream, &f, &opts.Grid, opts.Seeds, cmp.Or(opts.Steps, 128)))
}

const vectorElements = "2, 3 or 4 float32 or float64"

func checkField(field core.Region) error {
	switch err := checkPart("the field", field, -1, vectorElements, geometry.IsVector); {
	case err != nil:
		return err
	case field.Len() > 0 && field.Size()[1] == 0:
		return fmt.Errorf("%w: the field is one-dimensional; Reshape gives it its size", cudamem.ErrSize)
	}
	return nil
}

// checkPairs refuses two components where they could be the plane's own or else x and y.
func checkPairs(f *geometry.Flow) error {
	isPairs := func(r core.Region) bool { return r.Len() > 0 && r.Element().Channels == 2 }
	level := func(axis int) bool {
		step := f.Voxels.ToWorld.Col(axis)
		return math.Abs(step.Z()) <= 1e-6*step.Len()
	}
	if (isPairs(f.Field) || isPairs(f.Seeds)) && (!level(0) || !level(1)) {
		return fmt.Errorf("%w: two components are x and y, but the Grid's rows or columns leave that plane; give three, or tilt the layer with its Model",
			cudamem.ErrElement)
	}
	return nil
}

// voxelSides also gives the shortest along which the field has more than one voxel.
func voxelSides(f *geometry.Flow) (sides mgl64.Vec3, shortest float64) {
	for axis, n := range source.Extent(f.Field) {
		if sides[axis] = f.Voxels.ToWorld.Col(axis).Len(); n > 1 {
			shortest = min(cmp.Or(shortest, sides[axis]), sides[axis])
		}
	}
	return sides, cmp.Or(shortest, sides[0])
}

// plan lays out the strips in a field that has been placed.
func (s Seeds) plan(f *geometry.Flow, segments int) error {
	if !space.Finite(s.Spacing) || s.Spacing < 0 || segments < 0 {
		return fmt.Errorf("%w: Spacing and Steps must be finite and not negative", cudamem.ErrInvalid)
	}
	lengths, shortest := voxelSides(f)
	for axis, n := range source.Extent(f.Field) {
		lengths[axis] *= float64(n) * float64(space.Flag(n > 1)) // a plane has one layer of seeds, however thick it is
	}
	f.Spacing = cmp.Or(float64(s.Spacing), max(slices.Max(lengths[:])/12, shortest))
	count := 1.0
	if s.Points == nil {
		for axis, length := range lengths {
			f.Grid[axis] = int(min(max(length/f.Spacing+1e-3, 1), maxLineVertices))
			count *= float64(f.Grid[axis])
		}
	} else {
		f.Seeds = core.RegionOf(s.Points)
		if err := checkPart("Seeds.Points", f.Seeds, -1, vectorElements, geometry.IsVector); err != nil {
			return err
		}
		count = float64(f.Seeds.Len())
	}
	if max(count, 1)*(float64(segments)+1) > maxLineVertices {
		return errTooManyLines
	}
	f.Count, f.Strip = int(count), segments+1
	return checkPairs(f)
}

func (l *Lines) trace(stream *cudamem.Stream, f *geometry.Flow, grid *Grid, seeds Seeds, segments int) (err error) {
	f.Voxels, err = grid.placement()
	if err = cmp.Or(l.check(), checkField(f.Field), err); err != nil {
		return err
	}
	if !space.Finite(f.Scale) {
		return fmt.Errorf("%w: Scale and Step must be finite", cudamem.ErrInvalid)
	}
	if _, shortest := voxelSides(f); !f.Arrows {
		f.Scale = cmp.Or(f.Scale, shortest/2)
	}
	if err := seeds.plan(f, segments); err != nil {
		return err
	}
	l.strip, l.arrows = f.Strip, f.Arrows
	return l.vertices.Trace(stream, f)
}
