package embedded

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
	"github.com/go-cugl/cugl/volume"
)

// steps is where the Step overlay has its numbers from.
type steps struct {
	given bool
	step  int64
	time  float64

	series *volume.File
	times  []float64 // its frames'
}

// SetStep gives the [Step] overlay a simulation's step and time; NaN leaves the time out.
// Until then it shows the frame of a file's time series or of the timeline, or counts updates.
func (v *Viewer) SetStep(step int64, time float64) {
	s := &zero.IfNil(v).hud.steps
	s.given, s.step, s.time = true, step, time
}

// moment reports whether time passes at all.
func (v *Viewer) moment() (step int64, time float64, passing bool) {
	s := &v.hud.steps
	if s.given {
		return s.step, s.time, true
	}
	if l := v.leadingSeries(); l != nil {
		if s.series != l.File() {
			s.series, s.times = l.File(), l.File().Times()
		}
		if time = math.NaN(); l.Frame() < len(s.times) {
			time = s.times[l.Frame()]
		}
		return int64(l.Frame()), time, true
	}
	if v.control.Frames() > 1 {
		return int64(v.control.Frame()), math.NaN(), true
	}
	return int64(v.frame.Index), math.NaN(), v.control.Live
}

// leadingSeries is the first time series that is at the timeline's frame, since others
// may be held or have ended. Failing that it is the first, or nil.
func (v *Viewer) leadingSeries() (first *scene.Volume) {
	for l := range v.scene.Layers() {
		if l, ok := l.(*scene.Volume); ok && l.File() != nil && l.File().Header().Frames > 1 {
			if l.Frame() == v.control.Frame() {
				return l
			} else if first == nil {
				first = l
			}
		}
	}
	return first
}

// lengthUnit is empty unless one was given, or the files that state one agree.
func (v *Viewer) lengthUnit() (unit string) {
	if v.control.LengthUnit != "" {
		return v.control.LengthUnit
	}
	for l := range v.scene.Layers() {
		if l, ok := l.(*scene.Volume); ok && l.File() != nil {
			if stated := l.File().Header().Unit; unit == "" {
				unit = stated
			} else if stated != "" && stated != unit {
				return ""
			}
		}
	}
	return unit
}

func (v *Viewer) paintScaleBar(p *pane) {
	if p.camera.Distance == 0 { // there is nothing to measure
		return
	}
	pixel := 2 / float64(p.projection.At(0, 0)) / float64(p.area.Dx())
	if !p.camera.Ortho {
		pixel *= float64(p.camera.Distance)
	}
	v.hud.painter.ScaleBar(p.area, pixel, v.lengthUnit(), !p.camera.Ortho)
}

// box is around all that the camera keeps in view.
func (v *Viewer) box(p *pane) overlay.Box {
	var projection mgl64.Mat4
	for i, element := range p.projection {
		projection[i] = float64(element)
	}
	low, high := p.camera.Bounds.Exact()
	return overlay.Box{Pane: p.area, ToClip: projection.Mul4(p.camera.ExactView()), Low: low, High: high, Unit: v.lengthUnit()}
}

// makeRoomForBox backs a fitted camera away, so that the box's labels show.
func (v *Viewer) makeRoomForBox() error {
	var shares [2]float32
	if p := v.paneOf(control.Whole); p != nil && v.shows(Box) {
		if err := v.beginPainting(); err != nil {
			return err
		}
		room := v.hud.painter.BoxRoom().Mul(2)
		shares = [2]float32{min(float32(room.X)/float32(p.area.Dx()), 0.5), min(float32(room.Y)/float32(p.area.Dy()), 0.5)}
	}
	if v.control.LeaveRoom(shares) {
		v.aim()
	}
	return nil
}

// drawBehind draws the edges of the box that the scene hides.
func (v *Viewer) drawBehind() error {
	p := v.paneOf(control.Whole)
	if p == nil || !v.shows(Box) {
		return nil
	}
	if err := v.beginPainting(); err != nil {
		return err
	}
	box := v.box(p)
	v.hud.painter.BoxBehind(&box)
	return v.hud.painter.Draw()
}
