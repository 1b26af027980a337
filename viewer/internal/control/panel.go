package control

import (
	"bytes"
	"encoding/json"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/scene"
)

// Panel is what controls show beside the view state. The page's types.js mirrors it.
type Panel struct {
	Paused   bool              `json:"paused"`
	Running  bool              `json:"running"`
	Frames   int               `json:"frames"`
	CanUndo  bool              `json:"canUndo"`
	CanRedo  bool              `json:"canRedo"`
	Selected int               `json:"selected"` // an ID
	Controls []*Declared       `json:"controls"` // whose values are in the view state
	Readouts map[string]string `json:"readouts"` // but for these
	Layers   []PanelLayer      `json:"layers"`
	Light    PanelLayer        `json:"light"`
}

// PanelLayer is one layer as it is drawn.
type PanelLayer struct {
	ID        int                        `json:"id"`
	Name      string                     `json:"name"`
	Kind      string                     `json:"kind"`
	Values    map[string]json.RawMessage `json:"values"`    // those in use
	Automatic []string                   `json:"automatic"` // the properties that nobody has set
	Edited    bool                       `json:"edited"`    // whether reverting would change it

	Source   int        `json:"source,omitzero"` // the ID of the volume that has its values
	Size     [3]int     `json:"size,omitzero"`   // these three are a volume's
	Model    mgl64.Mat4 `json:"model,omitzero"`
	Unsliced string     `json:"unsliced,omitzero"`
}

// Panel describes the present.
func (c *Controller) Panel() Panel {
	p := Panel{
		Paused: c.Resting(), Running: c.Running(), Frames: c.clock.Frames,
		CanUndo: len(c.history.done) > 0, CanRedo: len(c.history.undone) > 0, Layers: []PanelLayer{},
		Controls: []*Declared{}, Readouts: map[string]string{},
		Light: c.panelValues(0, c.opts.Scene.LightingProperties()),
	}
	if l := c.Selected(); l != nil {
		p.Selected = l.ID()
	}
	for _, d := range c.declared {
		if p.Controls = append(p.Controls, d); d.Type == ReadoutType {
			p.Readouts[d.Name] = d.Read().Text
		}
	}
	for _, l := range c.Layers() {
		p.Layers = append(p.Layers, c.panelLayer(l))
	}
	return p
}

func (c *Controller) panelValues(id int, properties []property.Property) PanelLayer {
	described := PanelLayer{ID: id, Values: values{}, Automatic: []string{}}
	for _, p := range properties {
		if !p.Applies() {
			continue
		}
		shown, set := jsonOf(p.Shown()), jsonOf(p.Value())
		if described.Values[p.Name] = shown; !bytes.Equal(shown, set) || property.IsNull(set) {
			described.Automatic = append(described.Automatic, p.Name)
		}
		original, known := c.history.originals[address{id, p.Name}]
		described.Edited = described.Edited || known && original.value != string(set)
	}
	return described
}

func (c *Controller) panelLayer(l scene.Layer) PanelLayer {
	described := c.panelValues(l.ID(), l.Properties())
	described.Name, described.Kind = l.Name(), l.Kind()
	switch l := l.(type) {
	case *scene.Volume:
		size := l.Size()
		described.Source, described.Size, described.Model = l.ID(), [3]int{size.W, size.H, size.D}, l.ExactModel()
		described.Unsliced = c.choice.unsliced[l.ID()].String()
	case *scene.Isosurface:
		described.Source = l.Volume().ID()
	}
	return described
}

// Tables describe each layer's properties, by its ID.
func (c *Controller) Tables() map[int][]property.Description {
	tables := map[int][]property.Description{}
	for _, l := range c.Layers() {
		for _, p := range l.Properties() {
			if p.Applies() {
				tables[l.ID()] = append(tables[l.ID()], p.Description)
			}
		}
	}
	return tables
}

// PanelLabel is a label as it is drawn.
type PanelLabel struct {
	ID    int64      `json:"id"`
	Name  string     `json:"name,omitzero"`
	Color mgl32.Vec3 `json:"color"`
}

// Labels lists those of each label map, by its ID. They may be thousands, so a Panel has only the style's.
func (c *Controller) Labels() map[int][]PanelLabel {
	lists := map[int][]PanelLabel{}
	for l := range c.opts.Scene.Layers() {
		if volume, is := l.(*scene.Volume); is {
			for _, label := range volume.Labels() {
				lists[l.ID()] = append(lists[l.ID()], PanelLabel{label.ID, label.Name, label.Color})
			}
		}
	}
	return lists
}

// Colormaps are the standard ones by name, as a state writes one that has none.
func Colormaps() map[string]any {
	named := map[string]any{}
	for _, name := range scene.ColormapNames() {
		colors, _ := scene.NamedColormap(name) // it fails for other names only
		named[name] = asInState(colors)
	}
	return named
}
