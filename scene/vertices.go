package scene

import (
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/scene/internal/geometry"
)

// Vertices says where a layer's vertices are. Each part is any memory with one
// element for each vertex; [cudamem.Field] picks one out of a struct. A vertex
// whose position is NaN or infinite is not drawn.
type Vertices struct {
	// Positions has 3 or 4 float32 or float64 in an element. A fourth is ignored.
	Positions cudamem.Memory
	// X, Y and Z hold one number each, in place of Positions.
	X, Y, Z cudamem.Memory
	// Values, if set, holds one number each, which the [Coloring] maps to a colour.
	Values cudamem.Memory
	// Colors, in place of Values, holds RGBA as four uint8 or four float32.
	Colors cudamem.Memory
	// Radii, for [Points] alone, holds one number each, in world units. A sphere or
	// sprite whose radius is NaN, infinite or not above 0 is not drawn.
	Radii cudamem.Memory
}

func isNumber(e *core.Element) bool { return e.Channels == 1 }

func isRGBA(e *core.Element) bool {
	return e.Channels == 4 && (e.Scalar == driver.Uint8 || e.Scalar == driver.Float32)
}

// vertexParts are the fields of Vertices, in order.
var vertexParts = [...]struct {
	name, wants string
	suits       func(*core.Element) bool
}{
	{"Positions", "3 or 4 float32 or float64", geometry.IsPosition},
	{"X", "one number", isNumber},
	{"Y", "one number", isNumber},
	{"Z", "one number", isNumber},
	{"Values", "one number", isNumber},
	{"Colors", "4 uint8 or float32", isRGBA},
	{"Radii", "one number", isNumber},
}

// regions is pointRegions for the layers that have no use for radii.
func (v *Vertices) regions() (parts geometry.Parts, count int, err error) {
	if v.Radii != nil {
		return parts, 0, fmt.Errorf("%w: only points take Radii", cudamem.ErrInvalid)
	}
	return v.pointRegions()
}

// pointRegions checks v. The zero Vertices is valid, and empty.
func (v *Vertices) pointRegions() (parts geometry.Parts, count int, err error) {
	separate := v.Positions == nil
	switch {
	case v.Positions == nil && v.X == nil && v.Y == nil && v.Z == nil && v.Values == nil && v.Colors == nil && v.Radii == nil:
		return parts, 0, nil
	case (v.X != nil) != separate || (v.Y != nil) != separate || (v.Z != nil) != separate:
		return parts, 0, fmt.Errorf("%w: vertices need either Positions, or X, Y and Z", cudamem.ErrInvalid)
	case v.Values != nil && v.Colors != nil:
		return parts, 0, fmt.Errorf("%w: vertices cannot have both Values and Colors", cudamem.ErrInvalid)
	}
	count = -1
	for i, memory := range [...]cudamem.Memory{v.Positions, v.X, v.Y, v.Z, v.Values, v.Colors, v.Radii} {
		if memory == nil {
			continue
		}
		r, part := core.RegionOf(memory), &vertexParts[i]
		if err := checkPart(part.name, r, count, part.wants, part.suits); err != nil {
			return parts, 0, err
		}
		parts[i], count = r, r.Len()
	}
	return parts, count, nil
}

// checkPart is for memory with an element for each of count positions, or for any number if count is negative.
func checkPart(name string, r core.Region, count int, wants string, suits func(*core.Element) bool) error {
	switch err := r.Err(); {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case !suits(r.Element()):
		return fmt.Errorf("%w: %s holds %s and needs %s; cudamem.Field picks that from a struct", cudamem.ErrElement, name, r.Element().Name, wants)
	case count >= 0 && r.Len() != count:
		return fmt.Errorf("%w: %s has %d elements for %d positions", cudamem.ErrSize, name, r.Len(), count)
	}
	return nil
}
