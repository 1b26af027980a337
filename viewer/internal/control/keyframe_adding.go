package control

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/internal/property"
)

// keyframeGap is the seconds from the last keyframe to one that is added.
const keyframeGap = 2

// setting is a value as JSON: as it was set, and as it is in use, which an automatic one needs to blend.
type setting struct{ set, shown string }

// settings are all that a keyframe can have but the camera.
func (c *Controller) settings() map[address]setting {
	all := map[address]setting{}
	note := func(at address, p property.Property) {
		s := setting{string(jsonOf(p.Value())), string(jsonOf(p.Shown()))}
		if _, err := p.Check(json.RawMessage(s.shown)); err != nil || !blends(p.Type) {
			s.shown = s.set
		}
		all[at] = s
	}
	plain := func(name string, value json.RawMessage) {
		all[address{name: name}] = setting{string(value), string(value)}
	}
	for _, l := range c.Layers() {
		for _, p := range l.Properties() {
			if p.Applies() {
				note(address{l.ID(), p.Name}, p)
			}
		}
	}
	for _, p := range c.opts.Scene.LightingProperties() {
		note(lightVariable(p).address, p)
	}
	plain("background", jsonOf(picture.FormatColor(c.Background)))
	for name, value := range c.savedParameters() {
		plain("parameters."+name, value)
	}
	return all
}

// styleOf lists every layer up to the last that has a value, so that positions match too.
func (c *Controller) styleOf(keyed map[address]string) (style keyedStyle) {
	groups, layers, used := map[string]values{"light": {}, "parameters": {}}, []property.Object{}, 0
	for at, value := range keyed {
		if group, name, found := strings.Cut(at.name, "."); found && at.layer == 0 {
			groups[group][name] = json.RawMessage(value)
		}
	}
	for i, l := range c.Layers() {
		fields := property.Object{written("name", l.Name())}
		for _, p := range l.Properties() {
			if value, found := keyed[address{l.ID(), p.Name}]; found {
				fields, used = append(fields, written(p.Name, json.RawMessage(value))), i+1
			}
		}
		layers = append(layers, fields)
	}
	unlessEmpty := func(count int, value any) json.RawMessage {
		if count == 0 {
			return nil
		}
		return jsonOf(value)
	}
	return keyedStyle{
		Background: json.RawMessage(keyed[address{name: "background"}]), Layers: unlessEmpty(used, layers[:used]),
		Light: unlessEmpty(len(groups["light"]), groups["light"]), Parameters: unlessEmpty(len(groups["parameters"]), groups["parameters"]),
	}
}

// addKeyframe keeps the camera, and the settings that the flight has already or that have
// changed since the last keyframe. That one gets their older values, to blend from.
func (e *edit) addKeyframe(Command) error {
	old := e.flight.script
	styles, err := e.styleChanges(old, nil)
	if err != nil {
		return err
	} else if len(old.all()) == maxKeyframes || old.length()+keyframeGap > longestFlight {
		return fmt.Errorf("a flight has at most %d keyframes and %d seconds", maxKeyframes, longestFlight)
	}
	next := &script{keyframes: slices.Clone(old.all()), seen: e.settings()}
	added := keyframe{Camera: jsonOf(camera(&e.rig.camera).Write())}
	if old != nil {
		keyed, before := map[address]string{}, map[address]string{}
		for _, ch := range slices.Concat(styles...) {
			if now, has := next.seen[ch.address]; has {
				keyed[ch.address] = now.shown
			}
		}
		for at, then := range old.seen {
			if now, has := next.seen[at]; has && keyed[at] == "" && now.set != then.set {
				keyed[at], before[at] = now.shown, then.shown
			}
		}
		if last := len(styles) - 1; len(before) > 0 {
			for _, ch := range styles[last] {
				before[ch.address] = ch.asJSON()
			}
			next.keyframes[last].keyedStyle = e.styleOf(before)
		}
		added.Time, added.keyedStyle = old.length()+keyframeGap, e.styleOf(keyed)
	}
	next.keyframes = append(next.keyframes, added)
	if err := e.checkRoomFor(next); err != nil {
		return err
	}
	e.change(e.script(), next)
	e.notice = fmt.Sprintf("Keyframe %d, at %v s. Shift+F plays the flight", len(next.keyframes), added.Time)
	return nil
}

// asJSON relies on the strings of properties being JSON already.
func (ch change) asJSON() string {
	if text, is := ch.value.(string); is && (ch.layer != 0 || strings.HasPrefix(ch.name, "light.")) {
		return text
	}
	return string(jsonOf(ch.value))
}

// checkRoomFor refuses keyframes with which a saved state could not be opened again.
func (c *Controller) checkRoomFor(s *script) error {
	with := *c
	with.flight.script = s
	state, err := with.State()
	if err == nil {
		state, err = Indent(state)
	}
	if err == nil && len(state) > MaxBytes {
		err = fmt.Errorf("there is no room for another keyframe: a view state has at most %d bytes", MaxBytes)
	}
	return err
}
