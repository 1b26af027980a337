package control

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/go-cugl/cugl/internal/property"
)

// The Type of a [Declared] control.
const (
	SliderType   = "number"
	CheckboxType = "bool"
	ChoiceType   = "choice"
	TextType     = "text"
	ReadoutType  = "readout"
	ButtonType   = "button"
	PlotType     = "plot"
)

const maxOptions = 1000

// The viewer's types of these names describe them.
type (
	Slider struct {
		Name     string
		Value    *float32
		Min, Max float32
		Step     float32
		Changed  func() error
	}
	Checkbox struct {
		Name    string
		Value   *bool
		Changed func() error
	}
	Choice struct {
		Name    string
		Value   *int
		Options []string
		Changed func() error
	}
	Text struct {
		Name     string
		Value    *string
		ReadOnly bool
		Check    func(text string) error
		Changed  func() error
	}
	Button struct {
		Name  string
		Press func() error
	}
)

// Declared is a control of the program's.
type Declared struct {
	property.Description
	ID     int     `json:"id"` // which no later control has, even of the same name
	Series *Series `json:"-"`  // a plot's

	// The program's variable is one of these. A plot's switch says whether it is in the picture.
	number *float32
	on     *bool
	index  *int
	text   *string

	check   func(string) error
	call    func() error // after a change or a press
	seen    Reading
	due     bool // call has yet to hear of a change
	removed bool
}

// Reading is a control's value, in the field that suits its type.
type Reading struct {
	Number float32
	On     bool
	Text   string // a choice's is empty while the program's index is out of range
}

// Read allocates nothing.
func (d *Declared) Read() (r Reading) {
	switch {
	case d.number != nil:
		r.Number = *d.number
	case d.on != nil:
		r.On = *d.on
	case d.text != nil:
		r.Text = *d.text
	case d.index != nil && *d.index >= 0 && *d.index < len(d.Choices):
		r.Text = d.Choices[*d.index]
	}
	return r
}

// InPicture is whether it is a plot that is an overlay too.
func (d *Declared) InPicture() bool { return d.Series != nil && d.Series.InPicture }

var errNoValue = errors.New("it needs a Value")

// Each of these declares a control, whose name must be new.

func (c *Controller) AddSlider(s Slider) error {
	switch {
	case s.Value == nil:
		return errNoValue
	case !(s.Min < s.Max) || math.IsInf(float64(s.Max-s.Min), 0):
		return fmt.Errorf("its Min %v and Max %v must be finite and ascend", s.Min, s.Max)
	case !(s.Step >= 0 && s.Step <= s.Max-s.Min):
		return fmt.Errorf("its Step %v must be from 0 to %v", s.Step, s.Max-s.Min)
	}
	if err := property.Between(*s.Value, s.Min, s.Max); err != nil {
		return fmt.Errorf("its Value %w", err)
	}
	d := &Declared{Description: property.Number(s.Min, s.Max).Description, number: s.Value, call: s.Changed}
	d.Step = property.Shortest(s.Step)
	return c.declare(s.Name, SliderType, d)
}

func (c *Controller) AddCheckbox(b Checkbox) error {
	if b.Value == nil {
		return errNoValue
	}
	return c.declare(b.Name, CheckboxType, &Declared{on: b.Value, call: b.Changed})
}

func (c *Controller) AddChoice(ch Choice) error {
	if ch.Value == nil {
		return errNoValue
	} else if len(ch.Options) < 1 || len(ch.Options) > maxOptions {
		return fmt.Errorf("it needs 1 to %d Options, not %d", maxOptions, len(ch.Options))
	}
	for i, option := range ch.Options {
		if option == "" || !utf8.ValidString(option) || slices.Contains(ch.Options[:i], option) {
			return fmt.Errorf("its option %d, %.40q, needs a name of its own, in UTF-8", i, option)
		}
	}
	if err := property.Between(*ch.Value, 0, len(ch.Options)-1); err != nil {
		return fmt.Errorf("its Value %w", err)
	}
	d := &Declared{index: ch.Value, call: ch.Changed}
	d.Choices = slices.Clone(ch.Options)
	return c.declare(ch.Name, ChoiceType, d)
}

func (c *Controller) AddText(t Text) error {
	switch {
	case t.Value == nil:
		return errNoValue
	case t.ReadOnly && (t.Check != nil || t.Changed != nil):
		return errors.New("it is ReadOnly, so Check and Changed would never be called")
	case t.ReadOnly:
		return c.declare(t.Name, ReadoutType, &Declared{text: t.Value})
	}
	if err := property.Line(TextType).Check(*t.Value); err != nil {
		return property.InField("Value", err)
	}
	return c.declare(t.Name, TextType, &Declared{text: t.Value, check: t.Check, call: t.Changed})
}

func (c *Controller) AddButton(b Button) error {
	if b.Press == nil {
		return errors.New("it needs a Press")
	}
	return c.declare(b.Name, ButtonType, &Declared{call: b.Press})
}

func (c *Controller) AddPlot(p Plot) (*Series, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	s := &Series{Plot: p, bins: make([]bin, 0, maxBins), points: make([][2]float64, 0, MaxPoints)}
	d := &Declared{Series: s, on: &s.InPicture}
	s.changed = func() {
		if d.removed {
			return
		}
		if c.revisions.Plots++; s.InPicture {
			c.PictureChanged()
		}
	}
	if err := c.declare(p.Name, PlotType, d); err != nil {
		return nil, err
	}
	s.changed()
	return s, nil
}

func (c *Controller) declare(name, kind string, d *Declared) error {
	if name == "" || !utf8.ValidString(name) || c.control(name) != nil {
		return errors.New("it needs a name of its own, in UTF-8")
	}
	c.declarations++
	d.ID, d.Name, d.Label, d.Type, d.seen = c.declarations, name, name, kind, d.Read()
	c.declared = append(c.declared, d)
	c.PanelChanged()
	c.applyAwaited(name)
	return nil
}

// RemoveControl says whether there was one of that name. Undo then passes over its steps.
func (c *Controller) RemoveControl(name string) bool {
	d := c.control(name)
	if d == nil {
		return false
	}
	if d.Series != nil {
		d.Series.changed()
	}
	d.removed = true
	// In a copy, since a callback may be doing this while the list is walked.
	c.declared = slices.DeleteFunc(slices.Clone(c.declared), func(other *Declared) bool { return other == d })
	c.PanelChanged()
	return true
}

// Controls are the program's, in the order in which it declared them.
func (c *Controller) Controls() []*Declared { return c.declared }

func (c *Controller) control(name string) *Declared {
	if i := slices.IndexFunc(c.declared, func(d *Declared) bool { return d.Name == name }); i >= 0 {
		return c.declared[i]
	}
	return nil
}

// WatchControls counts a change of the panel if the program has written to a control's variable.
func (c *Controller) WatchControls() {
	for _, d := range c.declared {
		if now := d.Read(); now != d.seen && !(isNaN(now.Number) && isNaN(d.seen.Number)) {
			d.seen = now
			c.PanelChanged()
		}
	}
}

func isNaN(n float32) bool { return math.IsNaN(float64(n)) }

func (e *edit) pressButton(command Command) error {
	d := e.control(command.Name)
	if d == nil || d.Type != ButtonType {
		return fmt.Errorf("the program has no button %.40q", command.Name)
	}
	d.due = true
	return nil
}

// tellProgram follows a command, so that callbacks see all of its values, and may send commands of their own.
func (c *Controller) tellProgram() (err error) {
	for _, d := range c.declared {
		if !d.due || d.removed {
			continue
		}
		if d.due = false; d.call != nil {
			err = errors.Join(err, c.callProgram(d.Name, d.call))
		}
	}
	return err
}

func (c *Controller) callProgram(name string, call func() error) error {
	defer c.DataChanged() // it may have updated layers
	if err := call(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
