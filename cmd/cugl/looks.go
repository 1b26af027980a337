package main

import (
	"image/color"
	"maps"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cmd/cugl/internal/attach"
	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/scene"
)

// suggestLooks tells several layers apart, in what their flags, settings and styles leave open.
// Only new layers are coloured, but an earlier volume may be thinned to show them.
func (s *stage) suggestLooks(added []*actor, settings []setting) error {
	if len(s.actors) < 2 {
		return s.thin(settings) // there may be arrays from Python
	}
	for _, a := range s.volumes() {
		if _, err := a.volume.MeanOpacity(s.viewer.Stream()); err != nil { // which fits the range
			return err
		}
	}
	var fields, surfaces int
	for _, a := range s.actors {
		look := map[string]any{}
		switch {
		case a.volume == nil:
			look["color"], surfaces = attach.SurfaceColors[surfaces%len(attach.SurfaceColors)], surfaces+1
			if _, is := a.Layer.(*scene.Points); is && len(a.source.mesh.Positions) <= attach.FewPoints {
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
		given := settingsOf(s.viewer, a.Layer, settings)
		maps.DeleteFunc(look, func(name string, _ any) bool {
			return given[property.Plain(name)] != nil || name == "colors" && len(a.volume.Style().Colors) > 0
		})
		if err := s.viewer.Set(a.Layer, look); err != nil {
			return err
		}
	}
	return s.thin(settings)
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

// thin lets what lies inside dense volumes show.
func (s *stage) thin(settings []setting) error {
	sourceOf := map[scene.Layer]*source{}
	for _, a := range s.actors {
		sourceOf[a.Layer] = a.source
	}
	units, err := attach.Thinned(s.viewer.Scene(), s.viewer.Stream(), func(a, b scene.Layer) bool { return sourceOf[a] == sourceOf[b] })
	for volume, unit := range units {
		if err == nil && settingsOf(s.viewer, volume, settings)["unit"] == nil {
			err = s.viewer.Set(volume, map[string]any{"unit": unit})
		}
	}
	return err
}
