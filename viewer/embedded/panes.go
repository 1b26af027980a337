package embedded

import (
	"cmp"
	"image"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

// pane is a part of the picture that has a camera of its own.
type pane struct {
	kind       control.Pane
	area       image.Rectangle // in the frame's pixels, from the top left
	camera     render.Camera
	projection mgl32.Mat4
	sliced     bool // it shows one plane, face on, and not the whole scene

	section control.Section // these two are a slice's
	unit    float64         // a pixel's side in the world
}

// cut is what a slice's pane keeps from frame to frame.
type cut struct {
	view  *scene.View // made when first drawn
	name  string
	index int // that the name has
}

// panesArea is the part of the frame that the panes share.
func (v *Viewer) panesArea() image.Rectangle {
	strip := &v.hud.legends
	if strip.frame != image.Pt(v.frame.Width, v.frame.Height) {
		return image.Rect(0, 0, v.frame.Width, v.frame.Height)
	}
	return image.Rect(0, 0, v.frame.Width-strip.width, v.frame.Height)
}

// aim brings the panes and the frame's matrices up to date with the cameras and the layers.
func (v *Viewer) aim() {
	var room [control.Whole + 1]control.Pane
	kinds, area := v.control.Shown(room[:0]), v.panesArea()
	v.panes = v.panes[:0]
	for i, kind := range kinds {
		v.panes = append(v.panes, pane{kind: kind, area: cell(area, i, len(kinds), int(2*v.overlayScale())), sliced: kind != control.Whole})
	}
	main := v.mainPane()
	v.control.Follow(aspect(main.area))
	v.aimSlices()
	if !main.sliced {
		main.camera = *v.control.Camera()
		main.projection = main.camera.Projection(aspect(main.area))
	}
	f := &v.frame
	f.area, f.View, f.Projection = main.area, main.camera.View(), main.projection
}

func (v *Viewer) overlayScale() float32 { return v.control.Scale * float32(v.opts.Supersample) }

func (v *Viewer) paneOf(kind control.Pane) *pane {
	for i := range v.panes {
		if v.panes[i].kind == kind {
			return &v.panes[i]
		}
	}
	return nil
}

// mainPane is the one that a [Frame] tells of: the whole scene's, or else the first.
func (v *Viewer) mainPane() *pane { return cmp.Or(v.paneOf(control.Whole), &v.panes[0]) }

func (v *Viewer) hasSlices() bool { return len(v.panes) > 1 || len(v.panes) == 1 && v.panes[0].sliced }

func aspect(area image.Rectangle) float32 {
	return float32(max(area.Dx(), 1)) / float32(max(area.Dy(), 1))
}

// viewport counts an area from the bottom left, as OpenGL does.
func (v *Viewer) viewport(area image.Rectangle) image.Rectangle {
	return image.Rect(area.Min.X, v.frame.Height-area.Max.Y, area.Max.X, v.frame.Height-area.Min.Y)
}

func setViewport(r image.Rectangle) {
	gl.Viewport(int32(r.Min.X), int32(r.Min.Y), int32(r.Dx()), int32(r.Dy()))
}

// drawPanes draws the program's geometry and the scene.
func (v *Viewer) drawPanes() error {
	defer setViewport(image.Rect(0, 0, v.frame.Width, v.frame.Height))
	v.drawing = v.drawing[:0]
	for i := range v.panes {
		p := &v.panes[i]
		view, err := v.viewOf(p)
		if err != nil {
			return err
		}
		v.drawing = append(v.drawing, scene.Pane{View: view, Viewport: v.viewport(p.area), Camera: p.camera.ExactView(), Projection: p.projection})
		if p.sliced {
			continue
		}
		setViewport(v.viewport(p.area))
		for _, draw := range v.geometry {
			if err := draw(&v.frame); err != nil {
				return err
			}
		}
	}
	v.scene.SetSupersampling(v.opts.Supersample)
	return v.scene.DrawPanes(v.stream, v.drawing...)
}

func (v *Viewer) viewOf(p *pane) (_ *scene.View, err error) {
	if !p.sliced {
		return v.scene.View(), nil
	}
	kept := &v.cuts[p.kind]
	if kept.view == nil {
		if kept.view, err = v.scene.NewView(); err != nil {
			return nil, err
		}
	}
	return kept.view, kept.view.SetCut(p.section.Plane)
}

// paneAt is the pane that has a pixel of the frame, or nil.
func (v *Viewer) paneAt(pixel mgl32.Vec2) *pane {
	for i := range v.panes {
		if image.Pt(int(pixel.X()), int(pixel.Y())).In(v.panes[i].area) {
			return &v.panes[i]
		}
	}
	return nil
}

// pick finds what shows at a pixel of the frame, in the whole scene's pane.
func (v *Viewer) pick(pixel mgl32.Vec2) (hit scene.Hit, found bool, err error) {
	p := v.paneAt(pixel)
	if p == nil || p.sliced {
		return hit, false, nil
	}
	return v.scene.Pick(v.stream, pixel.Sub(corner(p.area)))
}

func corner(area image.Rectangle) mgl32.Vec2 {
	return mgl32.Vec2{float32(area.Min.X), float32(area.Min.Y)}
}
