package live

import (
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/wire"
)

// SliderOptions describes a [Slider].
type SliderOptions struct {
	Value     float64 // until a viewer sets another
	Low, High float64
	Step      float64 // between its values, from Low on; 0 allows any
}

// Slider is a number that viewers set.
type Slider struct{ control }

// Switch is a bool that viewers set.
type Switch struct{ control }

// Button is something that viewers press.
type Button struct{ control }

type control struct {
	server *server
	index  int
}

// Slider declares a control, whose name is 1 to 63 bytes of any text. Viewers see it with
// the next frame. Declaring a name again gives the same control; if its limits differ,
// it starts afresh. A publisher has at most 64 controls, and any goroutine may read them.
func (p *Publisher) Slider(name string, opts SliderOptions) (Slider, error) {
	c, err := p.declare(name, wire.Control{Kind: wire.Slider, Low: opts.Low, High: opts.High, Step: opts.Step, Value: opts.Value})
	return Slider{c}, err
}

// Switch declares a control, as [Publisher.Slider] does.
func (p *Publisher) Switch(name string, on bool) (Switch, error) {
	declared := wire.Control{Kind: wire.Switch}
	if on {
		declared.Value = 1
	}
	c, err := p.declare(name, declared)
	return Switch{c}, err
}

// Button declares a control, as [Publisher.Slider] does.
func (p *Publisher) Button(name string) (Button, error) {
	c, err := p.declare(name, wire.Control{Kind: wire.Button})
	return Button{c}, err
}

// Value waits for no viewer, and is always within the slider's limits.
func (s Slider) Value() float64 { return s.value() }

// On waits for no viewer.
func (s Switch) On() bool { return s.value() != 0 }

// Pressed is true once for each press, and waits for no viewer.
func (b Button) Pressed() bool {
	s := b.server
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pressesSeen[b.index] >= s.controls[b.index].Value {
		return false
	}
	s.pressesSeen[b.index]++
	return true
}

func (c control) value() float64 {
	if c.server == nil {
		return 0
	}
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	return c.server.controls[c.index].Value
}

func (p *Publisher) declare(name string, c wire.Control) (_ control, err error) {
	if p == nil || p.server == nil {
		return control{}, errUnset
	}
	if c.Name, err = wire.NewLabel(name); err == nil {
		err = c.Check()
	}
	if err != nil {
		return control{}, p.failed(err)
	}
	s := p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.controls, func(other wire.Control) bool { return other.Name == c.Name })
	switch {
	case s.closed:
		return control{}, p.failed(fmt.Errorf("the publisher %w", cudamem.ErrClosed))
	case i < 0 && len(s.controls) == wire.MaxControls:
		return control{}, p.failed(invalid("there are already %d controls", wire.MaxControls))
	case i < 0:
		i, s.controls = len(s.controls), append(s.controls, c)
	case s.controls[i].Kind != c.Kind:
		return control{}, p.failed(invalid("the control %q is of another kind", name))
	case s.controls[i].Low != c.Low || s.controls[i].High != c.High || s.controls[i].Step != c.Step:
		s.controls[i] = c
	default:
		return control{s, i}, nil
	}
	s.announceControls()
	return control{s, i}, nil
}
