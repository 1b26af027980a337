package subscribe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/internal/wire"
)

// Controls are those of a producer that is running, as of the last call that heard
// it, in the order of their declaration. The next such call overwrites the slice.
func (s *Subscriber) Controls() []wire.Control {
	if !s.greeted || s.gone {
		return nil
	}
	return s.inbox.Controls
}

// Set sends a control's value, or 1 to press a button. It refuses one that the
// declaration does not allow. Controls has the value once the producer has answered.
func (s *Subscriber) Set(name wire.Label, value float64) error {
	i := indexOf(s.Controls(), name)
	if i < 0 {
		return s.failed(fmt.Errorf("there is no control %q", name))
	}
	if control := s.inbox.Controls[i]; !control.Set(value) {
		return s.failed(fmt.Errorf("the control %q cannot be %v", name, value))
	}
	if err := s.socket.Request(wire.SetControl(i, value)); err != nil {
		return s.failed(fmt.Errorf("the producer did not take the value of %q: %w", name, err))
	}
	return nil
}

func indexOf(controls []wire.Control, name wire.Label) int {
	return slices.IndexFunc(controls, func(c wire.Control) bool { return c.Name == name })
}

// Controls has each name that any piece declares, as the first such piece has it. The next call overwrites the slice.
func (p *Pieces) Controls() []wire.Control {
	p.controls = p.controls[:0]
	for _, m := range p.members {
		for _, c := range m.Controls() {
			if indexOf(p.controls, c.Name) < 0 {
				p.controls = append(p.controls, c)
			}
		}
	}
	return p.controls
}

// Set is [Subscriber.Set] for every piece that declares the control.
func (p *Pieces) Set(name wire.Label, value float64) (err error) {
	if indexOf(p.Controls(), name) < 0 {
		return fmt.Errorf("%s: there is no control %q", p.name, name)
	}
	for _, m := range p.members {
		if indexOf(m.Controls(), name) >= 0 {
			err = cmp.Or(err, m.Set(name, value))
		}
	}
	return err
}
