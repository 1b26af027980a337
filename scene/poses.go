package scene

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/glyphs"
	"github.com/go-cugl/cugl/scene/internal/geometry"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// Poses says how [Glyphs] are turned and stretched. Each part is any memory with one element
// for each position, or nil. A glyph is skipped if any of its numbers is NaN or infinite.
type Poses struct {
	// Directions has 2, 3 or 4 float32 or float64 in an element; a fourth is ignored. The
	// shape's +x points that way, with its +z upwards. Glyphs that have no Values or Colors
	// are coloured by the length. One whose direction is zero is not turned, unless it is an
	// arrow, which is skipped.
	Directions cudamem.Memory
	// Quaternions, in place of Directions, has 4 float32 or float64, of any length but 0.
	// They are x, y, z and w, unless RealFirst is set or they are mathgl's Quat.
	Quaternions cudamem.Memory
	RealFirst   bool
	// Scales has one number, or three for the shape's own x, y and z; a fourth is ignored.
	// They are the whole sides of a box or an ellipsoid, and not half of them.
	Scales cudamem.Memory
}

func isQuaternion(e *core.Element) bool { return geometry.IsPosition(e) && e.Channels == 4 }
func isScale(e *core.Element) bool      { return isNumber(e) || e.Channels == 3 || e.Channels == 4 }

var mathglQuats = [...]*core.Element{core.ElementFor[mgl32.Quat](), core.ElementFor[mgl64.Quat]()}

// regions checks p for so many positions.
func (p *Poses) regions(count int) (posing geometry.Posing, err error) {
	part := func(name string, memory cudamem.Memory, wants string, suits func(*core.Element) bool) (r core.Region) {
		if memory != nil {
			r = core.RegionOf(memory)
			err = cmp.Or(err, checkPart(name, r, count, wants, suits))
		}
		return r
	}
	switch {
	case p.Directions != nil && p.Quaternions != nil:
		return posing, fmt.Errorf("%w: glyphs cannot have both Directions and Quaternions", cudamem.ErrInvalid)
	case p.Directions != nil:
		posing.Turns, posing.Turning = part("Directions", p.Directions, vectorElements, geometry.IsVector), glyphs.ByDirection
	case p.Quaternions != nil:
		posing.Turns, posing.Turning = part("Quaternions", p.Quaternions, "4 float32 or float64", isQuaternion), glyphs.ByXyzw
		if p.RealFirst || slices.Contains(mathglQuats[:], posing.Turns.Element()) {
			posing.Turning = glyphs.ByWxyz
		}
	}
	posing.Scales = part("Scales", p.Scales, "1, 3 or 4 numbers", isScale)
	return posing, err
}
