package volume

import (
	"encoding/json"
	"fmt"
	"image/color"

	"github.com/go-cugl/cugl/volume/internal/zarr"
)

// ownAttribute holds an image's ownFacts.
const ownAttribute = "cugl"

// ownFacts are the parts of a header for which OME-Zarr has no place.
type ownFacts struct {
	Version int `json:"version"`
	// Directions are where x, y and z point in the world. They turn the place
	// that multiscales gives about the point Origin.
	Directions *[3]vec3     `json:"directions,omitempty"`
	Origin     vec3         `json:"origin"`
	Oriented   bool         `json:"oriented,omitempty"`
	Times      []float64    `json:"times,omitempty"`
	Channels   []ownChannel `json:"channels"`
}

type ownChannel struct {
	Slope     float64    `json:"slope"`
	Intercept float64    `json:"intercept"`
	Unit      string     `json:"unit,omitempty"`
	Window    [2]float64 `json:"window,omitzero"` // in place of omero's, which cannot be left out
	Inverted  bool       `json:"inverted,omitempty"`
	NoColor   bool       `json:"no_color,omitempty"` // omero's only fills its place
}

func (o *storePlan) ownFacts() ownFacts {
	h := &o.channels[0]
	facts := ownFacts{Version: 1, Origin: h.column(3), Oriented: h.Oriented, Times: o.times}
	if directions := [3]vec3{h.column(0).unit(), h.column(1).unit(), h.column(2).unit()}; directions != [3]vec3{{1}, {0, 1}, {0, 0, 1}} {
		facts.Directions = &directions
	}
	for _, h := range o.channels {
		facts.Channels = append(facts.Channels, ownChannel{
			h.Slope, h.Intercept, h.ValueUnit, h.Window, h.Inverted, o.ranges != nil && channelOf(&h).Color.A == 0,
		})
	}
	return facts
}

// applyOwnFacts completes the header of an image that Convert wrote.
func (r *request) applyOwnFacts(h *Header, attribute json.RawMessage) error {
	var facts ownFacts
	if attribute == nil {
		return nil
	}
	switch err := json.Unmarshal(attribute, &facts); {
	case err != nil:
		return fmt.Errorf("the attribute %q: %w", ownAttribute, zarr.Malformed(err))
	case facts.Version != 1:
		return unsupported("version %d of the attribute %q", facts.Version, ownAttribute)
	case h.Channel >= len(facts.Channels):
		return corrupt("the attribute %q lacks channel %d", ownAttribute, h.Channel)
	}
	if d := facts.Directions; d != nil {
		turned := func(v vec3) vec3 { return d[0].scale(v[0]).add(d[1].scale(v[1])).add(d[2].scale(v[2])) }
		for i := range 3 {
			h.setColumn(i, turned(h.column(i)))
		}
		h.setColumn(3, facts.Origin.add(turned(h.column(3).sub(facts.Origin))))
	}
	if len(facts.Times) == h.Frames {
		r.times = facts.Times
	}
	own, channels := facts.Channels[h.Channel], h.Channels()
	h.Slope, h.Intercept, h.ValueUnit, h.Window, h.Inverted = own.Slope, own.Intercept, own.Unit, own.Window, own.Inverted
	h.Oriented = h.Oriented || facts.Oriented
	for i := range min(len(channels), len(facts.Channels)) {
		if facts.Channels[i].NoColor {
			channels[i].Color = color.NRGBA{}
		}
	}
	h.setChannels(channels, h.Channel)
	return nil
}
