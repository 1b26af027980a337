package attach

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/scene"
)

// These tell several layers apart. Each list starts again when it runs out.
var (
	ChannelColors = []string{"green", "magenta", "cyan", "yellow", "red", "blue"}
	OverlayColors = []string{"hot", "cyan", "green", "magenta", "blue", "yellow"}
	SurfaceColors = []string{"#8cb8eb", "#f0a04b", "#7fc97f", "#e57fa6", "#e8d75a", "#a891dd"}
	// A vector field would vanish in an image that has the same colour map.
	OverPlaneColors = scene.Colormap{{At: 0, Color: mgl32.Vec3{1, 1, 1}}, {At: 1, Color: mgl32.Vec3{1, 0.3, 0.3}}}
	// Black adds nothing, so the ground shows wherever a signed overlay is near 0.
	SignedColors = scene.Colormap{
		{At: 0, Color: mgl32.Vec3{0, 1, 1}}, {At: 0.25, Color: mgl32.Vec3{0, 0.3, 1}}, {At: 0.5},
		{At: 0.75, Color: mgl32.Vec3{1, 0.1, 0}}, {At: 1, Color: mgl32.Vec3{1, 1, 0}},
	}
)

// unnamed is what a layer is called until it has the program's style, which a state that waits for its name must override.
const unnamed = "the layer"

// look is how the program has said that a layer should look.
type look struct {
	title, units, style string         // as they were last published
	styled              map[string]any // the properties as the program left them; nil until it has
	badStyle            error
	thinned             float32 // the unit that Thin has given it, or 0
}

// oneLine makes any text fit for a layer's name, title or units.
func oneLine(text string) string {
	letters := []rune(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	return string(letters[:min(len(letters), property.MaxText)])
}

// nameFor gives a channel its own name, unless that is none, a number or taken.
func (d *Display) nameFor(l *Layer) string {
	name := string(wire.Text(l.stated.Name[:]))
	if l.Kind != wire.Channels {
		return name
	}
	own := channelName(l)
	taken := slices.ContainsFunc(d.plan.Layers, func(other Layer) bool { return strings.EqualFold(string(wire.Text(other.stated.Name[:])), own) }) ||
		slices.ContainsFunc(d.arrays, func(a *array) bool { return a.layer != nil && strings.EqualFold(a.layer.Name(), own) })
	if taken || strings.Trim(own, "0123456789") == "" {
		return oneLine(name + " " + own)
	}
	return own
}

func channelName(l *Layer) (name string) {
	if names := strings.Split(l.stated.Channels, "\n"); l.Channel < len(names) {
		name = strings.TrimSpace(oneLine(names[l.Channel]))
	}
	return cmp.Or(name, strconv.Itoa(l.Channel))
}

// dress follows the program's title, units and style, in what nobody else has set.
func (d *Display) dress(a *array, l *Layer) error {
	stated, isNew := l.stated, a.styled == nil
	if !isNew && a.title == stated.Title && a.units == stated.Units && a.style == stated.Style {
		return a.badStyle
	}
	if isNew {
		a.styled = propertiesOf(a.layer)
		defer a.layer.SetName(d.nameFor(l))
	}
	edits := propertiesOf(a.layer)
	maps.DeleteFunc(edits, func(name string, value any) bool { return reflect.DeepEqual(value, a.styled[name]) })

	if title := stated.Title; edits["title"] == nil && title != a.title {
		if title != "" && l.Kind == wire.Channels {
			title += " " + channelName(l)
		}
		a.layer.SetTitle(oneLine(title))
	}
	if edits["units"] == nil && stated.Units != a.units {
		a.layer.SetUnits(oneLine(stated.Units))
	}
	if isNew {
		if err := d.suggest(a, l); err != nil {
			return err
		}
	}
	if stated.Style != a.style {
		if a.badStyle = d.restyle(a.layer, stated.Style, edits); a.badStyle != nil {
			a.badStyle = fmt.Errorf("its style: %w", a.badStyle)
		}
	}
	for name, value := range propertiesOf(a.layer) {
		if _, edited := edits[name]; !edited {
			a.styled[name] = value
		}
	}
	a.title, a.units, a.style = stated.Title, stated.Units, stated.Style
	return a.badStyle
}

func propertiesOf(l scene.Layer) map[string]any {
	values := map[string]any{}
	for _, p := range l.Properties() {
		values[property.Plain(p.Name)] = p.Value()
	}
	return values
}

// restyle applies what it can of a style, but for the properties that have been edited.
func (d *Display) restyle(l scene.Layer, style string, edits map[string]any) error {
	var stated map[string]json.RawMessage
	if json.Unmarshal([]byte(cmp.Or(style, "{}")), &stated) != nil {
		return fmt.Errorf("%.40q is no JSON object", style)
	}
	values := map[string]any{}
	for name, value := range stated {
		if name = property.Plain(name); name == "colormap" { // as the flag has it
			name = "colors"
		}
		if _, edited := edits[name]; !edited {
			values[name] = value
		}
	}
	for _, name := range []string{"range", "colors", "opacity", "unlit", "mode"} { // which a preset or a slice would set
		if value, edited := edits[name]; edited {
			values[name] = value
		}
	}
	err := d.viewer.Set(l, values)
	if err != nil {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			_ = d.viewer.Set(l, map[string]any{name: values[name]}) // err names the first that is refused
		}
	}
	return cmp.Or(errors.Unwrap(err), err)
}

// suggest gives a new layer a look that tells it from the others.
func (d *Display) suggest(a *array, l *Layer) error {
	before, all := d.rank(a)
	look := map[string]any{}
	volume, _ := a.layer.(*scene.Volume)
	switch {
	case a.labels || l.Kind == wire.Image:
	case l.Kind == wire.Channels:
		look = map[string]any{"colors": ChannelColors[before%len(ChannelColors)], "additive": true, "unlit": true}
	case isFlow(l.Kind) && d.hasPlane():
		look["colors"] = OverPlaneColors
	case volume == nil && before > 0:
		look["color"] = SurfaceColors[before%len(SurfaceColors)]
	case volume != nil && all > 1:
		if _, err := volume.MeanOpacity(d.viewer.Stream()); err != nil { // which fits the range
			return err
		}
		bounds := volume.Shown().Range
		switch signed := bounds[0] < 0 && bounds[0] == -bounds[1]; {
		case signed && before > 0:
			look = map[string]any{"colors": SignedColors, "additive": true}
		case before > 0:
			look = map[string]any{"colors": OverlayColors[(before-1)%len(OverlayColors)], "sliceOpacity": 0.5}
		case !signed:
			look["colors"] = "gray"
		}
	}
	if a.labels && l.isPlane() && slices.ContainsFunc(d.plan.Layers, func(other Layer) bool { return other.Kind == wire.Image }) {
		look = map[string]any{"labelOpacity": 0.5, "unlit": true, "nearest": true} // a slice would cover the image
	} else if l.isPlane() {
		look["slices"] = []scene.Plane{volume.AxisPlane(2, -0.25)} // behind lines and points in the same plane
	}
	if n := l.count(l.Kind); l.Kind == wire.Points && n > 0 && n <= FewPoints && find(l.Parts, wire.Radii) == nil {
		low, high := d.viewer.Scene().Bounds().Exact()
		if ownLow, ownHigh := boxOf(a.layer); high.Sub(low).Len() > 2*ownHigh.Sub(ownLow).Len() {
			look["radius"] = high.Sub(low).Len() / 200
		}
	}
	if len(look) == 0 {
		return nil
	}
	return d.viewer.Set(a.layer, look)
}

// hasPlane reports whether the frame has an image, or a volume that is one.
func (d *Display) hasPlane() bool {
	return slices.ContainsFunc(d.plan.Layers, func(l Layer) bool { return l.Kind == wire.Image || l.isPlane() })
}

// rank counts the layers that are told apart by the same list as this one: those before it, and all.
func (d *Display) rank(a *array) (before, all int) {
	for _, other := range d.arrays {
		if other == a {
			before = all
		}
		if other.layer != nil && !other.labels && (other.kind == a.kind || !isGrid(other.kind) && !isGrid(a.kind)) {
			all++
		}
	}
	return before, all
}
