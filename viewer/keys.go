package viewer

import (
	"strings"
	"unicode"
)

// helpRows are the controls, as the window and the page list them.
func (v *Viewer) helpRows() [][2]string {
	rows := [][2]string{{"Drag", "Orbit"}, {"Right or Shift drag", "Pan"}, {"Wheel", "Zoom to the cursor"}}
	if v.opts.KeepLeftButton {
		rows = rows[1:]
	} else if v.opts.Flat {
		rows[1][0] = "Drag"
		rows = rows[1:]
	}
	if !v.opts.Flat {
		rows = append(rows, [][2]string{{"x y z", "Look along an axis; Shift: other side"}, {"o", "Parallel or perspective"}}...)
	}
	return append(rows, keyRows...)
}

var keyRows = [][2]string{
	{"r", "Reset the camera"},
	{"Space", "Pause or play"},
	{".", "One step"},
	{"Left Right Home End", "Go through time"},
	{"Tab  v", "Next layer; show or hide it"},
	{"m  c  p", "Next mode, colour map, preset"},
	{"+ -", "Narrow or widen the range"},
	{"[ ]", "Move the range, or the iso value"},
	{"a", "Fit the range to the data"},
	{"1 2 3", "Slice across x, y, z; again to remove"},
	{"Up Down PgUp PgDn", "Move the slice; also Ctrl and the wheel"},
	{"b  g  t  i", "Colour bar, axes, timing, value"},
	{"s  w", "Save the picture, the view state"},
	{"h", "This help"},
}

// press does what a key stands for, by its name in a browser. Only the window's
// keys can quit or write files.
func (v *Viewer) press(key string, inWindow bool) error {
	if inWindow && v.pressInWindow(strings.ToLower(key)) {
		return nil
	}
	v.server.viewChanged()
	way := 1 // Shift goes the other way
	if len(key) == 1 && unicode.IsUpper(rune(key[0])) {
		way = -1
	}
	before := v.view()
	defer func() {
		v.stale = v.stale || v.rig.camera != before.Camera || uint8(v.opts.Overlays) != before.Overlays
	}()
	switch key = strings.ToLower(key); key {
	case "x", "y", "z":
		v.lookAlong(int(key[0]-'x'), float32(way))
	case "o":
		v.rig.camera.Ortho = !v.rig.camera.Ortho || v.opts.Flat
	case "r":
		v.rig.reset()
	case " ":
		v.setPaused(!v.resting())
		v.notifyPause()
	case ".":
		v.step()
	case "b":
		v.opts.Overlays ^= ColorBar
	case "g":
		v.opts.Overlays ^= Axes
	case "t":
		v.opts.Overlays ^= Timing
	case "i":
		v.hud.noValue, v.hud.probeWanted = !v.hud.noValue, true
	case "arrowleft", "arrowright", "home", "end":
		return v.scrub(key)
	default:
		return v.pressForLayer(key, way)
	}
	return nil
}

func (v *Viewer) pressInWindow(key string) (taken bool) {
	h := &v.hud
	switch {
	case key == "h", key == "?", key == "f1", key == "escape" && h.help:
		h.help, h.stale = !h.help, true
	case key == "q", key == "escape":
		v.quit = true
	case key == "s":
		h.screenshot, v.stale = true, true
	case key == "w":
		v.saveNumbered(".json", v.saveState)
	default:
		return false
	}
	return true
}

func (v *Viewer) pressForLayer(key string, way int) error {
	switch key {
	case "tab":
		v.selectNext()
	case "v":
		v.toggleLayer()
	case "m":
		return v.nextMode(way)
	case "c":
		return v.nextColormap(way)
	case "p":
		return v.nextPreset(way)
	case "+", "=":
		return v.changeRange(1/rangeFactor, 0)
	case "-":
		return v.changeRange(rangeFactor, 0)
	case "[":
		return v.changeRange(1, -rangeShift)
	case "]":
		return v.changeRange(1, rangeShift)
	case "a":
		return v.refit(v.selected())
	case "1", "2", "3":
		return v.toggleSlice(int(key[0] - '1'))
	case "arrowup":
		return v.moveSlice(1)
	case "arrowdown":
		return v.moveSlice(-1)
	case "pageup":
		return v.moveSlice(10)
	case "pagedown":
		return v.moveSlice(-10)
	}
	return nil
}

func (v *Viewer) lookAlong(axis int, sign float32) {
	if !v.opts.Flat && v.rig.hasHome {
		v.rig.lookAlong(axis, sign)
	}
}

func (v *Viewer) notifyPause() {
	switch {
	case !v.running():
	case v.paused:
		v.notify("Paused")
	default:
		v.notify("Playing")
	}
}
