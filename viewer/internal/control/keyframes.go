package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/render"
)

const (
	maxKeyframes  = 1000
	longestFlight = 86400 // seconds
)

// keyframe is a part of a view state, for one moment. docs/state.md has the format.
type keyframe struct {
	Time   float64         `json:"time"`
	Camera json.RawMessage `json:"camera,omitempty"`
	Turn   [2]float64      `json:"turn,omitzero"` // degrees rightwards and upwards, after Camera
	Zoom   float64         `json:"zoom,omitzero"`
	keyedStyle
}

// keyedStyle is what a keyframe passes on as a state.
type keyedStyle struct {
	Background json.RawMessage `json:"background,omitempty"`
	Parameters json.RawMessage `json:"parameters,omitempty"`
	Light      json.RawMessage `json:"light,omitempty"`
	Layers     json.RawMessage `json:"layers,omitempty"`
}

func (k *keyframe) movesCamera() bool {
	return k.Camera != nil || k.Turn != [2]float64{} || k.Zoom != 0
}

// read checks all that needs no scene.
func (k *keyframe) read(raw json.RawMessage) error {
	kept := func(target *json.RawMessage, check func(json.RawMessage) error) property.Codec {
		return property.Codec{Read: func(raw json.RawMessage) error {
			if property.IsNull(raw) {
				return nil
			}
			*target = raw
			return check(raw)
		}}
	}
	anything := func(json.RawMessage) error { return nil }
	k.Time = math.NaN()
	err := property.Object{
		{Name: "time", Codec: property.Checked(property.Scalar("a number of seconds", &k.Time), func() error { return property.Between(k.Time, 0, longestFlight) })},
		{Name: "camera", Codec: kept(&k.Camera, camera(new(render.Camera)).Read)},
		{Name: "turn", Codec: property.Checked(property.Numbers(k.Turn[:]), func() error {
			return property.Between(max(math.Abs(k.Turn[0]), math.Abs(k.Turn[1])), 0, 1e6)
		})},
		{Name: "zoom", Codec: property.Checked(property.Scalar("a number", &k.Zoom), func() error { return property.Between(k.Zoom, 1e-6, 1e6) })},
		{Name: "background", Codec: kept(&k.Background, anything)},
		{Name: "parameters", Codec: kept(&k.Parameters, anything)},
		{Name: "light", Codec: kept(&k.Light, anything)},
		{Name: "layers", Codec: kept(&k.Layers, anything)},
	}.Read(raw)
	if err != nil {
		return err
	} else if math.IsNaN(k.Time) {
		return property.InField("time", errors.New("it is missing"))
	}
	_, err = readWithoutScene(jsonOf(k.keyedStyle))
	return err
}

// script is a flight's keyframes, by ascending time. A nil one has none.
type script struct {
	keyframes []keyframe
	seen      map[address]setting // when the last was added
}

func (s *script) all() []keyframe {
	if s == nil {
		return nil
	}
	return s.keyframes
}

func (s *script) length() float64 {
	if s == nil {
		return 0
	}
	return s.keyframes[len(s.keyframes)-1].Time
}

// keyframes is written only if there are any.
func keyframes(target **script) property.Codec {
	codec := property.Codec{Read: func(raw json.RawMessage) error {
		items, err := property.Items(raw, maxKeyframes)
		if *target = nil; err != nil || len(items) == 0 {
			return err
		}
		all := make([]keyframe, len(items))
		for i, item := range items {
			if err := all[i].read(item); err != nil {
				return property.InItem(i, err)
			} else if i > 0 && all[i].Time <= all[i-1].Time {
				return property.InItem(i, property.InField("time", fmt.Errorf("%v must be later than the %v before it", all[i].Time, all[i-1].Time)))
			}
		}
		*target = &script{keyframes: all}
		return nil
	}}
	if *target != nil {
		codec.Write = func() any { return (*target).keyframes }
	}
	return codec
}

// FlightOf is the length in seconds of the flight in a state that has been read.
func FlightOf(state []byte) float64 {
	v, _ := readWithoutScene(state)
	return v.Flight.length()
}

// styleChanges are those that each keyframe would make, after some others.
func (c *Controller) styleChanges(s *script, before []change) ([][]change, error) {
	all := make([][]change, len(s.all()))
	for i, k := range s.all() {
		e := edit{Controller: c}
		err := e.setState(Command{State: jsonOf(k.keyedStyle)})
		all[i] = slices.DeleteFunc(e.changes, func(ch change) bool { return !isKeyed(ch.address) })
		if err == nil {
			before = slices.DeleteFunc(slices.Clone(before), func(older change) bool {
				return slices.ContainsFunc(all[i], func(ch change) bool { return ch.address == older.address })
			})
			before = append(before, all[i]...)
			err = c.checkLogarithms(before)
		}
		if err != nil {
			return nil, property.InField("keyframes", property.InItem(i, err))
		}
	}
	return all, nil
}

func isKeyed(a address) bool {
	return a.layer != 0 || a.name == "background" || strings.HasPrefix(a.name, "light.") || strings.HasPrefix(a.name, "parameters.")
}

func (c *Controller) script() variable {
	v := pointerTo("Keyframes", &c.flight.script)
	v.put = func(s any) error { c.flight = flight{script: s.(*script)}; return nil }
	return v
}

// setKeyframes comes after the rest of a state, and has the flight play.
func (e *edit) setKeyframes(s *script) error {
	if _, err := e.styleChanges(s, e.changes); err != nil {
		return err
	}
	e.change(e.script(), s)
	e.then(func() {
		if e.SetFlying(true); s != nil && !e.Flying() { // so no playing will note them
			s.seen = e.settings()
		}
	})
	return nil
}
