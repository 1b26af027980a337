package attach

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene"
)

// FewPoints take their size from the whole scene, where their own box might make them specks.
const FewPoints = 1000

// Thinned gives unit lengths at which a scene's dense volumes let what lies inside them show. It passes
// over those that have a unit or an opacity of their own, and layers that are related are not inside each other.
func Thinned(sc *scene.Scene, stream *cudamem.Stream, related func(a, b scene.Layer) bool) (units map[*scene.Volume]float32, err error) {
	const (
		unitsAcross = 115 // the side of a cube, in default units
		depth       = 1.0 // the optical depth that is left of that
		smaller     = 8   // times less matter than a volume makes another its content
	)
	layers := slices.DeleteFunc(slices.Collect(sc.Layers()), func(l scene.Layer) bool {
		_, bounded := l.Bounds()
		return !bounded || l.Kind() == "slice"
	})
	if !slices.ContainsFunc(layers, func(l scene.Layer) bool { return l != layers[0] && !related(layers[0], l) }) {
		return nil, nil
	}
	haze := map[*scene.Volume]float64{}
	for _, l := range layers {
		if v, is := l.(*scene.Volume); is {
			if haze[v], err = v.MeanOpacity(stream); err != nil {
				return nil, err
			}
		}
	}
	matter := func(v *scene.Volume) float64 { return haze[v] * math.Abs(edgesOf(v).Det()) }
	units = map[*scene.Volume]float32{}
	for v := range haze {
		holds := func(l scene.Layer) bool {
			other, isVolume := l.(*scene.Volume)
			if l == v || related(v, l) || !l.Visible() || !Meet(v, l) {
				return false
			} else if !isVolume {
				return surrounds(v, l)
			}
			return other.IsLabelMap() || haze[other] > 0 && smaller*matter(other) < matter(v)
		}
		if style, factor := v.Style(), haze[v]*unitsAcross/depth; style.Unit == 0 && len(style.Opacity) == 0 && factor > 1 && slices.ContainsFunc(layers, holds) {
			units[v] = float32(factor * diagonal(edgesOf(v)) / 200)
		}
	}
	return units, nil
}

func edgesOf(v *scene.Volume) mgl64.Mat3 {
	size := v.Size()
	_, edges := (&shape{size: [3]int{size.W, size.H, size.D}, model: v.ExactModel()}).box()
	return edges
}

func diagonal(edges mgl64.Mat3) float64 {
	return math.Hypot(math.Hypot(edges.Col(0).Len(), edges.Col(1).Len()), edges.Col(2).Len())
}

func boxOf(l scene.Layer) (low, high mgl64.Vec3) {
	bounds, _ := l.Bounds()
	return bounds.Exact()
}

// Meet reports whether two layers' boxes touch.
func Meet(a, b scene.Layer) bool {
	low, high := boxOf(a)
	otherLow, otherHigh := boxOf(b)
	slack := 1e-6 * math.Max(high.Sub(low).Len(), otherHigh.Sub(otherLow).Len())
	for axis := range low {
		if low[axis] > otherHigh[axis]+slack || otherLow[axis] > high[axis]+slack {
			return false
		}
	}
	return true
}

// surrounds reports whether the inner layer's box lies in the outer's, or nearly.
func surrounds(outer, inner scene.Layer) bool {
	low, high := boxOf(outer)
	innerLow, innerHigh := boxOf(inner)
	for axis := range low {
		if slack := (high[axis] - low[axis]) / 20; innerLow[axis] < low[axis]-slack || innerHigh[axis] > high[axis]+slack {
			return false
		}
	}
	return true
}

// Thin applies [Thinned] to the display's volumes, once each, but for those to be left. It is for after a
// frame that has added or refitted layers, once they have their flags. A program's style may still override it.
func (d *Display) Thin(leave func(scene.Layer) bool) error {
	nameOf := map[scene.Layer][64]byte{}
	for _, a := range d.arrays {
		nameOf[a.layer] = a.name
	}
	units, err := Thinned(d.viewer.Scene(), d.viewer.Stream(), func(a, b scene.Layer) bool { return nameOf[a] == nameOf[b] })
	for _, a := range d.arrays {
		if v, _ := a.layer.(*scene.Volume); err == nil && units[v] > 0 && a.thinned == 0 && !leave(v) {
			err = a.thin(v, units[v])
		}
	}
	return err
}

func (a *array) thin(v *scene.Volume, unit float32) error {
	style := v.Style()
	style.Unit, a.thinned = unit, unit
	err := v.SetStyle(style)
	a.styled["unit"] = propertiesOf(v)["unit"]
	return err
}

// keepThin gives a thinned volume that had another shape the same look.
func (a *array) keepThin(v *scene.Volume, before *shape) error {
	_, old := before.box()
	_, edges := a.box()
	if a.thinned == 0 || v.Style().Unit != a.thinned {
		return nil
	}
	return a.thin(v, a.thinned*float32(diagonal(edges)/diagonal(old)))
}
