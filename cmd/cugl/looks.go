package main

import (
	"image/color"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cmd/cugl/internal/attach"
	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/scene"
)

// fewPoints take their size from the whole scene, where their own box might make them specks.
const fewPoints = 1000

// suggestLooks tells several layers apart, in what their flags, settings and styles leave open.
// Only new layers are coloured, but an earlier volume may be thinned to show them.
func (s *stage) suggestLooks(added []*actor, settings []setting) error {
	if len(s.actors) < 2 {
		return nil
	}
	haze := map[*actor]float64{}
	for _, a := range s.volumes() {
		var err error
		if haze[a], err = a.volume.MeanOpacity(s.viewer.Stream()); err != nil {
			return err
		}
	}
	var fields, surfaces int
	for _, a := range s.actors {
		look := map[string]any{}
		switch {
		case a.volume == nil:
			look["color"], surfaces = attach.SurfaceColors[surfaces%len(attach.SurfaceColors)], surfaces+1
			if _, is := a.Layer.(*scene.Points); is && len(a.source.mesh.Positions) <= fewPoints {
				low, high := s.viewer.Scene().Bounds().Exact()
				look["radius"] = high.Sub(low).Len() / 200
			}
		case a.volume.IsLabelMap():
		case len(a.source.channels) > 1:
			look, fields = a.channelLook(), fields+1
		default:
			look, fields = s.fieldLook(a, fields), fields+1
		}
		if !slices.Contains(added, a) {
			clear(look)
		}
		if unit := s.thinned(a, haze); unit > 0 {
			look["unit"] = unit
		}
		given := settingsOf(s.viewer, a.Layer, settings)
		maps.DeleteFunc(look, func(name string, _ any) bool {
			return given[property.Plain(name)] != nil || name == "colors" && len(a.volume.Style().Colors) > 0
		})
		if err := s.viewer.Set(a.Layer, look); err != nil {
			return err
		}
	}
	return nil
}

// statedColors is nil unless the file gives its channel a colour that would show.
func (a *actor) statedColors() any {
	h := a.in.Header()
	if channels := h.Channels(); h.Channel < len(channels) {
		if c := channels[h.Channel].Color; max(c.R, c.G, c.B) > 0 {
			return scene.Colormap{{At: 0}, {At: 1, Color: mgl32.Vec3{float32(c.R) / 255, float32(c.G) / 255, float32(c.B) / 255}}}
		}
	}
	return nil
}

// channelLook ignores a colour that every channel has, as ImageJ's greys.
func (a *actor) channelLook() map[string]any {
	h := a.in.Header()
	colors, stated := a.statedColors(), map[color.NRGBA]bool{}
	for _, c := range h.Channels() {
		stated[c.Color] = true
	}
	if colors == nil || len(stated) == 1 {
		colors = attach.ChannelColors[h.Channel%len(attach.ChannelColors)]
	}
	return a.glow(colors)
}

// glow is the look of a dye, which gives light and takes none.
func (a *actor) glow(colors any) map[string]any {
	look := map[string]any{"colors": colors, "additive": true}
	if a.source.preset == nil && a.volume.Style().Mode != scene.Iso {
		look["unlit"] = true
	}
	return look
}

// fieldLook is for a volume of numbers that has so many before it: the first is
// a grey ground, and the others are overlays.
func (s *stage) fieldLook(a *actor, before int) map[string]any {
	style, shown := a.volume.Style(), a.volume.Shown()
	stated := a.statedColors()
	signed := shown.Range[0] < 0 && shown.Range[0] == -shown.Range[1]
	look := map[string]any{}
	switch {
	case stated != nil && len(a.in.Header().Channels()) > 1:
		return a.glow(stated)
	case style.Mode == scene.Iso && before > 0:
		return map[string]any{"colors": attach.ChannelColors[(before-1)%len(attach.ChannelColors)]}
	case before == 0 && (signed || a.in.Header().Inverted || style.Mode == scene.Iso || len(s.volumes()) == 1):
		return look
	case before == 0:
		return map[string]any{"colors": "gray"}
	case signed && len(style.Colors) == 0:
		return map[string]any{"colors": attach.SignedColors, "additive": true}
	default:
		look["colors"] = attach.OverlayColors[(before-1)%len(attach.OverlayColors)]
	}
	// With no threshold, it would cover all that is under it.
	if style.Range == [2]float64{} && style.Window == [2]float64{} {
		look["sliceOpacity"] = 0.5
	}
	return look
}

// thinned is a unit length at which a volume lets what lies inside it show, or 0
// to leave it. haze has each volume's mean opacity.
func (s *stage) thinned(a *actor, haze map[*actor]float64) float64 {
	const (
		unitsAcross = 115 // the side of a cube, in default units
		depth       = 1.0 // the optical depth that is left of that
		smaller     = 8   // times less matter than a volume makes another its content
	)
	if a.volume == nil {
		return 0
	}
	style, factor := a.volume.Style(), haze[a]*unitsAcross/depth
	if style.Unit != 0 || len(style.Opacity) > 0 || factor <= 1 {
		return 0
	}
	matter := func(a *actor) float64 { return haze[a] * math.Abs(fromFractions(a.volume).Det()) }
	holds := slices.ContainsFunc(s.actors, func(other *actor) bool {
		if other.source == a.source || !other.Visible() || !a.meets(other) {
			return false
		} else if other.volume == nil {
			return a.surrounds(other)
		}
		return other.volume.IsLabelMap() || haze[other] > 0 && smaller*matter(other) < matter(a)
	})
	if !holds {
		return 0
	}
	frame := fromFractions(a.volume)
	return factor * math.Hypot(math.Hypot(frame.Col(0).Len(), frame.Col(1).Len()), frame.Col(2).Len()) / 200
}

// surrounds reports whether another layer's box lies in this one's, or nearly.
func (a *actor) surrounds(other *actor) bool {
	low, high := a.box()
	otherLow, otherHigh := other.box()
	for axis := range low {
		if slack := (high[axis] - low[axis]) / 20; otherLow[axis] < low[axis]-slack || otherHigh[axis] > high[axis]+slack {
			return false
		}
	}
	return true
}
