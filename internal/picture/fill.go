package picture

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render"
)

// Fill aims at the centre of b from as near as shows all of it.
func Fill(c *render.Camera, b render.Bounds, aspect float32) {
	c.Fit(b)
	lens := render.Camera{FOV: c.FOV}
	projection := lens.Projection(aspect)
	toEye := c.View().Mat3()
	half := b.Max.Sub(b.Min).Mul(0.5)
	var nearest float32
	for corner := range 8 {
		offset := half
		for axis := range 3 {
			if corner>>axis&1 == 1 {
				offset[axis] = -offset[axis]
			}
		}
		p := toEye.Mul3x1(offset)
		distance := max(mgl32.Abs(p.X())*projection.At(0, 0), mgl32.Abs(p.Y())*projection.At(1, 1))
		if !c.Ortho {
			distance += p.Z()
		}
		nearest = max(nearest, distance)
	}
	if nearest > 0 {
		c.Distance = nearest
	}
}
