package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/scene"
)

// ErrNoLayer means that no layer has a name or a number.
var ErrNoLayer = errors.New("there is no layer")

// choice is what keys refer to.
type choice struct {
	layer    int                // an ID
	slice    scene.Plane        // one that is parallel to the slice for the arrows
	panes    Layout             // those that a key last took away
	preset   string             // the last that a key chose
	unsliced map[int]scene.Mode // what each hidden volume's mode was
}

// Layers are those that states and panels list. Slices are part of their volume there.
func (c *Controller) Layers() []scene.Layer { return c.AppendLayers(nil) }

// AppendLayers is Layers for those who must not allocate.
func (c *Controller) AppendLayers(layers []scene.Layer) []scene.Layer {
	for l := range c.opts.Scene.Layers() {
		if _, isSlice := l.(*scene.Slice); !isSlice {
			layers = append(layers, l)
		}
	}
	return layers
}

// Selected is the chosen layer while it is open, or else the first volume, or else the first layer, or nil.
func (c *Controller) Selected() (first scene.Layer) {
	var volume scene.Layer
	for l := range c.opts.Scene.Layers() {
		if l.ID() == c.choice.layer {
			return l
		}
		if _, is := l.(*scene.Volume); is && volume == nil {
			volume = l
		}
		if first == nil {
			first = l
		}
	}
	if volume != nil {
		return volume
	}
	return first
}

func (c *Controller) byID(id int) scene.Layer {
	for l := range c.opts.Scene.Layers() {
		if l.ID() == id {
			return l
		}
	}
	return nil
}

// layer is the one that a command addresses.
func (c *Controller) layer(id int) (scene.Layer, error) {
	if l := c.byID(id); l != nil {
		return l, nil
	} else if id != 0 {
		return nil, errors.New("that layer is gone")
	} else if l = c.Selected(); l != nil {
		return l, nil
	}
	return nil, ErrNoLayer
}

// Find takes a layer's name, in any letter case and with or without a file's
// extension, or its number from 0. The closest kind of match counts.
func (c *Controller) Find(name string) (scene.Layer, error) {
	layers, plain := c.Layers(), property.Plain(name)
	for _, matches := range []func(int, scene.Layer) bool{
		func(_ int, l scene.Layer) bool { return l.Name() == name },
		func(_ int, l scene.Layer) bool { return property.Plain(l.Name()) == plain },
		func(i int, _ scene.Layer) bool { return strconv.Itoa(i) == plain },
		func(_ int, l scene.Layer) bool { return strings.HasPrefix(property.Plain(l.Name()), plain+".") },
	} {
		var found []scene.Layer
		for i, l := range layers {
			if matches(i, l) {
				found = append(found, l)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return nil, fmt.Errorf("%d layers are called %.40q; give a number: %s", len(found), name, listLayers(layers))
		}
	}
	if len(layers) == 0 {
		return nil, fmt.Errorf("%w %.40q, nor any other", ErrNoLayer, name)
	}
	return nil, fmt.Errorf("%w %.40q; choose from %s", ErrNoLayer, name, listLayers(layers))
}

func listLayers(layers []scene.Layer) string {
	names := make([]string, len(layers))
	for i, l := range layers {
		names[i] = fmt.Sprintf("%q (%d)", l.Name(), i)
	}
	return strings.Join(names, ", ")
}

func (c *Controller) selection() variable { return pointerTo("Selected layer", &c.choice.layer) }

func (e *edit) selectLayer(command Command) error {
	l, err := e.layer(command.Layer)
	if err == nil {
		e.then(func() { e.choice.layer = l.ID(); e.PictureChanged() })
	}
	return err
}

func propertyOf(l scene.Layer, name string) (property.Property, bool) {
	for _, p := range l.Properties() {
		if property.Plain(p.Name) == property.Plain(name) {
			return p, true
		}
	}
	return property.Property{}, false
}

// jsonOf gives null for what JSON cannot hold.
func jsonOf(value any) json.RawMessage {
	if raw, err := json.Marshal(value); err == nil {
		return raw
	}
	return json.RawMessage("null")
}

// variableOf has a property's JSON as its values. It finds the property afresh
// each time, since the layer may have been resized or closed.
func (c *Controller) variableOf(l scene.Layer, d property.Description) variable {
	id := l.ID()
	return variable{
		address: address{id, d.Name}, label: d.Label + " of " + l.Name(), aside: d.Name == "visible",
		get: func() any {
			if l := c.byID(id); l != nil {
				p, _ := propertyOf(l, d.Name)
				return string(jsonOf(p.Value()))
			}
			return nil
		},
		put: func(value any) error {
			p, _ := propertyOf(c.byID(id), d.Name)
			apply, err := p.Check(json.RawMessage(value.(string)))
			if err != nil {
				return err
			}
			// A histogram follows the switch, and a label map finds its ids when it is first drawn.
			if volume, is := c.byID(id).(*scene.Volume); is && (d.Name == "log" || volume.IsLabelMap()) {
				c.DataChanged()
			}
			return apply()
		},
	}
}

// setProperty plans one change of a layer, if the property accepts the value.
func (e *edit) setProperty(l scene.Layer, p property.Property, value json.RawMessage) error {
	_, err := p.Check(value)
	if err == nil && p.Type == "volume" {
		value, err = e.resolveVolume(p, value)
	}
	if err == nil {
		e.change(e.variableOf(l, p.Description), string(value))
	}
	return err
}
