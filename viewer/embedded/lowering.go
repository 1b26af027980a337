package embedded

import (
	"math"
	"slices"
	"time"

	"github.com/go-cugl/cugl/viewer/internal/control"
)

// hurriedRays leaves a software OpenGL its share of a fifteenth of a second. Tests change it.
var hurriedRays = 40 * time.Millisecond

// The full picture may be slow, so it waits to see whether a gesture goes on, and longer while a button is held.
const hurryLasts, hurryLastsHeld = 150 * time.Millisecond, 500 * time.Millisecond

// hurry is the time in which someone drags or turns the wheel, and a slow picture is drawn with fewer rays.
type hurry struct {
	gesture string    // of the last command
	spared  string    // during which a picture was saved
	asked   bool      // by a command that has yet to be drawn
	drawn   time.Time // when the last such was
	lowered bool      // the picture on show is
}

// note hurries for the camera at once, and for a control once it has moved twice.
func (h *hurry) note(c *control.Command) {
	if c.Gesture != "" && c.Gesture != h.spared && (c.Gesture == h.gesture || slices.Contains([]string{"orbit", "pan", "zoom"}, c.Action)) {
		h.asked = true
	}
	h.gesture = c.Gesture
}

// end has pictures drawn in full until another gesture begins.
func (h *hurry) end() { h.spared, h.asked, h.drawn = h.gesture, false, time.Time{} }

func (v *Viewer) hurryLeft() time.Duration {
	if v.mouse.dragging {
		return time.Until(v.hurry.drawn.Add(hurryLastsHeld))
	}
	return time.Until(v.hurry.drawn.Add(hurryLasts))
}

// hurried calls draw, which lowers the resolution if there is need, unless the picture is to be saved.
func (v *Viewer) hurried(saved bool, draw func() error) error {
	if !v.opts.watched() {
		return draw()
	}
	h, view := &v.hurry, v.scene.View()
	if view.SetTimeLimit(math.MaxInt64); !saved && (h.asked || v.hurryLeft() > 0) {
		view.SetTimeLimit(hurriedRays)
	}
	err := draw()
	if h.lowered = view.Lowered() && v.paneOf(control.Whole) != nil; h.asked {
		h.asked, h.drawn = false, time.Now()
	}
	return err
}

// untilFull is how long the picture on show may stay.
func (v *Viewer) untilFull() time.Duration {
	if !v.hurry.lowered {
		return idleWait
	}
	return max(v.hurryLeft(), 0)
}

// restoreResolution asks for the full picture once that is due.
func (v *Viewer) restoreResolution() {
	if v.untilFull() == 0 {
		v.hurry.lowered = false
		v.control.PictureChanged()
	}
}
