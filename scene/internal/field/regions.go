package field

import (
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-gl/mathgl/mgl64"
)

// Region is a box of one piece, or else two regions on either side of a plane. Pieces
// that interlock have no order from front to back, so some are cut into several regions.
type Region struct {
	Box
	Piece int

	axis  int
	sides *[2]Region
}

// divide takes the pieces that reach into a box.
func divide(box Box, pieces []Piece, among []int) (Region, error) {
	r, cost, at := Region{Box: box}, 0, 0
	for axis := range 3 {
		var faces []int
		for _, i := range among {
			faces = append(faces, pieces[i].Min[axis], pieces[i].Max[axis])
		}
		slices.Sort(faces)
		for _, face := range slices.Compact(faces) {
			var below, above int
			for _, i := range among {
				below, above = below+min(max(face-pieces[i].Min[axis], 0), 1), above+min(max(pieces[i].Max[axis]-face, 0), 1)
			}
			own := (below+above)*len(among) + max(below, above) // cutting few pieces comes before an even split
			if face > box.Min[axis] && face < box.Max[axis] && (cost == 0 || own < cost) {
				r.axis, cost, at = axis, own, face
			}
		}
	}
	switch {
	case len(among) == 0:
		return r, fmt.Errorf("%w: no piece has the voxels from %v up to %v", cudamem.ErrInvalid, box.Min, box.Max)
	case cost == 0 && len(among) > 1:
		return r, fmt.Errorf("%w: several pieces have the voxels from %v up to %v", cudamem.ErrInvalid, box.Min, box.Max)
	case cost == 0:
		r.Piece = among[0]
		return r, nil
	}
	r.sides = &[2]Region{{Box: box}, {Box: box}}
	r.sides[0].Max[r.axis], r.sides[1].Min[r.axis] = at, at
	for i, side := range r.sides {
		var err error
		inside := slices.DeleteFunc(slices.Clone(among), func(i int) bool { return pieces[i].within(side.Box).empty() })
		if r.sides[i], err = divide(side.Box, pieces, inside); err != nil {
			return r, err
		}
	}
	return r, nil
}

// AppendFrom lists the regions of single pieces from front to back. The eye is homogeneous, and its w not negative.
func (r *Region) AppendFrom(eye mgl64.Vec4, list []*Region) []*Region {
	if r.sides == nil {
		return append(list, r)
	}
	near := 0
	if eye[r.axis] >= float64(r.sides[1].Min[r.axis])*eye.W() {
		near = 1
	}
	return r.sides[1-near].AppendFrom(eye, r.sides[near].AppendFrom(eye, list))
}
