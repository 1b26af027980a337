package embedded

import (
	"fmt"

	"github.com/go-cugl/cugl/viewer/internal/control"
)

// Slider is a number of the program's that the page and the view state can set.
type Slider struct {
	Name string
	// Value is changed between updates, on the viewer's goroutine.
	Value    *float32
	Min, Max float32
	Step     float32 // between the page's positions; 0 for none
}

// AddSlider declares a slider, whose name must be new.
func (v *Viewer) AddSlider(s Slider) error {
	if err := v.check(); err != nil {
		return err
	}
	if err := v.control.AddSlider(control.Slider(s)); err != nil {
		return badOptions(fmt.Errorf("slider %q: %w", s.Name, err))
	}
	return nil
}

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
