// Package panel is the window's list of controls and layers. It turns the mouse
// and the keyboard into a controller's commands; package overlay paints it.
package panel

import (
	"image"
	"math"
	"slices"
	"strconv"

	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

// Panel allocates only to answer input.
type Panel struct {
	overlay.Panel
	controller *control.Controller
	send       func(control.Command)
	layers     []scene.Layer

	folded    bool              // counts once the user has chosen
	chosen    bool              // otherwise it is open if the program has controls and there is room
	expanded  *control.Declared // the choice whose options show
	pointer   image.Point
	held      bool
	grabbed   overlay.Spot // where the button that is held went down
	grabbedY  int          // within the scroll bar's thumb
	untouched string       // the entry as it began
	gestures  int
	changes   uint64
}

// New is given how to send a command, and to show why it failed.
func New(c *control.Controller, send func(control.Command)) *Panel {
	return &Panel{controller: c, send: send}
}

// Revision changes whenever the panel should be painted again. It is zero while there is none to paint.
type Revision struct{ own, shown uint64 }

// Revision is the present one.
func (n *Panel) Revision() Revision {
	n.list()
	r := n.controller.Revisions()
	switch {
	case !n.chosen && len(n.controller.Controls()) == 0 && len(n.layers) < 2: // one layer needs no list
		n.Room.Max = n.Room.Min // so that it takes no clicks
		return Revision{}
	case n.chosen && n.folded || !n.chosen && len(n.controller.Controls()) == 0:
		return Revision{own: n.changes + 1}
	}
	return Revision{n.changes + 1, r.Panel + r.Plots}
}

// Paint adds the panel to an overlay, below top.
func (n *Panel) Paint(p *overlay.Painter, top int) {
	if n.Revision() == (Revision{}) {
		return
	}
	if n.Open = !n.folded; !n.chosen {
		n.Open = len(n.controller.Controls()) > 0 && p.FitsPanel()
	}
	n.Selected = n.controller.Selected()
	if p.Panel(&n.Panel, top); n.List.Empty() {
		n.Focus, n.Entry = overlay.Item{}, overlay.Entry{}
	}
	n.hover() // the rows may have moved under it
}

// list brings the items up to date, and lets go of those that have gone.
func (n *Panel) list() {
	n.Items = n.Items[:0]
	for _, d := range n.controller.Controls() {
		n.Items = append(n.Items, overlay.Item{Control: d})
		for i := 0; d == n.expanded && i < len(d.Choices); i++ {
			n.Items = append(n.Items, overlay.Item{Control: d, Option: i + 1})
		}
	}
	n.layers = n.controller.AppendLayers(n.layers[:0])
	for _, l := range n.layers {
		n.Items = append(n.Items, overlay.Item{Layer: l})
	}
	if !n.has(n.Focus) {
		n.Focus = overlay.Item{}
	}
	if !n.has(n.Entry.Item) {
		n.Entry = overlay.Entry{}
	}
}

func (n *Panel) has(item overlay.Item) bool { return slices.Contains(n.Items, item) }

// Handle says whether an event was the panel's, so that nothing else should act on it.
func (n *Panel) Handle(e *event.Event) (taken bool) {
	n.list()
	switch e.Kind {
	case event.MouseMove, event.MouseDown, event.MouseUp, event.Scroll, event.Leave:
		return n.point(e)
	case event.KeyDown, event.Text:
		if taken = n.key(e); taken {
			n.changes++
		}
	}
	return taken
}

func (n *Panel) fold(folded bool) {
	n.chosen, n.folded, n.Open, n.expanded, n.Focus = true, folded, !folded, nil, overlay.Item{}
}

// activate does what a click on an item stands for, or Enter.
func (n *Panel) activate(item overlay.Item) {
	switch d := item.Control; {
	case d == nil:
		n.send(control.Command{Action: "select", Layer: item.Layer.ID()})
	case item.Option > 0:
		if n.expanded = nil; n.Focus == item {
			n.Focus.Option = 0
		}
		n.send(control.SetParameter(d.Name, d.Choices[item.Option-1]))
	case d.Type == control.ButtonType:
		n.send(control.Command{Action: "press", Name: d.Name})
	case d.Type == control.CheckboxType, d.Type == control.PlotType:
		n.send(control.SetParameter(d.Name, !d.Read().On))
	case d.Type == control.ChoiceType && n.expanded == d:
		n.expanded = nil
	case d.Type == control.ChoiceType:
		n.expanded, n.Reveal = d, overlay.Item{Control: d, Option: min(len(d.Choices), 4)}
	case d.Type == control.SliderType:
		n.beginEntry(item, overlay.NumberText(d.Read().Number))
	case d.Type == control.TextType:
		n.beginEntry(item, d.Read().Text)
	}
}

func (n *Panel) toggleLayer(l scene.Layer) {
	n.send(control.Command{Action: "toggle", Name: "visible", Layer: l.ID()})
}

// slide goes to the slider's position that is nearest to a value. One gesture is undone as one.
func (n *Panel) slide(d *control.Declared, value float64) {
	low, high := d.Limits[0], d.Limits[1]
	if d.Step > 0 {
		last := math.Floor((high-low)/d.Step + 1e-6)
		if value = low + min(max(math.Round((value-low)/d.Step), 0), last)*d.Step; math.Abs(value) < d.Step*1e-9 {
			value = 0 // which -0.3 + 3 × 0.1 misses
		}
	} else if value > low && value < high {
		unit := math.Pow(10, math.Floor(math.Log10((high-low)/500)))
		value = math.Round(value/unit)*unit + 0 // not -0
	}
	command := control.SetParameter(d.Name, float32(min(max(value, low), high)))
	command.Gesture = "panel " + strconv.Itoa(n.gestures)
	n.send(command)
}
