package attach

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/viewer"
)

const (
	// settle is how long a control keeps the user's value, while the program's answers may be to earlier ones.
	settle = 300 * time.Millisecond
	// maxPlots includes those of numbers that frames have ceased to bring.
	maxPlots = 2 * wire.MaxNumbers
)

// Panel shows a program's controls and numbers as a viewer's controls and plots.
type Panel struct {
	viewer *viewer.Viewer
	send   func(wire.Label, float64) error

	controls []*control
	plots    []*plot
	frames   int
	// These say that the program has stated a time, or a step.
	timed, stepped bool
}

type control struct {
	wire.Control // as it was declared, with no value
	number       float32
	on           bool
	sent         time.Time
	refused      bool // by the viewer
}

type plot struct {
	name    wire.Label
	title   string
	series  *viewer.Series
	addedIn int // the number of the frame that gave its last point
}

// NewPanel has send called with each value that the user gives, or with 1 for a press.
func NewPanel(v *viewer.Viewer, send func(wire.Label, float64) error) *Panel {
	return &Panel{viewer: v, send: send}
}

func declaration(c wire.Control) wire.Control {
	c.Value = 0
	return c
}

// Follow makes the viewer's controls those of the program, with its values. The error names
// new ones that cannot be shown, each on a line. It allocates only for new ones.
func (p *Panel) Follow(declared []wire.Control) (err error) {
	p.controls = slices.DeleteFunc(p.controls, func(c *control) bool {
		gone := !slices.ContainsFunc(declared, func(d wire.Control) bool { return declaration(d) == c.Control })
		if gone && !c.refused {
			p.viewer.RemoveControl(c.Name.String())
		}
		return gone
	})
	for _, d := range declared {
		at := slices.IndexFunc(p.controls, func(c *control) bool { return c.Name == d.Name })
		if at < 0 {
			c := &control{Control: declaration(d), number: float32(d.Value), on: d.Value != 0}
			p.controls = append(p.controls, c)
			if failure := p.declare(c); failure != nil {
				c.refused, err = true, errors.Join(err, fmt.Errorf("the control %q: %w", c.Name, failure))
			}
		} else if c := p.controls[at]; time.Since(c.sent) > settle {
			c.number, c.on = float32(d.Value), d.Value != 0
		}
	}
	return err
}

func (p *Panel) declare(c *control) error {
	name := c.Name.String()
	p.dropPlots(func(plot *plot) bool { return plot.title == name }) // it comes back under another name
	send := func(value float64) error {
		c.sent = time.Now()
		return p.send(c.Name, value)
	}
	switch c.Kind {
	case wire.Switch:
		return p.viewer.AddCheckbox(viewer.Checkbox{Name: name, Value: &c.on, Changed: func() error { return send(map[bool]float64{true: 1}[c.on]) }})
	case wire.Button:
		return p.viewer.AddButton(viewer.Button{Name: name, Press: func() error { return send(1) }})
	}
	low, high := float32(c.Low), float32(c.High)
	return p.viewer.AddSlider(viewer.Slider{Name: name, Value: &c.number, Min: low, Max: high, Step: min(float32(c.Step), high-low), Changed: func() error {
		return send(min(max(property.Shortest(c.number), c.Low), c.High))
	}})
}

// Plot adds the numbers of one step, each from the first piece that has it. They are
// drawn against the time if the program states one, or else the step, or else the frame.
func (p *Panel) Plot(frames []*subscribe.Frame) {
	first := frames[0]
	p.frames++
	p.timed, p.stepped = p.timed && first.Sequence > 1 || first.Time != 0, p.stepped && first.Sequence > 1 || first.Step != 0
	x := float64(first.Sequence - 1)
	if p.timed {
		x = first.Time
	} else if p.stepped {
		x = float64(first.Step)
	}
	for _, f := range frames {
		for _, n := range f.Numbers() {
			if plot := p.plotOf(n.Name); plot.addedIn < p.frames {
				plot.addedIn = p.frames
				plot.series.Add(x, n.Value)
			}
		}
	}
}

func (p *Panel) plotOf(name wire.Label) *plot {
	if at := slices.IndexFunc(p.plots, func(plot *plot) bool { return plot.name == name }); at >= 0 {
		return p.plots[at]
	}
	if len(p.plots) == maxPlots {
		oldest := slices.MinFunc(p.plots, func(a, b *plot) int { return cmp.Compare(a.addedIn, b.addedIn) })
		p.dropPlots(func(plot *plot) bool { return plot == oldest })
	}
	made := &plot{name: name}
	for _, title := range []string{name.String(), name.String() + " (plot)"} { // a control may have the first
		if series, err := p.viewer.AddPlot(viewer.Plot{Name: title}); err == nil {
			made.title, made.series = title, series
			break
		}
	}
	p.plots = append(p.plots, made)
	return made
}

func (p *Panel) dropPlots(unwanted func(*plot) bool) {
	p.plots = slices.DeleteFunc(p.plots, func(plot *plot) bool {
		if unwanted(plot) {
			p.viewer.RemoveControl(plot.title)
		}
		return unwanted(plot)
	})
}
