package control

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-cugl/cugl/internal/property"
)

// parameters are the values of the program's controls, as a state has them.
type parameters map[string]json.RawMessage

// read keeps the names as they are, since a program chose them.
func (p *parameters) read(raw json.RawMessage) error {
	if json.Unmarshal(raw, p) != nil {
		return property.Want("an object", raw)
	}
	for _, name := range slices.Sorted(maps.Keys(*p)) {
		if value := (*p)[name]; value[0] == '[' || value[0] == '{' {
			return property.InField(name, property.Want("a number, a string, true or false", value))
		}
	}
	return nil
}

// savedParameters leaves out what the program has set to something that no state could give.
func (c *Controller) savedParameters() parameters {
	saved := parameters{}
	maps.Copy(saved, c.unclaimed)
	for _, d := range c.declared {
		switch r := d.Read(); {
		case d.Type == SliderType && !isNaN(r.Number) && !math.IsInf(float64(r.Number), 0):
			saved[d.Name] = jsonOf(r.Number)
		case d.Type == CheckboxType, d.Type == PlotType:
			saved[d.Name] = jsonOf(r.On)
		case d.Type == ChoiceType && r.Text != "", d.Type == TextType && property.Line(TextType).Check(r.Text) == nil:
			saved[d.Name] = jsonOf(r.Text)
		}
	}
	return saved
}

// SetParameter is the command that gives a control a number, a bool or a string.
func SetParameter(name string, value any) Command {
	return Command{Action: "parameters", Values: values{name: jsonOf(value)}}
}

func (e *edit) setParameters(given parameters, mayWait bool) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch d := e.control(name); {
		case d != nil:
			if err := e.setParameter(d, given[name]); err != nil {
				return property.InField(name, err)
			}
		case mayWait:
			e.then(func() { e.unclaimed[name] = given[name] })
		default:
			return fmt.Errorf("the program has no control %.40q", name)
		}
	}
	return nil
}

// applyAwaited gives a new control the value that a state had for it.
func (c *Controller) applyAwaited(name string) {
	value, waits := c.unclaimed[name]
	if !waits {
		return
	}
	delete(c.unclaimed, name)
	if err := c.Do(Command{Action: "parameters", Values: values{name: value}, FromProgram: true}); err != nil {
		c.opts.Warn("The view state's parameters." + err.Error())
	}
}

func (e *edit) setParameter(d *Declared, raw json.RawMessage) error {
	switch d.Type {
	case SliderType:
		return plan(e, d, d.number, raw, "a number", func(n float32) error { return property.Between(n, float32(d.Limits[0]), float32(d.Limits[1])) })
	case CheckboxType, PlotType:
		return plan(e, d, d.on, raw, "true or false", nil)
	case TextType:
		return plan(e, d, d.text, raw, "a string", d.checkText)
	case ChoiceType:
		var name string
		if property.Text(&name).Read(raw) != nil || name == "" {
			return property.Want("an option's name", raw)
		}
		i := slices.Index(d.Choices, name) // first, since options may differ in case alone
		if i < 0 {
			i = 0
			if err := property.OneOf(&i, d.Choices).Read(raw); err != nil {
				return err
			}
		}
		e.change(parameterOf(d, d.index), i)
		return nil
	}
	return fmt.Errorf("a %s has no value to set", d.Type)
}

func (d *Declared) checkText(text string) error {
	if err := property.Line(TextType).Check(text); err != nil || d.check == nil {
		return err
	}
	return d.check(text)
}

// plan also takes the present value, which the program may have put outside the limits.
func plan[T comparable](e *edit, d *Declared, target *T, raw json.RawMessage, what string, check func(T) error) error {
	var value T
	err := property.Scalar(what, &value).Read(raw)
	if err == nil && check != nil && value != *target {
		err = check(value)
	}
	if err == nil {
		e.change(parameterOf(d, target), value)
	}
	return err
}

func parameterOf[T comparable](d *Declared, target *T) variable {
	return variable{
		address: address{name: "parameters." + d.Name}, label: d.Name,
		get: func() any {
			if d.removed {
				return nil
			}
			return *target
		},
		put: func(value any) error {
			d.due, *target = d.due || *target != value.(T), value.(T)
			return nil
		},
	}
}
