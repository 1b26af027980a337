package viewer

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/render"
)

// rig is the camera, and what keeps it on the scene.
type rig struct {
	camera   render.Camera
	geometry render.Bounds // of what the program draws itself

	home      render.Camera // the camera of the first frame, which reset returns to
	hasHome   bool
	automatic bool    // whether home was fitted here, and so follows the picture's shape
	aspect    float32 // that home was fitted for
}

func newRig() rig {
	up := mgl32.Vec3{0, 0, 1}
	r := rig{camera: render.Camera{Up: up}}
	r.camera.LookFrom(mgl32.Vec3{0.55, 1, 0.28}, up)
	return r
}

func newFlatRig() rig { return rig{camera: render.Camera{Up: mgl32.Vec3{0, 1, 0}, Ortho: true}} }

// follow keeps all the layers between the near and far planes, and in the
// picture until someone moves the camera.
func (r *rig) follow(layers render.Bounds, aspect float32) {
	all := union(layers, r.geometry)
	if !r.hasHome {
		r.automatic = r.camera.Distance == 0
		if r.automatic && isEmpty(all) {
			return
		}
		r.geometry = union(r.geometry, r.camera.Bounds)
		all = union(all, r.geometry)
		r.home, r.hasHome = r.camera, true
	}
	atHome := r.camera == r.home
	if r.automatic && aspect != r.aspect && !isEmpty(all) {
		r.aspect = aspect
		picture.Fill(&r.home, all, aspect)
	}
	r.home.Bounds = all
	if atHome {
		r.camera = r.home
	}
	r.camera.Bounds = all
}

func (r *rig) reset() {
	if r.hasHome {
		r.camera = r.home
	}
}

func isEmpty(b render.Bounds) bool {
	size := b.Max.Sub(b.Min)
	return !(min(size[0], size[1], size[2]) >= 0 && max(size[0], size[1], size[2]) > 0)
}

func union(a, b render.Bounds) render.Bounds {
	switch {
	case isEmpty(b):
		return a
	case isEmpty(a):
		return b
	}
	for axis := range 3 {
		a.Min[axis], a.Max[axis] = min(a.Min[axis], b.Min[axis]), max(a.Max[axis], b.Max[axis])
	}
	return a
}
