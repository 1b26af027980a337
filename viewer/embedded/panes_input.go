package embedded

import (
	"math"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

const (
	// A drag as long as a pane's shorter side widens the range on slices by
	// contrastPerSide, or moves it by brightnessPerSide of its width.
	contrastPerSide, brightnessPerSide = 8, 1.5
	// clickReach is how many pixels the pointer may stray in a click.
	clickReach = 3
)

// grip is which pane the pointer works on: the one that it is over, or that a drag began in.
type grip struct {
	kind     control.Pane
	inPane   bool
	held     bool
	from     mgl32.Vec2
	clicking bool // the left button went down there, and the pointer has stayed
}

func (g *grip) onSlice() bool { return g.inPane && g.kind != control.Whole }

// gripped follows an event, and gives its pane or nil.
func (v *Viewer) gripped(e *event.Event) *pane {
	g, pixel := &v.grip, mgl32.Vec2{float32(e.X), float32(e.Y)}
	if !g.held || e.Kind == event.MouseDown && e.Held&(e.Held-1) == 0 {
		p := v.paneAt(pixel)
		if g.inPane = p != nil; g.inPane {
			g.kind = p.kind
		}
	}
	if g.held = e.Held != 0; e.Kind == event.MouseDown {
		g.from, g.clicking = pixel, e.Held == event.Left && e.Mods == 0
	}
	g.clicking = g.clicking && pixel.Sub(g.from).Len() <= clickReach*v.control.Scale
	if !v.hasSlices() {
		return v.paneOf(control.Whole) // which has its margins too
	} else if !g.inPane {
		return nil
	}
	return v.paneOf(g.kind)
}

// onSlice is the command for an event in a slice's pane. Its Action is empty if there is none.
func (v *Viewer) onSlice(p *pane, e *event.Event) control.Command {
	at, left, moved := p.pointAt(e.X, e.Y), e.Held&event.Left != 0, e.Kind == event.MouseMove
	side := float64(min(p.area.Dx(), p.area.Dy()))
	switch {
	case e.Kind == event.Scroll && e.Mods&(event.Control|event.Shift) != 0: // the page sends a pinch with Shift
		return control.Command{Action: "zoom-slices", Steps: e.DY, At: at}
	case e.Kind == event.Scroll:
		if steps := v.mouse.wholeSteps(e.DY); steps != 0 {
			return control.Command{Action: "scroll", Name: p.kind.String(), Steps: steps}
		}
	case moved && (e.Held&event.Middle != 0 || left && e.Mods&event.Shift != 0):
		return control.Command{Action: "pan-slices", At: p.section.Right.Mul(e.DX * p.unit).Sub(p.section.Up.Mul(e.DY * p.unit))}
	case moved && e.Held&event.Right != 0:
		return control.Command{Action: "contrast", By: [2]float64{math.Pow(contrastPerSide, e.DX/side), brightnessPerSide * e.DY / side}}
	case v.opts.KeepLeftButton && p.area == v.frame.area:
	case (moved || e.Kind == event.MouseDown) && e.Held == event.Left && e.Mods&event.Shift == 0:
		return control.Command{Action: "place", Name: p.kind.String(), At: at}
	}
	return control.Command{}
}

// placeByClick moves the cursor to what was clicked in the whole scene.
func (v *Viewer) placeByClick() error {
	clicked := v.grip.clicking && v.hasSlices() && !v.opts.KeepLeftButton
	if v.grip.clicking = false; !clicked {
		return nil
	}
	hit, found, err := v.pick(v.grip.from)
	if err != nil || !found {
		return err
	}
	at := [3]float64{float64(hit.World[0]), float64(hit.World[1]), float64(hit.World[2])}
	if volume, is := hit.Layer.(*scene.Volume); is { // whose indices are exact far from the origin too
		at = volume.ExactModel().Mul4x1([4]float64{float64(hit.Index.X), float64(hit.Index.Y), float64(hit.Index.Z), 1}).Vec3()
	}
	return v.do(control.Command{Action: "place", At: at})
}

// forPanes gives the keys for slices and ranges to the slice that the pointer was
// last over, or else the last, unless the pointer is over the whole scene.
func (v *Viewer) forPanes(command control.Command) control.Command {
	if !v.hasSlices() || v.mouse.inside && v.grip.inPane && v.grip.kind == control.Whole {
		return command
	}
	switch command.Action {
	case "range":
		if _, is := v.control.Selected().(*scene.Volume); is {
			command.Action = "contrast"
		}
	case "move-slice":
		for i := range v.panes {
			if p := &v.panes[i]; p.sliced && command.Name != v.grip.kind.String() {
				command.Action, command.Name = "scroll", p.kind.String()
			}
		}
	}
	return command
}

// valuesAtPointer describes what the pointer hovers over, or in a drag on a slice what is at the cursor.
func (v *Viewer) valuesAtPointer() (string, error) {
	switch p := v.paneAt(v.mouse.pixel); {
	case v.mouse.dragging:
		cursor, _ := v.control.Cursor()
		return v.valuesAt(cursor)
	case p != nil && p.sliced:
		return v.valuesAt(p.pointAt(float64(v.mouse.pixel.X()), float64(v.mouse.pixel.Y())))
	}
	hit, found, err := v.pick(v.mouse.pixel)
	if !found {
		return "", err
	}
	return describeHit(hit), err
}

// valuesAt has every volume that shows, since on a slice they lie over each other.
func (v *Viewer) valuesAt(point mgl64.Vec3) (string, error) {
	var values []string
	for l := range v.scene.Layers() {
		if volume, is := l.(*scene.Volume); is && volume.Visible() {
			hit, found, err := volume.At(v.stream, point)
			if err != nil {
				return "", err
			} else if found && !(volume.IsLabelMap() && hit.Value == 0) {
				values = append(values, describeHit(hit))
			}
		}
	}
	return strings.Join(values, "  ·  "), nil
}
