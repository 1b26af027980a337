// Package geometry keeps the vertices and triangles of layers on the device, where
// kernels make them, measure them, pick among them and draw dots.
package geometry

import (
	"cmp"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/kernels/builtin/vertices"
)

// Parts has a region for each field of scene.Vertices, in order; absent ones have no element.
type Parts [7]core.Region

var floatElements = map[driver.Scalar]*core.Element{
	driver.Float32: core.ElementFor[float32](), driver.Float64: core.ElementFor[float64](),
}

// IsPosition reports whether an element has 3 or 4 float32 or float64.
func IsPosition(e *core.Element) bool {
	return floatElements[e.Scalar] != nil && (e.Channels == 3 || e.Channels == 4)
}

// Count is of the vertices.
func (parts *Parts) Count() int { return max(parts[0].Len(), parts[1].Len()) }

// Columns is vertices as kernels read them: x, y, z, and the payload or else x again.
type Columns struct {
	regions [4]core.Region
	radii   core.Region // which may have no element
	payload int32       // what a vertex has besides its position; see source.cuh
	padded  bool        // z is followed by a fourth component

	spread *Spread       // if set, it has the vertices, and the regions are empty
	packed bool          // these are a layer's own vertices, which are in its bases already
	basis  [4]wide.Basis // that kernels take other columns to
}

// Columns needs parts that are indexable.
func (parts *Parts) Columns() (c Columns) {
	positions, values, colors := parts[0], parts[4], parts[5]
	copy(c.regions[:3], parts[1:])
	c.radii = parts[6]
	if e := positions.Element(); e != nil {
		for axis := range 3 {
			c.regions[axis] = positions.Field(floatElements[e.Scalar], axis*e.Scalar.Size())
		}
		c.padded = e.Channels == 4
	}
	switch {
	case values.Element() != nil:
		c.regions[3], c.payload = values, vertices.Value
	case colors.Element() != nil:
		c.regions[3], c.payload = colors, vertices.Rgba
	default:
		c.regions[3] = c.regions[0]
	}
	return c
}

// Count is of the vertices.
func (c *Columns) Count() int {
	if c.spread != nil {
		return c.spread.form.Count
	}
	return c.regions[0].Len()
}

func (c *Columns) scalar(column int) driver.Scalar {
	if c.spread != nil {
		return c.spread.form.Scalars[column]
	}
	return c.regions[column].Element().Scalar
}

// HasRadii reports whether each vertex has a radius.
func (c *Columns) HasRadii() bool { return c.radii.Element() != nil }

// err is not nil once borrowed memory is gone.
func (c *Columns) err() error {
	r := &c.regions
	if c.spread != nil {
		return nil
	} else if c.HasRadii() && c.radii.Err() != nil {
		return c.radii.Err()
	}
	return cmp.Or(r[0].Err(), r[1].Err(), r[2].Err(), r[3].Err())
}

func (c *Columns) layout() vertices.Layout {
	l := vertices.Layout{Count: c.Count(), Basis: c.basis, Payload: c.payload}
	for i, r := range &c.regions {
		l.Stride[i], l.Scalar[i] = r.Strides()[0], int32(r.Element().Scalar)
	}
	if c.HasRadii() {
		l.RadiusStride, l.RadiusScalar = c.radii.Strides()[0], int32(c.radii.Element().Scalar)
	}
	return l
}

// isPacked reports whether a vertex can be read as one float4.
func (c *Columns) isPacked() bool {
	start, _ := c.regions[0].Pointer()
	for i, r := range &c.regions {
		if i == 3 && c.payload == vertices.None {
			return c.padded
		}
		wanted := driver.Float32
		if i == 3 && c.payload == vertices.Rgba {
			wanted = driver.Uint8
		}
		if at, _ := r.Pointer(); start%16 != 0 || at != start+driver.Ptr(4*i) || r.Strides()[0] != 16 || r.Element().Scalar != wanted {
			return false
		}
	}
	return true
}
