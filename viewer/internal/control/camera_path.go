package control

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/render"
)

// The numbers that a path blends. The eye is placed by angles about the target, so it orbits and never cuts through.
const (
	atYaw = iota + 3 // after the target's three
	atPitch
	atRoll
	atLogDistance
	atFOV
	channels
)

var unitX, unitY, unitZ = mgl64.Vec3{1, 0, 0}, mgl64.Vec3{0, 1, 0}, mgl64.Vec3{0, 0, 1}

// cameraPath is smooth, starts and ends at rest, and overshoots no keyframe.
type cameraPath struct {
	upright mgl64.Quat // turns +y into the axis of the orbit
	times   []float64
	cameras []render.Camera // for what steps
	points  [][channels]float64
}

func rotationOf(c *render.Camera) mgl64.Quat {
	return mgl64.Quat{W: float64(c.Orientation.W), V: widen(c.Orientation.V)}.Normalize()
}

// pathOf needs the first keyframe to have a whole camera, if any has one.
func (c *Controller) pathOf(all []keyframe) (p cameraPath) {
	camera := c.rig.camera
	for _, k := range all {
		if !k.movesCamera() {
			continue
		}
		before := camera.Orientation
		if camera = c.changedCamera(camera, k.Camera); len(p.points) == 0 {
			axis := cmp.Or(widen(camera.Up), rotationOf(&camera).Rotate(unitY))
			p.upright = mgl64.QuatBetweenVectors(unitY, axis.Normalize())
		}
		point := p.pointOf(&camera)
		for i := atYaw; i <= atRoll && len(p.points) > 0; i++ {
			if last := p.points[len(p.points)-1][i]; camera.Orientation == before {
				point[i] = last
			} else {
				point[i] = last + math.Remainder(point[i]-last, 2*math.Pi) // the shorter way round
			}
		}
		point[atYaw] += mgl64.DegToRad(k.Turn[0])
		point[atPitch] += mgl64.DegToRad(k.Turn[1])
		point[atLogDistance] = mgl64.Clamp(point[atLogDistance]-math.Log(cmp.Or(k.Zoom, 1)), math.Log(1e-30), math.Log(1e30))
		p.put(&camera, &point)
		p.times, p.cameras, p.points = append(p.times, k.Time), append(p.cameras, camera), append(p.points, point)
	}
	return p
}

func (p *cameraPath) pointOf(c *render.Camera) (point [channels]float64) {
	target, q := c.ExactTarget(), p.upright.Conjugate().Mul(rotationOf(c))
	back, right := q.Rotate(unitZ), q.Rotate(unitX)
	level := math.Hypot(back.X(), back.Z())
	yaw, pitch := math.Atan2(back.X(), back.Z()), math.Atan2(back.Y(), level)
	if level < 1e-4 { // at a pole
		yaw = math.Atan2(-right.Z(), right.X())
	}
	right = orbited(yaw, pitch).Conjugate().Rotate(right)
	copy(point[:], target[:])
	point[atYaw], point[atPitch], point[atRoll] = yaw, pitch, math.Atan2(right.Y(), right.X())
	point[atLogDistance], point[atFOV] = math.Log(float64(cmp.Or(c.Distance, 1))), cmp.Or(float64(c.FOV), mgl64.DegToRad(defaultFOV))
	return point
}

func orbited(yaw, pitch float64) mgl64.Quat {
	return mgl64.QuatRotate(yaw, unitY).Mul(mgl64.QuatRotate(-pitch, unitX))
}

func (p *cameraPath) put(c *render.Camera, point *[channels]float64) {
	q := p.upright.Mul(orbited(point[atYaw], point[atPitch])).Mul(mgl64.QuatRotate(point[atRoll], unitZ))
	c.Orientation.W, c.Orientation.V = float32(q.W), narrow(q.V)
	if c.Distance, c.FOV = float32(math.Exp(point[atLogDistance])), float32(point[atFOV]); c.FOV == float32(mgl64.DegToRad(defaultFOV)) {
		c.FOV = 0
	}
	c.SetExactTarget(mgl64.Vec3(point[:3]))
}

// place follows a cubic Hermite curve in each number.
func (p *cameraPath) place(c *render.Camera, time float64) {
	i, s := between(p.times, time)
	point := p.points[i]
	for n := 0; n < channels && s > 0; n++ {
		span := p.times[i+1] - p.times[i]
		point[n] += (p.points[i+1][n]-point[n])*s*s*(3-2*s) + span*s*(1-s)*((1-s)*p.slope(i, n)-s*p.slope(i+1, n))
	}
	c.Ortho, c.Up = p.cameras[i].Ortho, p.cameras[i].Up
	p.put(c, &point)
}

// slope is a weighted harmonic mean of those on either side, which keeps the curve monotonic between keyframes.
func (p *cameraPath) slope(i, n int) float64 {
	if i == 0 || i == len(p.times)-1 {
		return 0
	}
	before, after := p.times[i]-p.times[i-1], p.times[i+1]-p.times[i]
	in, out := (p.points[i][n]-p.points[i-1][n])/before, (p.points[i+1][n]-p.points[i][n])/after
	if in*out <= 0 {
		return 0
	}
	return 3 * (before + after) / ((2*after+before)/in + (after+2*before)/out)
}
