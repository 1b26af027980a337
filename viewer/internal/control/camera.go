package control

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/render"
)

// ZoomPerStep is what one notch of the wheel magnifies by.
const ZoomPerStep = 1.15

// pose is where the camera is.
type pose struct {
	camera render.Camera
	fitted render.Camera // the last that was fitted here
	aspect float32       // that it was fitted for

	fittedRoom [2]float32
	tight      bool // it was to be fitted to what is visible
}

// rig is the camera, and what keeps it on the scene.
type rig struct {
	pose
	geometry render.Bounds // of what the program draws itself
	asked    render.Bounds // what the program fitted the camera to

	first   render.Camera // that reset starts from; its Distance is 0 if it is to be fitted
	started bool
	seen    mgl32.Quat // the orientation at the last follow
	shape   float32    // the picture's aspect at the last follow

	framing Framing
	room    [2]float32   // see LeaveRoom
	hull    []mgl64.Vec3 // of what is visible
	hullDue bool
}

func newRig(flat bool) (r rig) {
	if flat {
		r.camera = render.Camera{Up: mgl32.Vec3{0, 1, 0}, Ortho: true}
	} else {
		r.camera.Up = mgl32.Vec3{0, 0, 1}
		r.camera.LookFrom(mgl32.Vec3{0.55, 1, 0.28}, r.camera.Up)
	}
	return r
}

// follow keeps all the layers between the near and far planes. It fits a camera
// that has no Distance, and fits it again for a new aspect until someone moves it.
func (r *rig) follow(layers render.Bounds, aspect float32) {
	all, toFit := union(layers, r.geometry), r.camera.Distance == 0
	if r.shape = aspect; toFit && isEmpty(all) {
		return
	}
	if !r.started || toFit && r.camera.Orientation != r.seen { // the direction is the program's choice
		r.first, r.asked, r.started = r.camera, r.camera.Bounds, true
	}
	if toFit {
		r.first.Distance, r.asked = 0, render.Bounds{}
	}
	all = union(all, r.asked)
	r.camera.Bounds, r.fitted.Bounds, r.seen = all, all, r.camera.Orientation
	if toFit {
		r.refit()
	} else if (aspect != r.aspect || r.room != r.fittedRoom) && r.camera == r.fitted {
		r.fit()
	}
}

// isFitted is true until someone pans or zooms.
func (r *rig) isFitted() bool {
	return r.fitted.Distance != 0 && r.camera.Distance == r.fitted.Distance && r.camera.ExactTarget() == r.fitted.ExactTarget()
}

// reset returns to the first camera. One that was fitted is fitted to what is there now.
func (r *rig) reset() {
	bounds := r.camera.Bounds
	r.camera = r.first
	if r.camera.Bounds = bounds; r.camera.Distance == 0 {
		r.refit()
	}
}

// lookAlong looks from one side of a world axis. A camera that was fitted stays so.
func (r *rig) lookAlong(axis int, sign float32) {
	fitted := r.isFitted()
	if r.camera.LookAlong(axis, sign); fitted {
		r.tight = false
		r.fit()
	}
}

// Enclose adds to what the camera fits and keeps between its near and far planes.
func (c *Controller) Enclose(geometry render.Bounds) {
	c.rig.geometry = union(c.rig.geometry, geometry)
}

// KeepInView has the next Follow fit the camera again, unless someone has panned or zoomed.
func (c *Controller) KeepInView() {
	if c.rig.isFitted() {
		c.rig.camera.Distance = 0
	}
}

// unbounded leaves out the bounds, which follow the scene and are no part of the history.
func (p pose) unbounded() pose {
	p.camera.Bounds, p.fitted.Bounds = render.Bounds{}, render.Bounds{}
	return p
}

func (c *Controller) pose() variable {
	return variable{
		address: address{name: "camera"}, label: "Camera",
		get: func() any { return c.rig.unbounded() },
		put: func(value any) error {
			p := value.(pose)
			p.camera.Bounds, p.fitted.Bounds = c.rig.camera.Bounds, c.rig.camera.Bounds
			c.rig.pose = p
			return nil
		},
	}
}

func (e *edit) moveCamera(move func(*rig)) {
	next := e.rig
	move(&next)
	e.change(e.pose(), next.unbounded())
	e.then(func() { e.rig.hullDue = next.hullDue })
}

// steer does nothing to a camera that has yet to be fitted, since that would pass for the program's choice.
func (e *edit) steer(command Command, move func(*rig)) error {
	const farthest = 1e4
	for _, n := range []float64{command.By[0], command.By[1], command.Steps} {
		if !(math.Abs(n) <= farthest) {
			return fmt.Errorf("%s: %v is too far", command.Action, n)
		}
	}
	if e.rig.started && e.rig.camera.Distance != 0 {
		e.moveCamera(move)
		e.land()
	}
	return nil
}

func (e *edit) orbit(command Command) error {
	return e.steer(command, func(r *rig) {
		if !e.opts.Flat {
			r.camera.Orbit(float32(command.By[0]), float32(command.By[1]))
		}
	})
}

func (e *edit) pan(command Command) error {
	return e.steer(command, func(r *rig) { r.camera.Pan(float32(command.By[0]), float32(command.By[1])) })
}

// zoom keeps in place what is at the target's depth there.
func (e *edit) zoom(command Command) error {
	return e.steer(command, func(r *rig) {
		before := r.camera.Distance
		r.camera.Zoom(float32(math.Pow(ZoomPerStep, command.Steps)))
		back := float64(1 - before/r.camera.Distance)
		r.camera.Pan(float32(back*command.By[0]), float32(back*command.By[1]))
	})
}

func (e *edit) reset(command Command) error {
	return e.steer(command, func(r *rig) {
		r.follow(e.opts.Scene.Bounds(), r.shape)
		r.reset()
	})
}

func (e *edit) look(command Command) error {
	name, opposite := strings.CutPrefix(command.Name, "-")
	axis := slices.Index(axisNames, strings.TrimPrefix(name, "+"))
	if axis < 0 {
		return fmt.Errorf("name: %.40q is no side; choose from +x, -x, +y, -y, +z, -z", command.Name)
	}
	if !e.opts.Flat {
		e.moveCamera(func(r *rig) { r.lookAlong(axis, map[bool]float32{false: 1, true: -1}[opposite]) })
		e.land()
	}
	return nil
}

func isEmpty(b render.Bounds) bool {
	low, high := b.Exact()
	size := high.Sub(low)
	return !(min(size[0], size[1], size[2]) >= 0 && max(size[0], size[1], size[2]) > 0)
}

func union(a, b render.Bounds) render.Bounds {
	switch {
	case isEmpty(b):
		return a
	case isEmpty(a):
		return b
	}
	return a.Union(b)
}
