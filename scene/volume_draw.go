package scene

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

var (
	solid = Curve{{0, 0.5}} // any constant leaves the transfer function holding colour alone
	ivory = Colormap{{0, mgl32.Vec3{0.93, 0.87, 0.76}}}
)

// filledStyle has defaults for Range, Opacity and Colors, and shares its slices.
func (v *Volume) filledStyle() Style {
	style, opacity := v.style, ramp
	if style.Range = style.usable(style.Range); style.Range == [2]float64{} && v.fit.log == style.Log {
		style.Range, opacity = v.fit.bounds, v.fit.opacity
	}
	if len(style.Opacity) == 0 {
		style.Opacity = opacity
	}
	switch {
	case len(style.Colors) > 0:
	case style.Mode == Composite && style.Range[0] < 0 && style.Range[0] == -style.Range[1]:
		style.Colors = coolwarm
	case style.Mode == Composite:
		style.Colors = tissue
	case style.Mode == Iso:
		style.Colors = ivory
	default:
		style.Colors = v.sliceColors()
	}
	return style
}

var invertedGray = Colormap{{0, mgl32.Vec3{1, 1, 1}}, {1, mgl32.Vec3{}}}

func (v *Volume) sliceColors() Colormap {
	switch {
	case len(v.style.Colors) > 0:
		return v.style.Colors
	case v.file.inverted:
		return invertedGray
	}
	return gray
}

// window is the range on slices.
func (v *Volume) window() [2]float64 {
	s := &v.style
	return cmp.Or(s.usable(s.Window), s.usable(s.Range), s.usable(v.file.window), v.filledStyle().Range)
}

func (v *Volume) sliceOpacity() float32 {
	return cmp.Or(v.style.SliceOpacity, 1-0.5*space.Flag(v.field.Labels && !v.style.Outline))
}

// fitDue reports whether the style leaves something to a fit that has yet to be made.
func (v *Volume) fitDue() bool {
	s := &v.style
	return (v.field.Labels || s.usable(s.Range) == [2]float64{} || s.Mode == Iso && s.Iso == nil) && v.fit.due(&v.field, s.Log)
}

// sendStyle brings the caster up to date, and maps the scene if that takes any work.
func (v *Volume) sendStyle(stream *cudamem.Stream) (err error) {
	if v.sent && !v.fitDue() {
		return nil
	}
	if err := v.scene.mapper.Hold(stream); err != nil {
		return err
	}
	if v.fitDue() {
		fit, err := fitField(stream, &v.field, v.style.Log)
		if err != nil {
			return err
		}
		v.fit = fit
	}
	if v.field.Labels {
		err = v.sendLabels(stream)
	} else {
		err = v.sendTransfer(stream)
	}
	v.sent = err == nil
	return err
}

func (v *Volume) sendTransfer(stream *cudamem.Stream) error {
	style, iso := v.filledStyle(), v.fit.iso
	if style.Iso != nil {
		iso = *style.Iso
	}
	if style.Mode != Composite {
		style.Opacity = solid
	}
	transfer := raycast.Transfer{Range: style.Range, Log: style.Log, Iso: iso, Color: style.Colors.At, Opacity: style.Opacity.at}
	err := v.caster.SetTransfer(stream, &transfer)
	if err == nil && v.IsPaged() {
		err = v.overview.SetTransfer(stream, &transfer)
	}
	if colors := v.sliceColors(); err == nil && !slices.Equal(colors, v.sliceMap) {
		if err = cmp.Or(v.palette.SetColors(colors.At), v.caster.SetColors(stream, &v.palette.Texels)); err == nil {
			v.sliceMap = colors
		}
	}
	return err
}

// unit is the length that opacities refer to.
func (v *Volume) unit() float64 {
	// The root mean square of the four diagonals, which differ under a shear.
	var sides mgl64.Vec3
	for i, n := range v.field.Extent() {
		sides[i] = v.field.Place.ToWorld.Col(i).Len() * n
	}
	return cmp.Or(float64(v.style.Unit), sides.Len()/200)
}

func (v *Volume) look() raycast.Look {
	s := &v.style
	look := raycast.Look{
		Mode: raycast.Mode(s.Mode), ClipCount: len(s.Clips), Unit: v.unit(), Step: cmp.Or(s.Step, defaultStep),
		GradientOpacity: s.GradientOpacity, Unlit: s.Unlit, Nearest: s.Nearest, Jitter: s.Jitter, Emission: s.Emission, Caching: v.scene.caching,
	}
	if v.scene.lighting.Mode == Shadows {
		look.Shadows = &v.scene.shadows
	}
	look.Low, look.High = v.cropped()
	for i, plane := range s.Clips {
		look.Clips[i] = planeIn(v.field.Place.ToWorld, plane)
	}
	return look
}

func (v *Volume) plan(f *frame) casting {
	if !v.field.Filled() || v.style.Mode == Hidden {
		return casting{}
	}
	toWorld := v.field.Place.ToWorld
	low, high := v.cropped()
	c := casting{coverage: translucent, volume: v, area: f.Cover(f.View.Mul4(toWorld), low, high), distance: f.DistanceTo(toWorld, low, high)}
	if v.isTraced() {
		c.needsDepths = v.isSolid()
		return c
	}
	if v.isSolid() {
		c.coverage, c.volume = opaque, nil
	}
	c.needsDepths = v.field.Labels // past the limit of fragments, they are drawn opaque
	return c
}

// isSolid reports whether the volume is opaque surfaces alone.
func (v *Volume) isSolid() bool {
	if !v.field.Labels {
		return v.style.Mode == Iso
	}
	clear := func(opacity float32) bool { return opacity != 0 && opacity < 1 }
	return !clear(v.style.LabelOpacity) && !slices.ContainsFunc(v.style.Labels, func(l Label) bool { return clear(l.Opacity) && !l.Hidden })
}

// ready sends its style, and that of any volume that colours it.
func (v *Volume) ready(stream *cudamem.Stream) (raycast.Member, error) {
	err := v.sendStyle(stream)
	m := raycast.Member{Caster: &v.caster, Look: v.look()}
	if painter := v.legendSource(); painter != nil && err == nil {
		err = painter.sendStyle(stream)
		m.Look.Paint = painter.paint()
	}
	return m, err
}

func (v *Volume) cast(f *frame, blend bool) error {
	m, err := v.ready(f.Stream)
	if err != nil {
		return err
	}
	return m.Cast(&f.Frame, &m.Look, f.rayTarget(blend))
}

func (v *Volume) pickKind() pickKind {
	switch {
	case !v.field.Filled() || v.style.Mode == Hidden:
		return unpickable
	case v.isSolid():
		return solidSurface
	}
	return cloud
}

func (v *Volume) pick(s *space.Sight) (contact, error) {
	if err := v.sendStyle(s.Stream); err != nil {
		return contact{}, err
	}
	p, err := v.caster.Pick(s, v.look())
	c := v.contact(p)
	if v.projects() {
		c.projected, c.brightness = true, v.level(p.Value, v.caster.Range())
	}
	return c, err
}

func (v *Volume) contact(p raycast.Pick) contact {
	return contact{layer: v, alpha: p.Alpha, distance: p.Distance, index: p.Voxel, value: p.Value}
}

// level is a value's position in a range.
func (v *Volume) level(value float64, bounds [2]float64) float64 {
	if v.style.Log {
		return math.Log(max(value, 0)/bounds[0]) / math.Log(bounds[1]/bounds[0])
	}
	return (value - bounds[0]) / (bounds[1] - bounds[0])
}
