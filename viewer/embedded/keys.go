package embedded

import (
	"slices"
	"strings"

	"github.com/go-cugl/cugl/viewer/internal/control"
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
	if !v.opts.Flat && !v.opts.KeepLeftButton {
		rows = append(rows, [2]string{"Ctrl drag", "Move the key light"})
	}
	if !v.opts.Flat {
		rows = append(rows, [][2]string{{"x y z", "Look along an axis; Shift: other side"}, {"o", "Parallel or perspective"}}...)
	}
	if rows = append(rows, keyRows...); v.opts.Window {
		rows = slices.Insert(rows, len(rows)-1, [2]string{"F2", "The window's panel: use it by keys; fold it"})
	}
	return v.withProgramKeys(rows)
}

// withProgramKeys puts the program's keys first, and takes those that it overrides out of the viewer's rows.
func (v *Viewer) withProgramKeys(rows [][2]string) [][2]string {
	var own [][2]string
	for _, b := range v.control.Bindings() {
		label := strings.NewReplacer(" ", "Space", "Arrow", "", "PageUp", "PgUp", "PageDown", "PgDn").Replace(b.Key)
		own = append(own, [2]string{label, b.Help})
		rows = slices.DeleteFunc(rows, func(row [2]string) bool { return row[0] == label })
		for i, row := range rows {
			if slices.Contains(strings.Fields(row[0]), label) && !strings.Contains(row[0], "drag") {
				rows[i][1] += " (not " + label + " here)"
			}
		}
	}
	return append(own, rows...)
}

var keyRows = [][2]string{
	{"r", "Reset the camera"},
	{"Space", "Pause or play"},
	{".", "One step"},
	{"Left Right Home End", "Go through time"},
	{"Tab  v", "Next layer; show or hide it"},
	{"m  c  p", "Next mode, colour map, preset"},
	{"e", "Next light: plain, shadows, traced"},
	{"+ -", "Narrow or widen the range"},
	{"[ ]", "Move the range, or the iso value"},
	{"a", "Fit the range to the data"},
	{"1 2 3", "Slice across x, y, z; again to remove"},
	{"Up Down PgUp PgDn", "Move the slice; also Ctrl and the wheel"},
	{"4  k", "Panes of slices; their crosshair"},
	{"Pane: drag, wheel", "Move the cursor; go through slices"},
	{"Pane: right drag", "Contrast and brightness"},
	{"Pane: Shift drag, Ctrl wheel", "Pan, zoom"},
	{"Ctrl+Z  Ctrl+Y", "Undo, redo"},
	{"b  g  t  i", "Colour bar, axes, timing, value"},
	{"l  d  n", "Scale bar, box, step and time"},
	{"f  F", "Add a keyframe; play or stop the flight"},
	{"s  w", "Save the picture, the view state"},
	{"h", "This help"},
}

// press does what a key stands for, by its name in a browser, after a ^ if Ctrl
// is held. Only the window's keys can quit or write files.
func (v *Viewer) press(key string, inWindow bool) error {
	if bound, err := v.control.PressBound(key); bound {
		return err
	}
	if command, known := control.ForKey(key); known {
		return v.do(v.forPanes(command))
	}
	h := &v.hud
	switch key = strings.ToLower(key); {
	case key == "i":
		h.noValue, h.probeWanted = !h.noValue, true
	case !inWindow:
	case key == "h", key == "?", key == "f1", key == "escape" && h.help:
		h.help = !h.help
	case key == "q", key == "escape":
		v.quit = true
	case key == "s":
		h.screenshot = true
		v.control.PictureChanged()
	case key == "w":
		v.saveNumbered(".json", v.saveState)
	}
	return nil
}
