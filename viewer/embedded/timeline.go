package embedded

import (
	"github.com/go-cugl/cugl/viewer/internal/control"
)

// Timeline is a series of frames that can be played, stepped and scrubbed.
type Timeline struct {
	Frames int
	Rate   float64 // frames a second; at 0 it does not play
	// Show updates the layers to a frame, counted from 0. The viewer takes frame 0
	// to be showing at first. In a window or a page, an error holds the timeline
	// where it is, and is shown; elsewhere it ends Run.
	Show func(frame int) error
}

// SetTimeline replaces the timeline; the zero value removes it. It plays in a
// loop, and falls behind rather than skip a frame.
func (v *Viewer) SetTimeline(t Timeline) error {
	if err := v.check(); err != nil {
		return err
	}
	return badOptions(v.control.SetTimeline(control.Timeline(t)))
}
