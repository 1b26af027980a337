package control

import (
	"errors"
	"fmt"
	"math"
)

// Timeline is a series of frames. The viewer's type of this name describes it.
type Timeline struct {
	Frames int
	Rate   float64
	Show   func(frame int) error
}

// clock is the passing of time: the program's updates, and a timeline's frames.
type clock struct {
	Timeline
	frame            int
	shown            float64 // how long it has been, in frames
	held             bool    // by choosing a frame
	paused, stepping bool
	timelines        int // how many there have been
}

// SetTimeline replaces the timeline; the zero value removes it.
func (c *Controller) SetTimeline(t Timeline) error {
	switch {
	case t.Frames < 0 || !(t.Rate >= 0) || math.IsInf(t.Rate, 0):
		return fmt.Errorf("a timeline of %d frames at %v a second: use finite numbers from 0 up", t.Frames, t.Rate)
	case t.Frames > 0 && t.Show == nil:
		return errors.New("a timeline needs a Show")
	}
	c.clock = clock{Timeline: t, paused: c.clock.paused, stepping: c.clock.stepping, timelines: c.clock.timelines + 1}
	c.PanelChanged()
	return nil
}

// Frame is the timeline's.
func (c *Controller) Frame() int { return c.clock.frame }

// Frames is how many the timeline has.
func (c *Controller) Frames() int { return c.clock.Frames }

// Rate is the timeline's frames a second.
func (c *Controller) Rate() float64 { return c.clock.Rate }

// Running is whether there is anything to pause.
func (c *Controller) Running() bool { return c.Live || c.clock.Frames > 1 || c.Flying() }

// Paused is whether the user has stopped the updates.
func (c *Controller) Paused() bool { return c.clock.paused }

// Resting is whether the user has stopped time, by pausing or by choosing a frame.
func (c *Controller) Resting() bool { return c.clock.paused || c.clock.held }

// Stepping is whether the user has asked for a step that has yet to show.
func (c *Controller) Stepping() bool { return c.clock.stepping }

// EndStep says that it has shown.
func (c *Controller) EndStep() { c.clock.stepping = false }

// Playing is whether the timeline goes on unless it is paused.
func (c *Controller) Playing() bool { return c.clock.Frames > 1 && c.clock.Rate > 0 && !c.clock.held }

// Pass shows the next frame if it is due after dt seconds, or a step asks for it.
// If that fails, the timeline holds the frame that it has.
func (c *Controller) Pass(dt float64) (changed bool, err error) {
	t := &c.clock
	if !c.Playing() && (!t.stepping || t.Frames < 2) {
		return false, nil
	}
	if changed = t.stepping || t.shown > 1-1e-9; changed {
		t.shown = min(max(t.shown-1, 0), 1)
		if err := t.show((t.frame + 1) % t.Frames); err != nil {
			t.held, t.shown = true, 0
			return false, err
		}
	}
	t.shown += dt * t.Rate
	return changed, nil
}

func (t *clock) show(frame int) (err error) {
	if frame != t.frame {
		err = t.Show(frame)
	}
	if err == nil {
		t.frame = frame
	}
	return err
}

// holdFrame goes before an edit's other changes, since loading a frame may fail.
func (e *edit) holdFrame(frame int) error {
	t, timeline := &e.clock, e.clock.timelines
	if frame >= max(t.Frames, 1) {
		return fmt.Errorf("there are frames 0 to %d, not %d", max(t.Frames, 1)-1, frame)
	}
	c := e.Controller
	hold := change{variable{
		address: address{name: "frame"}, label: "Frame",
		get: func() any {
			if t.timelines != timeline {
				return nil
			}
			return t.frame
		},
		put: func(frame any) error {
			if err := t.show(frame.(int)); err != nil {
				return fmt.Errorf("frame: %w", err)
			}
			t.held, t.shown = t.Frames > 1, 0
			c.DataChanged()
			return nil
		},
	}, frame}
	e.changes = append([]change{hold}, e.changes...)
	return nil
}

func (e *edit) seek(command Command) error {
	n := e.clock.Frames
	if n < 2 {
		return errors.New("there is no time series")
	}
	frame, isEnd := map[string]int{"first": 0, "last": n - 1}[command.Name]
	if !isEnd {
		frame = (e.clock.frame + int(math.Mod(command.Steps, float64(n))) + n) % n
	}
	e.notice = fmt.Sprintf("Frame %d of 0 to %d", frame, n-1)
	return e.holdFrame(frame)
}

func (e *edit) setPaused(paused bool) error {
	t := &e.clock
	e.then(func() { t.paused, t.stepping, t.held = paused && e.Running(), t.stepping && paused, false })
	return nil
}

func (e *edit) togglePlay(Command) error {
	if e.Running() {
		e.notice = map[bool]string{false: "Paused", true: "Playing"}[e.Resting()]
	}
	return e.setPaused(!e.Resting())
}

// step pauses after one more update, or frame of the timeline.
func (e *edit) step(Command) error {
	e.then(func() { e.clock.paused, e.clock.stepping = e.Running(), e.Running() })
	return nil
}
