package embedded

import (
	"fmt"

	"github.com/go-cugl/cugl/viewer/internal/control"
)

// Slider is a number of the program's that the window, the page and view states can set.
//
// Every control needs a Name that no other has. Its Value is changed, and its callbacks
// are called, between updates on the viewer's goroutine, also while paused. The program
// may write to Value there too, which calls nothing. See docs/controls.md.
type Slider struct {
	Name     string
	Value    *float32
	Min, Max float32
	Step     float32      // between the slider's positions; 0 for none
	Changed  func() error // optional; an error is shown to the user
}

// Checkbox is a switch of the program's. [Slider] says what all controls share.
type Checkbox struct {
	Name    string
	Value   *bool
	Changed func() error // optional
}

// Choice is one of some named options. A view state keeps the option's name.
type Choice struct {
	Name    string
	Value   *int // an index into Options
	Options []string
	Changed func() error // optional
}

// Text is one line of at most 256 characters that the user can edit.
type Text struct {
	Name  string
	Value *string
	// ReadOnly makes it a text that only the program changes, of any length. View states leave it out.
	ReadOnly bool
	Check    func(text string) error // optional; an error refuses the text, and is shown
	Changed  func() error            // optional
}

// Button calls the program. An error from Press is shown to the user.
type Button struct {
	Name  string
	Press func() error
}

// Plot is a line chart of a number, whose points go to the [Series] that [Viewer.AddPlot] returns.
type Plot struct {
	Name     string
	Units    string
	Min, Max float64 // of y; default those of the points on show
	Log      bool    // y is logarithmic
	Span     float64 // how far back in x it reaches; default to the first point
	// InPicture makes it an overlay too, which saved pictures and videos have. The user can switch that.
	InPicture bool
}

// Series is a plot's points. It belongs to the viewer's goroutine. A nil one does nothing.
type Series struct{ points *control.Series }

// Add takes a point, such as a time and a value, and allocates nothing. Memory is fixed: a
// long run keeps the lowest and highest y of each short stretch. An x that goes back starts
// the plot afresh, one that is not finite is ignored, and a y that is not finite leaves a gap.
func (s *Series) Add(x, y float64) {
	if s != nil && s.points != nil {
		s.points.Add(x, y)
	}
}

// Clear drops every point.
func (s *Series) Clear() {
	if s != nil && s.points != nil {
		s.points.Clear()
	}
}

// AddSlider declares a slider. Controls show in the order in which they are declared, which may be at any time.
func (v *Viewer) AddSlider(s Slider) error {
	return v.declare("slider", s.Name, func() error { return v.control.AddSlider(control.Slider(s)) })
}

// AddCheckbox declares a check box.
func (v *Viewer) AddCheckbox(c Checkbox) error {
	return v.declare("check box", c.Name, func() error { return v.control.AddCheckbox(control.Checkbox(c)) })
}

// AddChoice declares a choice.
func (v *Viewer) AddChoice(c Choice) error {
	return v.declare("choice", c.Name, func() error { return v.control.AddChoice(control.Choice(c)) })
}

// AddText declares a text.
func (v *Viewer) AddText(t Text) error {
	return v.declare("text", t.Name, func() error { return v.control.AddText(control.Text(t)) })
}

// AddButton declares a button.
func (v *Viewer) AddButton(b Button) error {
	return v.declare("button", b.Name, func() error { return v.control.AddButton(control.Button(b)) })
}

// AddPlot declares a plot, which has no points yet.
func (v *Viewer) AddPlot(p Plot) (*Series, error) {
	var s Series
	if err := v.declare("plot", p.Name, func() (err error) {
		s.points, err = v.control.AddPlot(control.Plot(p))
		return err
	}); err != nil {
		return nil, err
	}
	return &s, nil
}

// RemoveControl takes away the control or plot of that name, and says whether there was one.
func (v *Viewer) RemoveControl(name string) bool {
	return v.check() == nil && v.control.RemoveControl(name)
}

// OnKey has press called for a key in the window or the page, and lists it in the help.
// A key is the character that it types, so "j" and "J" differ, or one of Enter, Backspace,
// Delete, ArrowLeft, ArrowRight, ArrowUp, ArrowDown, PageUp, PageDown, Home and End. One that
// the viewer uses is refused. A later call replaces an earlier, and a nil press frees the key.
func (v *Viewer) OnKey(key, help string, press func() error) error {
	return v.declare("key", key, func() error { return v.control.Bind(control.Binding{Key: key, Help: help, Press: press}, false) })
}

// OverrideKey is [Viewer.OnKey] for a key that the viewer may use itself, but for those of the help.
func (v *Viewer) OverrideKey(key, help string, press func() error) error {
	return v.declare("key", key, func() error { return v.control.Bind(control.Binding{Key: key, Help: help, Press: press}, true) })
}

func (v *Viewer) declare(kind, name string, add func() error) error {
	if err := v.check(); err != nil {
		return err
	}
	if err := add(); err != nil {
		return badOptions(fmt.Errorf("%s %.40q: %w", kind, name, err))
	}
	return nil
}
