package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-gl/mathgl/mgl32"
)

// Property is one thing that can be set on a layer. A viewer makes a control for
// it, saves it in view states, and lets --set reach it by its Name. Its Value and
// Shown give it as a state has it, as it was set and as it is in use.
//
// The functions that end in Property make them for a [Custom] layer. Each ties a
// name to a variable, whose value at that time is the default.
type Property = property.Property

// BoolProperty is a switch.
func BoolProperty(name, label string, value *bool) Property {
	return property.Variable(name, label, property.Bool(), value)
}

// NumberProperty is a number between two limits.
func NumberProperty[T float32 | float64](name, label string, value *T, least, most T) Property {
	return property.Variable(name, label, property.Number(least, most), value)
}

// ChoiceProperty is an index into choices.
func ChoiceProperty[T ~int](name, label string, value *T, choices ...string) Property {
	t := property.Choice[T](choices...)
	if value != nil && t.Check(*value) != nil {
		return Property{}
	}
	return property.Variable(name, label, t, value)
}

// ColorProperty is red, green, blue and alpha, from 0 to 1.
func ColorProperty(name, label string, value *mgl32.Vec4) Property {
	return property.Variable(name, label, property.Color(), value)
}

// RangeProperty is two numbers that ascend, or zeros.
func RangeProperty(name, label string, value *[2]float64) Property {
	return property.Variable(name, label, rangeType, value)
}

// ColormapProperty is a colour map, which may be empty.
func ColormapProperty(name, label string, value *Colormap) Property {
	return property.Variable(name, label, colormapType, value)
}

func checkStyle[S any](table *property.Table[S], style S) error {
	if err := table.Check(style); err != nil {
		return fmt.Errorf("%w: %w", ErrStyle, err)
	}
	return nil
}

// properties are those that every layer has.
func (m *member) properties() []Property {
	hidden := property.Type[bool]{Description: property.Description{Type: "bool", Default: true}, Codec: func(hidden *bool, _ float64) property.Codec {
		return property.Converted(func(b **bool) property.Codec { return property.Scalar("true or false", b) },
			func() *bool { return new(!*hidden) }, func(visible *bool) error { *hidden = visible != nil && !*visible; return nil })
	}}
	text := func(name, label string, target *string) Property {
		return property.NewRow(name, label, property.Line("text"), func(s *string) *string { return s }).AsAdvanced().Bind(property.Access[string]{
			Get: func() string { return *target }, Set: func(text string) error { *target = text; return nil },
		})
	}
	return []Property{property.NewRow("visible", "Show", hidden, func(b *bool) *bool { return b }).Bind(property.Access[bool]{
		Get: func() bool { return m.hidden }, Set: func(hidden bool) error { m.hidden = hidden; return nil },
	}), text("title", "Title", &m.title), text("units", "Units", &m.units)}
}

// Properties has the style's fields, and the planes of the volume's visible slices.
func (v *Volume) Properties() []Property {
	all := volumeTable.Bind(v.properties(), property.Access[Style]{Get: v.Style, Set: v.setStyle, Size: v.worldSize(), Shown: func() Style {
		style := v.shown()
		if v.field.Labels && style.Mode != Hidden {
			style.Mode = Composite
		}
		style.Unit, style.Step = float32(v.unit()), cmp.Or(style.Step, defaultStep)
		style.SliceOpacity, style.LabelOpacity = v.sliceOpacity(), cmp.Or(style.LabelOpacity, 1)
		return style
	}})
	planes := property.NewRow("slices", "Slices", planesType(max(MaxSlices, len(v.slicePlanes()))), func(p *[]Plane) *[]Plane { return p })
	all = append(all, planes.Bind(property.Access[[]Plane]{Get: v.slicePlanes, Set: v.placeSlices, Size: v.worldSize()}))
	for i, p := range all {
		if slices.Contains(labelRows, p.Name) != v.field.Labels && !slices.Contains(sharedRows, p.Name) {
			all[i].Only = property.Never
		}
		if v.field.Labels && p.Name == "mode" { // the others all draw its surfaces
			all[i].Choices, all[i].Captions = []string{Composite.String(), Hidden.String()}, []string{"Surfaces", p.Captions[Hidden]}
		}
	}
	return all
}

// MaxSlices is the most slices that a view state gives one volume.
const MaxSlices = 16

// Slices are those through the volume, hidden ones included.
func (v *Volume) Slices() (all []*Slice) {
	for l := range v.scene.Layers() {
		if slice, ok := l.(*Slice); ok && slice.volume == v {
			all = append(all, slice)
		}
	}
	return all
}

func (v *Volume) slicePlanes() (planes []Plane) {
	for _, slice := range v.Slices() {
		if slice.Visible() {
			planes = append(planes, slice.plane)
		}
	}
	return planes
}

// placeSlices hides those that are left over, because the program may hold them.
func (v *Volume) placeSlices(planes []Plane) (err error) {
	if slices.Equal(planes, v.slicePlanes()) {
		return nil
	}
	existing := v.Slices()
	// A slice that the program moves should stay the same one when another is removed, moved or brought back.
	var kept []*Slice
	moved := len(planes) == len(v.slicePlanes())
	for _, slice := range existing {
		if len(kept) < len(planes) && (moved && slice.Visible() || !moved && slice.plane == planes[len(kept)]) {
			kept = append(kept, slice)
		}
	}
	if len(kept) == len(planes) {
		for _, slice := range existing {
			slice.SetVisible(false)
		}
		existing = kept
	}
	for i, slice := range existing {
		if slice.SetVisible(i < len(planes)); i < len(planes) {
			err = errors.Join(err, slice.SetPlane(planes[i]))
		}
	}
	for _, p := range planes[min(len(existing), len(planes)):] {
		_, failure := v.scene.AddSlice(v, p)
		err = errors.Join(err, failure)
	}
	return err
}

// Properties has none: a slice is one of its volume's.
func (*Slice) Properties() []Property { return nil }

// Properties is described at [Layer].
func (i *Isosurface) Properties() []Property {
	return isosurfaceTable.Bind(i.properties(), property.Access[IsosurfaceStyle]{Get: i.Style, Set: i.SetStyle, Shown: func() IsosurfaceStyle {
		style := i.style
		style.Color = i.look().Color
		return style
	}})
}

// Properties is described at [Layer].
func (p *Points) Properties() []Property {
	return pointsTable.Bind(p.properties(), property.Access[PointStyle]{Get: p.Style, Set: p.setStyle, Shown: func() PointStyle {
		style := p.style
		style.Coloring, style.Radius = style.shown(&p.vertices.Palette, p.vertices.HasValues()), p.radius()
		style.Occlusion = max(p.occlusion(), noOcclusion)
		return style
	}})
}

// Properties is described at [Layer].
func (m *Mesh) Properties() []Property {
	return meshTable.Bind(m.properties(), property.Access[MeshStyle]{Get: m.Style, Set: m.setStyle, Shown: func() MeshStyle {
		style := m.style
		style.Coloring = style.shown(&m.vertices.Palette, m.vertices.HasValues())
		return style
	}})
}

// Properties is described at [Layer].
func (l *Lines) Properties() []Property {
	return linesTable.Bind(l.properties(), property.Access[LineStyle]{Get: l.Style, Set: l.setStyle, Shown: func() LineStyle {
		style := l.style
		style.Coloring, style.Width = style.shown(&l.vertices.Palette, l.vertices.HasValues()), cmp.Or(style.Width, defaultWidth)
		style.Radius = l.radius()
		return style
	}})
}

// Properties is described at [Layer].
func (im *Image) Properties() []Property {
	return imageTable.Bind(im.properties(), property.Access[ImageStyle]{Get: im.Style, Set: im.setStyle, Shown: func() ImageStyle {
		style, coloring := im.style, im.style.coloring().shown(&im.palette, im.scalar)
		style.Range, style.Colors = coloring.Range, coloring.Colors
		return style
	}})
}
