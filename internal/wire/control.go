package wire

import (
	"fmt"
	"math"

	"github.com/go-cugl/cugl/internal/driver"
)

// ControlKind is how a control is shown.
type ControlKind uint64

const (
	Slider ControlKind = 1 + iota
	Switch             // its value is 0 or 1
	Button             // its value counts the presses, each of which is sent as 1
)

// Control is something that a program lets viewers set. Its layout in memory is that on the wire.
type Control struct {
	Name      Label
	Kind      ControlKind
	Low, High float64 // of a slider
	Step      float64 // between a slider's values, from Low on; 0 for any value
	Value     float64
}

// Check refuses a control that cannot be declared.
func (c *Control) Check() error {
	problem := ""
	switch width := c.High - c.Low; {
	case c.Kind < Slider || c.Kind > Button:
		problem = "is of no known kind"
	case c.Kind != Slider:
	case !(width > 0 && width <= math.MaxFloat64):
		problem = fmt.Sprintf("needs a finite low below its high, not %v and %v", c.Low, c.High)
	case !(c.Value >= c.Low && c.Value <= c.High):
		problem = fmt.Sprintf("has the value %v, outside %v to %v", c.Value, c.Low, c.High)
	case c.Step != 0 && !(c.Step <= width && c.Step >= width/1e15):
		problem = fmt.Sprintf("has the step %v, which does not divide %v to %v", c.Step, c.Low, c.High)
	}
	if problem != "" {
		return fmt.Errorf("%w: the control %q %s", driver.ErrInvalid, c.Name, problem)
	}
	return nil
}

// Set takes a viewer's value, and reports whether the declaration allows it.
func (c *Control) Set(value float64) bool {
	switch {
	case c.Kind == Slider && value >= c.Low && value <= c.High:
		if c.Value = value; c.Step > 0 {
			steps := min(math.Floor((value-c.Low)/c.Step+0.5), math.Floor((c.High-c.Low)/c.Step+1e-9))
			c.Value = min(c.Low+steps*c.Step, c.High)
		}
	case c.Kind == Switch && (value == 0 || value == 1):
		c.Value = value
	case c.Kind == Button && value == 1:
		c.Value++
	default:
		return false
	}
	return true
}
