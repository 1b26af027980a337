package panel

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

const keyF2, keypadEnter event.Key = event.KeyF1 + 1, 335

func isEnter(e *event.Event) bool { return e.Key == event.KeyEnter || e.Key == keypadEnter }

// key leaves to the viewer those that the panel has no use for.
func (n *Panel) key(e *event.Event) (taken bool) {
	focused := n.Focus != overlay.Item{}
	switch {
	case n.Entry.Item != overlay.Item{}:
		n.edit(e)
		return true
	case e.Kind != event.KeyDown:
		return false
	case e.Key == keyF2 && !e.Repeat:
		if n.fold(focused || n.Open && len(n.Items) == 0); !focused {
			n.list()
			n.moveFocus(1)
		}
		return true
	case !focused && (e.Key != event.KeyEscape || n.expanded == nil):
		return false
	}
	if !e.Repeat {
		n.gestures++
	}
	return n.navigate(e) || n.operate(e)
}

func (n *Panel) moveFocus(by int) {
	if len(n.Items) > 0 {
		n.Focus = n.Items[(slices.Index(n.Items, n.Focus)+by+len(n.Items))%len(n.Items)]
		if n.Reveal = n.Focus; n.Focus.Control != n.expanded {
			n.expanded = nil
		}
	}
}

func (n *Panel) navigate(e *event.Event) (taken bool) {
	switch {
	case e.Key == event.KeyArrowUp, e.Key == event.KeyTab && e.Mods&event.Shift != 0:
		n.moveFocus(-1)
	case e.Key == event.KeyArrowDown, e.Key == event.KeyTab:
		n.moveFocus(1)
	case e.Key == event.KeyEscape && n.expanded != nil:
		n.expanded, n.Focus.Option = nil, 0
	case e.Key == event.KeyEscape:
		n.Focus = overlay.Item{}
	default:
		return false
	}
	return true
}

func (n *Panel) operate(e *event.Event) (taken bool) {
	d := n.Focus.Control
	steps, moves := map[event.Key]float64{event.KeyArrowLeft: -1, event.KeyArrowRight: 1, event.KeyHome: math.Inf(-1), event.KeyEnd: math.Inf(1)}[e.Key]
	switch {
	case moves && d != nil && e.Mods&event.Shift != 0:
		n.step(d, 10*steps)
	case moves && d != nil:
		n.step(d, steps)
	case e.Key != ' ' && !isEnter(e):
		return moves
	case e.Repeat:
	case e.Key == ' ' && d == nil:
		n.toggleLayer(n.Focus.Layer)
	case isEnter(e) || d.Type != control.SliderType && d.Type != control.TextType: // the space would be typed
		n.activate(n.Focus)
	}
	return true
}

// step moves a slider by its Step or a hundredth, or a choice by options.
func (n *Panel) step(d *control.Declared, steps float64) {
	switch now := d.Read(); d.Type {
	case control.SliderType:
		from := float64(now.Number)
		if math.IsNaN(from) || math.IsInf(from, 0) {
			from = d.Limits[0]
		}
		n.slide(d, from+steps*cmp.Or(d.Step, (d.Limits[1]-d.Limits[0])/100))
	case control.ChoiceType:
		i := min(max(float64(slices.Index(d.Choices, now.Text))+steps, 0), float64(len(d.Choices)-1))
		n.send(control.SetParameter(d.Name, d.Choices[int(i)]))
	}
}
