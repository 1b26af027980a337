package viewer

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-cugl/cugl/render/window"
)

const (
	orbitPerSide = math.Pi // radians for a drag as long as the picture's shorter side
	zoomPerStep  = 1.15
)

// keyNames are those that browsers use, for the keys that print nothing.
var keyNames = map[window.Key]string{
	window.KeyEscape: "Escape", window.KeyTab: "Tab", window.KeyF1: "F1",
	window.KeyArrowLeft: "ArrowLeft", window.KeyArrowRight: "ArrowRight", window.KeyArrowUp: "ArrowUp", window.KeyArrowDown: "ArrowDown",
	window.KeyPageUp: "PageUp", window.KeyPageDown: "PageDown", window.KeyHome: "Home", window.KeyEnd: "End",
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

func (v *Viewer) handle(e *window.Event) {
	switch e.Kind {
	case window.MouseMove, window.MouseDown, window.MouseUp, window.Scroll, window.Leave:
		v.point(e)
	case window.Text: // as typed, so that letters follow the keyboard's layout
		if e.Rune != ' ' {
			v.report(v.press(string(e.Rune), true))
		}
	case window.KeyDown:
		if name, named := keyNames[e.Key]; named {
			v.report(v.press(name, true))
		} else if e.Key == ' ' && !e.Repeat {
			v.report(v.press(" ", true))
		}
	case window.Drop:
		v.report(v.drop(e.Paths))
	case window.Resize, window.Expose:
		v.stale = true
	}
}

// report shows why a key or a drop failed, which is no reason to end the program.
func (v *Viewer) report(err error) {
	if err != nil {
		v.notify(err.Error())
	}
}

func (v *Viewer) point(e *window.Event) {
	v.mouse.note(e, v.frame.Width, v.frame.Height)
	v.hud.probeWanted = true
	if !v.rig.hasHome { // moving it now would pass for the program's choice of camera
		return
	}
	before := v.rig.camera
	switch {
	case e.Kind == window.MouseMove:
		v.drag(e)
	case e.Kind == window.Scroll && e.Mods&window.Control != 0:
		v.report(v.moveSlice(v.mouse.wholeSteps(e.DY)))
	case e.Kind == window.Scroll:
		v.zoom(e)
	}
	v.stale = v.stale || v.rig.camera != before
}

// drag makes the scene follow the cursor.
func (v *Viewer) drag(e *window.Event) {
	side := float64(min(v.frame.Width, v.frame.Height))
	right, up := float32(e.DX/side), float32(-e.DY/side)
	left := e.Held&window.Left != 0
	turn := left && !v.opts.KeepLeftButton
	switch {
	case e.Held&(window.Right|window.Middle) != 0, left && e.Mods&window.Shift != 0, turn && v.opts.Flat:
		v.rig.camera.Pan(right, up)
	case turn:
		v.rig.camera.Orbit(-right*orbitPerSide, -up*orbitPerSide)
	}
}

// zoom keeps in place what is under the cursor, at the target's depth.
func (v *Viewer) zoom(e *window.Event) {
	camera := &v.rig.camera
	before := camera.Distance
	camera.Zoom(float32(math.Pow(zoomPerStep, e.DY)))
	width, height := float64(v.frame.Width), float64(v.frame.Height)
	back := float64(1-before/camera.Distance) / min(width, height)
	camera.Pan(float32(back*(e.X-width/2)), float32(back*(height/2-e.Y)))
}

// drop takes view states last, since they refer to the layers that a file brings.
func (v *Viewer) drop(paths []string) error {
	var files, states []string
	for _, path := range paths {
		if strings.EqualFold(filepath.Ext(path), ".json") {
			states = append(states, path)
		} else {
			files = append(files, path)
		}
	}
	switch {
	case len(files) > 0 && v.onDrop == nil:
		return errors.New("this program opens no files, only view states")
	case len(files) > 1 || len(states) > 1:
		return errors.New("drop one file at a time; for a DICOM series, drop its folder")
	case len(files) == 1:
		v.stale, v.hud.notice = true, ""
		v.server.dataChanged()
		if err := v.onDrop(files[0]); err != nil {
			return err
		}
	}
	if len(states) == 1 {
		return v.loadState(states[0])
	}
	return nil
}
