package embedded

import (
	"image"
	"math"
	"strconv"
	"time"
	"unicode"

	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

const (
	orbitPerSide = math.Pi // radians for a drag as long as the picture's shorter side
	// wheelRest ends a turn of the wheel, which is undone as one.
	wheelRest = 500 * time.Millisecond
)

// keyNames are those that browsers use, for the keys that print nothing.
var keyNames = map[event.Key]string{
	event.KeyEscape: "Escape", event.KeyTab: "Tab", event.KeyEnter: "Enter", event.KeyBackspace: "Backspace", event.KeyDelete: "Delete",
	event.KeyF1:        "F1",
	event.KeyArrowLeft: "ArrowLeft", event.KeyArrowRight: "ArrowRight", event.KeyArrowUp: "ArrowUp", event.KeyArrowDown: "ArrowDown",
	event.KeyPageUp: "PageUp", event.KeyPageDown: "PageDown", event.KeyHome: "Home", event.KeyEnd: "End",
}

// handleEvents waits up to timeout for the window or a page.
func (v *Viewer) handleEvents(timeout time.Duration) error {
	events, err := v.surface.Wait(timeout)
	for i := range events {
		v.handle(&events[i])
	}
	v.server.receive()
	v.quit = v.quit || v.surface.ShouldClose()
	return err
}

func (v *Viewer) handle(e *event.Event) {
	if v.panel.Handle(e) {
		v.mouse.inside = v.mouse.inside && (e.Kind == event.KeyDown || e.Kind == event.Text) // the panel hides the value below it
		return
	}
	switch e.Kind {
	case event.MouseMove, event.MouseDown, event.MouseUp, event.Scroll, event.Leave:
		v.point(e)
	case event.Text: // as typed, so that letters follow the keyboard's layout
		if e.Rune != ' ' {
			v.report(v.press(string(e.Rune), true))
		}
	case event.KeyDown:
		if e.Key == event.KeyEscape && e.Repeat { // having closed something, it must not go on to quit
			return
		}
		if name, named := keyNames[e.Key]; named {
			v.report(v.press(name, true))
		} else if e.Key == ' ' && !e.Repeat {
			v.report(v.press(" ", true))
		} else if e.Rune != 0 && e.Mods&event.Shift != 0 {
			v.report(v.press("^"+string(unicode.ToUpper(e.Rune)), true))
		} else if e.Rune != 0 {
			v.report(v.press("^"+string(e.Rune), true))
		}
	case event.Drop:
		v.report(v.drop(e.Paths, e.Mods&(event.Control|event.Shift) != 0))
	case event.Resize, event.Expose:
		v.control.PictureChanged()
	}
}

// do is for what a user asks.
func (v *Viewer) do(command control.Command) error {
	paused := v.control.Paused()
	v.hurry.note(&command)
	err := v.control.Do(command)
	if paused != v.control.Paused() {
		v.mouse.forget()
	}
	return err
}

// report shows why a key or a drop failed, which is no reason to end the program.
func (v *Viewer) report(err error) {
	if err != nil {
		v.notify(err.Error())
	}
}

func (v *Viewer) point(e *event.Event) {
	p := v.gripped(e)
	v.mouse.note(e, v.frame.Width, v.frame.Height)
	if p == nil || p.area != v.frame.area { // the program's Pointer is for the main pane alone
		v.mouse.held, v.mouse.clicked = false, false
	}
	v.hud.probeWanted = true
	if e.Kind == event.MouseDown || e.Kind == event.MouseUp {
		v.gesture.number++
	}
	var command control.Command
	switch {
	case p == nil:
	case p.sliced:
		command = v.onSlice(p, e)
	case e.Kind == event.MouseUp:
		v.report(v.placeByClick())
	default:
		command = v.onScene(p.area, e)
	}
	if command.Action != "" {
		command.Gesture = v.gesture.name(command.Action, v.mouse.dragging)
		v.report(v.do(command))
	}
}

// onScene is the command for an event in the whole scene's pane. Its Action is empty if there is none.
func (v *Viewer) onScene(area image.Rectangle, e *event.Event) control.Command {
	side, left := float64(min(area.Dx(), area.Dy())), e.Held&event.Left != 0
	middleX, middleY := float64(area.Min.X+area.Max.X)/2, float64(area.Min.Y+area.Max.Y)/2
	turn := left && !v.opts.KeepLeftButton
	switch {
	case e.Kind == event.Scroll && e.Mods&event.Control != 0:
		return control.Command{Action: "move-slice", Steps: v.mouse.wholeSteps(e.DY)}
	case e.Kind == event.Scroll:
		return control.Command{Action: "zoom", Steps: e.DY, By: [2]float64{(e.X - middleX) / side, (middleY - e.Y) / side}}
	case e.Kind != event.MouseMove:
	case e.Held&(event.Right|event.Middle) != 0, left && e.Mods&event.Shift != 0, turn && v.opts.Flat:
		return control.Command{Action: "pan", By: [2]float64{e.DX / side, -e.DY / side}}
	case turn && e.Mods&event.Control != 0:
		return control.Command{Action: "aim-light", By: [2]float64{(e.X - middleX) / side, (middleY - e.Y) / side}}
	case turn:
		return control.Command{Action: "orbit", By: [2]float64{-e.DX / side * orbitPerSide, e.DY / side * orbitPerSide}}
	}
	return control.Command{}
}

// gesture numbers drags and turns of the wheel.
type gesture struct {
	number int
	action string
	last   time.Time
}

// name stays the same while a button is held, or the wheel goes on turning for the same action.
func (g *gesture) name(action string, held bool) string {
	if !held && (action != g.action || time.Since(g.last) > wheelRest) {
		g.number++
	}
	g.action, g.last = action, time.Now()
	return "pointer " + strconv.Itoa(g.number)
}
