package viewer

import (
	"math"
	"time"
	"unicode"

	"github.com/go-cugl/cugl/render/window"
)

const (
	orbitPerSide = math.Pi // radians for a drag as long as the picture's shorter side
	zoomPerStep  = 1.15
)

// handleEvents waits up to timeout, and reports whether the picture must be drawn again.
func (v *Viewer) handleEvents(timeout time.Duration) (changed bool, err error) {
	events, err := v.surface.Wait(timeout)
	before := v.rig.camera
	for i := range events {
		e := &events[i]
		v.mouse.note(e)
		switch e.Kind {
		case window.MouseMove:
			v.drag(e)
		case window.Scroll:
			v.zoom(e)
		case window.KeyDown, window.Text:
			v.press(e)
		case window.Resize, window.Expose:
			changed = true
		}
	}
	if !v.rig.hasHome { // moving it now would pass for the program's choice of camera
		v.rig.camera = before
	}
	v.quit = v.quit || v.surface.ShouldClose()
	return changed || v.rig.camera != before, err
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

// zoom keeps the target in place, or in a flat view what is under the cursor.
func (v *Viewer) zoom(e *window.Event) {
	camera := &v.rig.camera
	before := camera.Distance
	camera.Zoom(float32(math.Pow(zoomPerStep, e.DY)))
	if v.opts.Flat {
		width, height := float64(v.frame.Width), float64(v.frame.Height)
		back := float64(1-before/camera.Distance) / min(width, height)
		camera.Pan(float32(back*(e.X-width/2)), float32(back*(height/2-e.Y)))
	}
}

// press takes letters as typed, so that they follow the keyboard's layout.
func (v *Viewer) press(e *window.Event) {
	switch letter := unicode.ToLower(e.Rune); {
	case e.Key == window.KeyEscape, letter == 'q':
		v.quit = true
	case e.Key == ' ' && !e.Repeat:
		v.paused = !v.paused
		v.mouse.forget()
	case letter == 'r':
		v.rig.reset()
	}
}
