package embedded

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

// cell is one of count equal parts of an area, in reading order. They form the
// full grid whose cells have the longest shorter side.
func cell(area image.Rectangle, index, count, gap int) image.Rectangle {
	var columns int
	var size image.Point
	for n := 1; n <= count; n++ {
		other := image.Pt(max(area.Dx()+gap, 0)/n, max(area.Dy()+gap, 0)/(count/n))
		if count%n == 0 && min(other.X, other.Y) >= min(size.X, size.Y) {
			columns, size = n, other
		}
	}
	start := area.Min.Add(image.Pt(index%columns*size.X, index/columns*size.Y))
	return image.Rectangle{Min: start, Max: start.Add(image.Pt(max(size.X-gap, 0), max(size.Y-gap, 0)))}
}

// aimSlices gives all slices the largest one scale at which each fits its pane.
func (v *Viewer) aimSlices() {
	unit := 0.0
	for i := range v.panes {
		if p := &v.panes[i]; p.sliced {
			p.section = v.control.Section(p.kind)
			room := p.area.Inset(v.markRoom(p))
			unit = max(unit, p.section.Size[0]/float64(max(room.Dx(), 1)), p.section.Size[1]/float64(max(room.Dy(), 1)))
		}
	}
	for i := range v.panes {
		if p := &v.panes[i]; p.sliced {
			p.aimSlice(unit, v.scene.Bounds())
		}
	}
}

// markRoom is the margin that keeps a slice clear of its marks.
func (v *Viewer) markRoom(p *pane) int {
	if !v.isMarked(p) {
		return 0
	}
	return min(int(overlay.MarkRoom*v.overlayScale()), min(p.area.Dx(), p.area.Dy())/8)
}

func (p *pane) aimSlice(unit float64, bounds render.Bounds) {
	// At a right angle of view, the distance is half of the shorter side.
	p.unit, p.camera = unit, render.Camera{FOV: math.Pi / 2, Distance: float32(unit * float64(min(p.area.Dx(), p.area.Dy())) / 2), Bounds: bounds}
	p.section.Aim(&p.camera)
	p.camera.SetExactTarget(p.section.Middle)
	p.projection = p.camera.Projection(aspect(p.area))
}

// pointAt is the point of a slice at a place in the frame.
func (p *pane) pointAt(x, y float64) mgl64.Vec3 {
	s, twice := &p.section, p.area.Min.Add(p.area.Max)
	return s.Middle.Add(s.Right.Mul((x - float64(twice.X)/2) * p.unit)).Add(s.Up.Mul((float64(twice.Y)/2 - y) * p.unit))
}

// pixelOf is where the frame has a point of the world, if that is not behind the eye.
func (p *pane) pixelOf(world mgl64.Vec3) (pixel mgl32.Vec2, ahead bool) {
	eye := p.camera.ExactView().Mul4x1(world.Vec4(1))
	clip := p.projection.Mul4x1(mgl32.Vec4{float32(eye[0]), float32(eye[1]), float32(eye[2]), 1})
	within := mgl32.Vec2{(1 + clip[0]/clip[3]) / 2 * float32(p.area.Dx()), (1 - clip[1]/clip[3]) / 2 * float32(p.area.Dy())}
	return corner(p.area).Add(within), clip[3] > 0
}
