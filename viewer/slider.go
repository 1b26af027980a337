package viewer

import (
	"fmt"
	"math"
	"slices"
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
	var problem string
	switch err := v.check(); {
	case err != nil:
		return err
	case s.Name == "" || v.slider(s.Name) != nil:
		problem = "it needs a name of its own"
	case s.Value == nil:
		problem = "it needs a Value"
	case !(s.Min < s.Max) || math.IsInf(float64(s.Max-s.Min), 0):
		problem = fmt.Sprintf("Min %v and Max %v must be finite and ascend", s.Min, s.Max)
	case !(s.Step >= 0 && s.Step <= s.Max-s.Min):
		problem = fmt.Sprintf("Step %v must be from 0 to %v", s.Step, s.Max-s.Min)
	case s.accept(*s.Value) != nil:
		problem = "its Value " + s.accept(*s.Value).Error()
	default:
		v.sliders = append(v.sliders, s)
		v.server.viewChanged()
		return nil
	}
	return badOptions(fmt.Errorf("slider %q: %s", s.Name, problem))
}

func (v *Viewer) slider(name string) *Slider {
	if i := slices.IndexFunc(v.sliders, func(s Slider) bool { return s.Name == name }); i >= 0 {
		return &v.sliders[i]
	}
	return nil
}

func (s *Slider) accept(value float32) error {
	if !(value >= s.Min && value <= s.Max) {
		return fmt.Errorf("%v must be from %v to %v", value, s.Min, s.Max)
	}
	return nil
}
