package control

import (
	"encoding/json"
	"fmt"

	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/scene"
)

// State is the view as JSON on one line. docs/state.md has the format.
func (c *Controller) State() ([]byte, error) {
	v := view{Picture: c.Picture, Camera: c.rig.camera, Frame: c.clock.frame, Parameters: c.savedParameters(), Flight: c.flight.script}
	listed, selected, layers := c.Layers(), c.Selected(), []any{}
	for _, l := range listed {
		fields := property.Object{written("name", l.Name()), written("kind", l.Kind())}
		if l == selected && len(listed) > 1 {
			fields = append(fields, written("selected", true))
		}
		for _, p := range l.Properties() {
			if p.Applies() {
				fields = append(fields, property.Field{Name: p.Name, Codec: property.Codec{Write: p.Saved}})
			}
		}
		layers = append(layers, fields)
	}
	for _, a := range c.waiting {
		if !a.lent {
			layers = append(layers, a.raw)
		}
	}
	return json.Marshal(v.fields(c.savedLight(), written("", layers).Codec))
}

func written(name string, value any) property.Field {
	return property.Field{Name: name, Codec: property.Codec{Write: func() any { return value }}}
}

func (e *edit) openState(command Command) error {
	state, _, err := readSaved([]byte(command.Text))
	if err == nil {
		err = e.setState(Command{State: state})
	}
	if err != nil {
		return fmt.Errorf("%s was not opened: %w", command.Name, err)
	}
	e.label, e.notice = "Opening "+command.Name, "Opened "+command.Name
	return nil
}

func (e *edit) setState(command Command) error {
	state, err := wellFormed(command.State)
	if err != nil {
		return err
	}
	given, _ := property.Members(state)
	if e.isSaved = given["version"] != nil; e.isSaved {
		e.then(func() { e.noteFromFile(e.changes) })
	}
	// A whole state lacks the light only if that was the default, and keyframes only if there were none.
	isWhole := e.isSaved && given["size"] != nil && given["camera"] != nil
	if isWhole && given["light"] == nil {
		if err := e.setLight(jsonOf(nil)); err != nil {
			return err
		}
	}
	next := view{Picture: e.Picture, Camera: e.rig.camera, Frame: -1}
	next.Background = nil
	if err := next.fields(property.Codec{Read: e.setLight}, property.Codec{Read: e.setLayers}).Read(state); err != nil {
		return err
	}
	if e.isSaved {
		e.then(func() { clear(e.unclaimed) })
	}
	if err := e.setParameters(next.Parameters, e.opts.LateLayers && (e.isSaved || command.FromProgram)); err != nil {
		return property.InField("parameters", err)
	}
	if next.Background != nil {
		e.change(e.background(), picture.FormatColor(next.Background))
	}
	if !e.FollowsScreen {
		e.change(pointerTo("Scale", &e.Scale), next.Scale)
	}
	e.change(e.overlays(), next.Overlays)
	e.setPanes(next.Panes)
	e.change(pointerTo("Unit of length", &e.LengthUnit), next.LengthUnit)
	e.moveCamera(func(r *rig) { r.camera = next.Camera })
	if isWhole || given["keyframes"] != nil {
		if err := e.setKeyframes(next.Flight); err != nil {
			return err
		}
	}
	if next.Frame >= 0 {
		return property.InField("frame", e.holdFrame(next.Frame))
	}
	return nil
}

func (c *Controller) overlays() variable { return pointerTo("Overlays", &c.Overlays) }

func (c *Controller) background() variable {
	return variable{
		address: address{name: "background"}, label: "Background",
		get: func() any { return picture.FormatColor(c.Background) },
		put: func(text any) (err error) {
			c.Background, err = picture.ParseColor(text.(string))
			return err
		},
	}
}

func (e *edit) setLayers(raw json.RawMessage) error {
	entries, err := readEntries(raw)
	if err != nil {
		return err
	}
	layers := e.Layers()
	matches, err := match(entries, layers, e.opts.LateLayers)
	if err != nil {
		return err
	}
	e.matched = map[string]scene.Layer{}
	for i, entry := range entries {
		if !e.opts.LateLayers { // where a match by position is only a loan
			e.matched[entry.name] = matches[i]
		}
	}
	var waiting []awaited
	for i, entry := range entries {
		l := matches[i]
		if l != nil {
			err = e.dress(l, entry.raw)
		} else {
			err = entry.checkEarly()
		}
		if err != nil {
			return property.InItem(i, err)
		}
		if e.opts.LateLayers && entry.name != "" && (l == nil || l.Name() != entry.name) {
			waiting = append(waiting, awaited{entry: entry, lent: l != nil, isSaved: e.isSaved})
		}
	}
	e.then(func() { e.await(waiting, layers) })
	return nil
}

// dress plans the changes that a state's entry makes to its layer.
func (e *edit) dress(l scene.Layer, entry json.RawMessage) error {
	return entryFields(l.Kind(), l.Properties(),
		func() { e.change(e.selection(), l.ID()) },
		func(p property.Property, value json.RawMessage) error { return e.setProperty(l, p, value) }).Read(entry)
}

// entryFields reads one item of a state's layers.
func entryFields(kind string, properties []property.Property, selected func(), set func(property.Property, json.RawMessage) error) property.Object {
	var isSelected bool
	fields := property.Object{
		{Name: "name", Codec: property.Text(new(string))},
		{Name: "kind", Codec: property.Converted(property.Text, func() string { return kind }, func(given string) error {
			if property.Plain(given) != property.Plain(kind) {
				return fmt.Errorf("the scene has %s here, not %.40q", kind, given)
			}
			return nil
		})},
		{Name: "selected", Codec: property.Checked(property.Scalar("true or false", &isSelected), func() error {
			if isSelected {
				selected()
			}
			return nil
		})},
	}
	for _, p := range properties {
		fields = append(fields, property.Field{Name: p.Name, Codec: property.Codec{Read: func(raw json.RawMessage) error { return set(p, raw) }}})
	}
	return fields
}
