package raycast

import (
	"image"
	"math"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
)

// Pick is the voxel that gives a ray its look.
type Pick struct {
	Alpha    float64 // of the field along the ray; 0 if nothing was found
	Distance float64
	Voxel    [3]int
	Value    float64
}

// Pick waits for one ray of a cast.
func (c *Caster) Pick(sight *space.Sight, look Look) (Pick, error) {
	if c.field.Labels {
		return c.pickLabel(sight, &look)
	}
	look.Step, look.Jitter = min(look.Step, 0.5), false
	look.Nearest = look.Nearest || look.Mode != Composite && look.Mode != Iso
	r := c.newRay(sight, &look)
	switch look.Mode {
	case Composite:
		return r.halfway()
	case Iso:
		return r.best(kernel.FindCrossing, 0)
	case Average:
		return r.nearestMean()
	}
	slope, _ := c.field.Meaning()
	if r.params.Log.Scale != 0 {
		slope = 1
	}
	if look.Mode == MinIP {
		slope = -slope
	}
	return r.best(kernel.FindExtreme, float32(math.Copysign(1, slope)))
}

// PickSurface is Pick for an isosurface that was extracted between the voxels' centres, and is cut as the look is.
func (c *Caster) PickSurface(sight *space.Sight, look Look, value float64) (Pick, error) {
	for i, n := range c.field.Extent() {
		look.Low[i], look.High[i] = max(look.Low[i], 0.5), min(look.High[i], n-0.5)
	}
	look.Mode, look.Step, look.Nearest, look.Jitter = Iso, 0.5, false, false
	r := c.newRay(sight, &look)
	slope, intercept := c.field.Meaning()
	r.params.Log = kernel.Logarithm{}
	r.params.Levels, r.params.Iso = kernel.Levels{Scale: float32(math.Copysign(1, slope))}, float32((value-intercept)/math.Abs(slope))
	return r.best(kernel.FindCrossing, 0)
}

type ray struct {
	*Caster
	sight  *space.Sight
	params kernel.Cast
	mode   Mode
}

func (c *Caster) newRay(sight *space.Sight, look *Look) ray {
	return ray{c, sight, c.params(&sight.Frustum, image.Rectangle{Min: sight.Pixel}, look), look.Mode}
}

// search gives the ray's stretches from the eye on; see pick.cuh.
func (r *ray) search(search int32, goal float32) ([]kernel.Stretch, error) {
	f, stream := r.field, r.sight.Stream
	if f.IsParted() {
		found, err := r.parts.pick(r, search, goal)
		r.parts.stretches = ranks.Rest(found, r.parts.stretches)
		return r.parts.stretches, err
	}
	results, err := source.Results[kernel.Stretch](f.Stage(), stream, kernel.Stretches, 0)
	if err == nil {
		err = kernel.PickRay((*core.Stream)(stream), core.Over(kernel.Stretches).Block(kernel.Stretches), r.params,
			f.Sampler(r.params.Nearest == 0), f.Sampler(false), r.transfer.sums, float32(r.sight.LimitDepth()), search, goal, results)
	}
	if err != nil {
		return nil, err
	}
	return source.Fetch[kernel.Stretch](f.Stage(), stream, kernel.Stretches)
}

func (r *ray) pick(position, centre mgl32.Vec3, alpha float64) (Pick, error) {
	world, voxel := r.field.Place.ToWorld.Mul4x1(space.Widen3(position).Vec4(1)).Vec3(), [3]int{int(centre[0]), int(centre[1]), int(centre[2])}
	value, err := r.field.Voxel(r.sight.Stream, voxel)
	return Pick{alpha, world.Sub(r.sight.Origin).Dot(r.sight.Direction), voxel, value}, err
}

// best is the first of the stretches with the greatest amount.
func (r *ray) best(search int32, goal float32) (Pick, error) {
	stretches, err := r.search(search, goal)
	var best kernel.Stretch
	for _, s := range stretches {
		if s.Found != 0 && (best.Found == 0 || s.Amount > best.Amount) {
			best = s
		}
	}
	if err != nil || best.Found == 0 {
		return Pick{}, err
	}
	return r.pick(best.Position, best.Voxel, 1)
}

func (r *ray) nearestMean() (Pick, error) {
	stretches, err := r.search(kernel.FindMean, 0)
	var sum, length float64
	for _, s := range stretches {
		sum, length = sum+float64(s.Amount), length+float64(s.Length)
	}
	if err != nil || length == 0 {
		return Pick{}, err
	}
	return r.best(kernel.FindClosest, float32(sum/length))
}

// halfway finds the place before which half of the alpha has built up.
func (r *ray) halfway() (Pick, error) {
	stretches, err := r.search(kernel.FindDimmed, 0)
	through := 1.0
	for _, s := range stretches {
		through *= float64(s.Amount)
	}
	goal := (1 + through) / 2 // of the light that enters a stretch
	for i := 0; err == nil && i < len(stretches); i++ {
		if left := float64(stretches[i].Amount); left >= goal {
			goal /= left
		} else if stretches, err = r.search(kernel.FindDimmed, max(float32(goal), math.Nextafter32(float32(left), 1))); err == nil && stretches[i].Found != 0 {
			return r.pick(stretches[i].Position, stretches[i].Voxel, 1-through)
		}
	}
	return Pick{}, err
}
