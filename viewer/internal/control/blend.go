package control

import (
	"encoding/json"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/scene"
)

// blends is whether there is anything between two values of a type of property.
func blends(kind string) bool {
	return slices.Contains([]string{"number", "range", "color", "rgb", "direction", "box", "planes", "colormap", "curve"}, kind)
}

func lerp(a, b, share float64) float64 { return a + (b-a)*share }

// geometric suits sizes and logarithmic ranges.
func geometric(a, b, share float64) float64 {
	if a > 0 && b > 0 {
		return a * math.Pow(b/a, share)
	}
	return lerp(a, b, share)
}

// blend gives the values between two of a variable's, or nil if it steps. The second comes with some changes.
func (c *Controller) blend(at address, from, to any, with []change) func(share float64) any {
	if from == to {
		return nil
	}
	if a, isSlider := from.(float32); isSlider {
		return func(share float64) any { return float32(lerp(float64(a), float64(to.(float32)), share)) }
	}
	if at == (address{name: "background"}) {
		return blendColors(from.(string), to.(string))
	}
	var p property.Property
	mix := lerp
	if l := c.byID(at.layer); l != nil {
		var log bool
		if p, _ = propertyOf(l, at.name); p.LogIf != "" {
			outcome(with, l, p.LogIf, &log)
		}
		if log || p.Size {
			mix = geometric
		}
	} else if name, isLight := strings.CutPrefix(at.name, "light."); isLight {
		all := c.opts.Scene.LightingProperties()
		p = all[slices.IndexFunc(all, func(p property.Property) bool { return p.Name == name })]
	}
	if !blends(p.Type) {
		return nil
	} else if p.Step == 1 {
		mix = func(a, b, share float64) float64 { return math.Round(lerp(a, b, share)) }
	}
	a, b := explicit(p.Description, from.(string)), explicit(p.Description, to.(string))
	if p.Type == "colormap" || p.Type == "curve" {
		a, b = onCommonStops(a, b)
	}
	if _, ok := mixed(a, b, 0, mix); !ok {
		return nil
	}
	return func(share float64) any {
		value, _ := mixed(a, b, share, mix)
		return string(jsonOf(value))
	}
}

func blendColors(from, to string) func(share float64) any {
	a, _ := picture.ParseColor(from) // the variable has accepted them
	b, _ := picture.ParseColor(to)
	if !picture.IsOpaque(a) || !picture.IsOpaque(b) {
		return nil
	}
	x, y := color.NRGBAModel.Convert(a).(color.NRGBA), color.NRGBAModel.Convert(b).(color.NRGBA)
	return func(share float64) any {
		mix := func(a, b uint8) uint8 { return uint8(lerp(float64(a), float64(b), share) + 0.5) }
		return picture.FormatColor(color.NRGBA{mix(x.R, y.R), mix(x.G, y.G), mix(x.B, y.B), 255})
	}
}

func decoded(raw []byte) (value any) {
	_ = json.Unmarshal(raw, &value) // it was checked or made here
	return value
}

// explicit spells out a value that stands for others. It is nil for one that depends on the data.
func explicit(d property.Description, text string) any {
	value := decoded([]byte(text))
	if name, is := value.(string); is && d.Type == "colormap" {
		colors, _ := scene.NamedColormap(property.Plain(name)) // the property has accepted it
		return decoded(jsonOf(asInState(colors)))
	}
	if d.Type == "box" {
		box := map[string]any{"min": []any{0.0, 0.0, 0.0}, "max": []any{1.0, 1.0, 1.0}}
		_ = json.Unmarshal([]byte(text), &box) // which overrides the corners that it has
		if box == nil {
			return explicit(d, "{}")
		}
		return box
	}
	list, isList := value.([]any)
	switch zeros := isList && !slices.ContainsFunc(list, func(item any) bool { return item != 0.0 }); {
	case value == nil, zeros && d.Type != "rgb":
	case value == 0.0 && (d.Size || len(d.Usual) > 0 && d.Usual[0] > 0):
	default:
		return value
	}
	return decoded(jsonOf(d.Default))
}

// mixed blends JSON values that differ only in their numbers.
func mixed(a, b any, share float64, mix func(a, b, share float64) float64) (_ any, ok bool) {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return mix(a, b, share), ok
	case []any:
		b, _ := b.([]any)
		out, ok := make([]any, len(a)), len(a) == len(b)
		for i := 0; ok && i < len(a); i++ {
			out[i], ok = mixed(a[i], b[i], share, mix)
		}
		return out, ok
	case map[string]any:
		b, _ := b.(map[string]any)
		out, ok := map[string]any{}, len(a) == len(b)
		for name := range a {
			if ok {
				out[name], ok = mixed(a[name], b[name], share, mix)
			}
		}
		return out, ok
	}
	return nil, false
}

// onCommonStops gives two colour maps or curves the same positions. With as many
// stops each, a curve's slide instead, as they did under the user's hand.
func onCommonStops(a, b any) (_, _ any) {
	var lists [2][][]float64
	var positions []float64
	for i, list := range [...]any{a, b} {
		if json.Unmarshal(jsonOf(list), &lists[i]) != nil || len(lists[i]) == 0 {
			return nil, nil
		}
		for _, stop := range lists[i] {
			positions = append(positions, stop[0])
		}
	}
	if len(lists[0]) == len(lists[1]) && len(lists[0][0]) == 2 {
		return a, b
	}
	slices.Sort(positions)
	var out [2][][]float64
	for _, at := range slices.Compact(positions) {
		x, xAfter := sidesOf(lists[0], at)
		y, yAfter := sidesOf(lists[1], at)
		if out[0], out[1] = append(out[0], x), append(out[1], y); !slices.Equal(x, xAfter) || !slices.Equal(y, yAfter) {
			out[0], out[1] = append(out[0], xAfter), append(out[1], yAfter)
		}
	}
	return decoded(jsonOf(out[0])), decoded(jsonOf(out[1]))
}

// sidesOf gives the stop at a position, from the left and from the right. They differ at a jump.
func sidesOf(stops [][]float64, at float64) (left, right []float64) {
	next := 0
	for ; next < len(stops) && stops[next][0] <= at; next++ {
		if right = stops[next]; left == nil && right[0] == at {
			left = right
		}
	}
	if left != nil {
		return left, right
	}
	low, high := stops[max(next-1, 0)], stops[min(next, len(stops)-1)]
	left = slices.Clone(low)
	for i := 1; i < len(left) && high[0] > low[0]; i++ {
		left[i] = lerp(low[i], high[i], (at-low[0])/(high[0]-low[0]))
	}
	left[0] = at
	return left, left
}
