package geometry

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/vertices"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

const (
	// leastRadius, in pixels, lets no sphere fall between their centres. point.vert has it too.
	leastRadius = 0.75
	// occlusionReach is the share of the picture's height within which spheres darken each other.
	occlusionReach = 1.0 / 12
)

// DrawSpheres takes a radius in the world, which the points' own radii scale, and the strength of ambient occlusion.
func (r *Rasteriser) DrawSpheres(f *space.Frame, c *Cloud, radius float64, occlusion float32, to Target) error {
	switch n := c.Columns.Count(); {
	case n == 0:
		return r.DrawDots(f, c, to)
	case n > math.MaxUint32:
		return fmt.Errorf("%w: %d points are too many for spheres; draw them as Dots", cudamem.ErrSize, n)
	}
	raster, err := r.begin(f, c, 1)
	if device := c.Buffer.stage.Device; err == nil && r.blocked.Len() == 0 {
		if r.large, err = device.Allocate(core.ElementFor[uint32](), [3]int{1 + vertices.MaxLarge}, false); err == nil {
			r.blocked, err = device.Allocate(core.ElementFor[uint8](), [3]int{r.keys.Len()}, false)
		}
	}
	if err != nil {
		return err
	}
	stream, p, layout, radii := (*core.Stream)(f.Stream), &c.Columns.regions, c.Columns.layout(), c.Columns.radii
	optics, key := newOptics(f, radius)
	err = r.inRounds(stream, c, raster, 1, func(grid core.Grid, round vertices.Raster) error {
		return errors.Join(cudamem.View[uint32](r.large).Slice(0, 1).SetBytes(f.Stream, 0),
			vertices.RasteriseSpheres(stream, grid, p[0], p[1], p[2], p[3], layout, radii, round, optics, r.keys, r.farthest, r.large),
			vertices.DrawLarge(stream, c.Buffer.largeGrid(), p[0], p[1], p[2], p[3], layout, radii, round, optics, r.keys, r.large))
	})
	resolving, area := c.resolving(f, raster.Window, 1, to.Blend), core.Over(f.Area.Dx(), f.Area.Dy())
	if err == nil && occlusion > 0 && !c.Unlit {
		reach := float32(occlusionReach * float64(f.Viewport.Dy()))
		err = vertices.Occlude(stream, area, p[0], p[1], p[2], p[3], layout, radii, raster, optics, resolving, reach, key, r.keys, r.blocked)
	}
	if err != nil {
		return err
	}
	return vertices.ResolveSpheres(stream, area, p[0], p[1], p[2], p[3], layout, radii, raster, optics, resolving, occlusion, key,
		r.keys, r.blocked, r.colors, to.Picture, to.Depths)
}

// largeGrid is for the kernel draw_large.
func (b *Buffer) largeGrid() core.Grid {
	if b.stage.Device.Properties().CUDA {
		return core.Over(32, 128, 64).Block(32, 8, 1)
	}
	return core.Over(1, 1, 64).Block(1, 1, 1)
}

// newOptics also gives the key light's direction in its space.
func newOptics(f *space.Frame, radius float64) (vertices.Optics, [3]float32) {
	right, up, pixel := f.FromWindow.Col(0).Vec3(), f.FromWindow.Col(1).Vec3(), f.PixelSize()
	away := f.ToWindow.Mul4x1(mgl64.Vec4{0, 0, -pixel, 0})
	o := vertices.Optics{
		Aspect: float32(right.Len() / pixel), DepthPer: float32(away.Z()), WPer: float32(away.W()),
		Radius: float32(radius * f.Scale() / pixel), Least: leastRadius * float32(f.Grain),
	}
	if !f.IsParallel() {
		o.Axis = [2]float32{float32(away.X()/away.W() + 0.5), float32(away.Y()/away.W() + 0.5)}
	}
	key := space.Widen3(f.Key)
	return o, [3]float32{float32(key.Dot(right.Normalize())), float32(key.Dot(up.Normalize())), -f.Key.Z()}
}
