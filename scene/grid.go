package scene

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// Grid says where a vector field's voxels are. The zero value puts them at their indices.
type Grid struct {
	// Origin is the centre of the first voxel.
	Origin mgl64.Vec3
	// Spacing is the step from one voxel to the next along x, y and z. A zero, as
	// for the z of a plane, is the shortest of the others, or 1.
	Spacing mgl64.Vec3
	// Affine, in place of those two, takes a voxel's indices to its centre. It may turn, shear and flip.
	Affine mgl64.Mat4
}

// Grid is where the volume's voxels are, for a vector field of the same size.
func (v *Volume) Grid() Grid { return Grid{Affine: v.ExactModel()} }

func (g *Grid) placement() (space.Placement, error) {
	affine := g.Affine
	if affine == (mgl64.Mat4{}) {
		shortest := 0.0
		for _, step := range g.Spacing {
			if step = math.Abs(step); step != 0 {
				shortest = min(cmp.Or(shortest, step), step)
			}
		}
		step := func(axis int) float64 { return cmp.Or(g.Spacing[axis], shortest, 1) }
		affine = mgl64.Translate3D(g.Origin.Elem()).Mul4(mgl64.Scale3D(step(0), step(1), step(2)))
	} else if g.Origin != (mgl64.Vec3{}) || g.Spacing != (mgl64.Vec3{}) {
		return space.Placement{}, fmt.Errorf("%w: a Grid takes either Affine, or Origin and Spacing", cudamem.ErrInvalid)
	}
	p, err := space.NewPlacement(affine, 0)
	if err != nil {
		return p, fmt.Errorf("%w: a Grid must be finite, affine and invertible", ErrMatrix)
	}
	return p, nil
}
