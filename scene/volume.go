package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// VolumeOptions describes a volume.
type VolumeOptions struct {
	Size  cudamem.Size
	Voxel Voxel
	// Model takes a voxel's indices to its centre in the world. It may shear and
	// flip. The zero value is the identity.
	Model mgl32.Mat4
	// A voxel stands for the value voxel*Slope + Intercept. Slope defaults to 1.
	Slope, Intercept float64
	// Labels makes it a label map, whose values are ids. Unless Voxel is an integer
	// and there is no Slope or Intercept, it is kept as Int32 and takes any whole numbers.
	Labels bool
	Style  Style
}

// Volume is a 3D grid of scalars that the device keeps and ray-casts.
// NaN is transparent. It draws nothing until it has been updated.
//
// Volumes mix along each ray, up to [MaxMixed] of them.
type Volume struct {
	member
	field    field.Field
	caster   raycast.Caster
	overview raycast.Caster     // of a paged field's, which casts its shadows
	surface  cudamem.View[byte] // lent to Write
	file     volumeFile

	palette  canvas.Palette // the colours of its slices
	sliceMap Colormap       // that palette has

	style Style
	fit   fit
	sent  bool // the caster has the style
}

// AddVolume adds a volume that has no voxels to show yet.
func (s *Scene) AddVolume(opts VolumeOptions) (*Volume, error) {
	v, err := s.addVolume(opts)
	return v, failed("add volume", err)
}

func (s *Scene) addVolume(opts VolumeOptions) (v *Volume, err error) {
	switch err := cmp.Or(s.check(), opts.Style.check()); {
	case err != nil:
		return nil, err
	case !space.Finite(opts.Slope, opts.Intercept):
		return nil, fmt.Errorf("%w: Slope and Intercept must be finite", cudamem.ErrInvalid)
	}
	v = &Volume{member: member{scene: s, kind: "volume"}, field: field.New(&s.stage, cmp.Or(opts.Slope, 1), opts.Intercept), style: opts.Style.clone()}
	if v.field.Place, err = space.NewPlacement(space.Widen(opts.Model), 0.5); err != nil {
		return nil, err
	}
	if v.field.Labels = opts.Labels; opts.Labels && opts.Voxel != Uint32 && (cmp.Or(opts.Slope, 1) != 1 || opts.Intercept != 0) {
		opts.Voxel = Int32
	}
	if err = v.resize(opts.Size, opts.Voxel); err == nil {
		err = v.caster.Open(&v.field, &s.parts)
	}
	if err != nil {
		return nil, errors.Join(err, v.free())
	}
	if err := s.join(v); err != nil {
		return nil, errors.Join(err, v.free())
	}
	return v, nil
}

// Resize gives the volume another size or type and no voxels, so that it draws
// nothing until its next update. Its style, slices and all else stay as they are,
// but it no longer comes from a file. If it fails, nothing has changed.
func (v *Volume) Resize(size cudamem.Size, voxel Voxel) error {
	err := v.check()
	if err == nil {
		err = v.resize(size, voxel)
	}
	return failed("resize volume", err)
}

func (v *Volume) resize(size cudamem.Size, voxel Voxel) (err error) {
	if voxel < 0 || int(voxel) >= len(encodings) {
		return fmt.Errorf("%w: unknown Voxel %d", cudamem.ErrInvalid, voxel)
	}
	switch e := &encodings[voxel]; {
	case v.field.Labels && e.Scalar.IsFloat():
		voxel = Int32
	case !v.field.Labels && e.HoldsIDs():
		return fmt.Errorf("%w: only a label map has a Voxel of 32-bit integers; a Float32 volume takes them too", cudamem.ErrInvalid)
	}
	resize := func() error { return v.field.Resize([3]int{size.W, size.H, size.D}, &encodings[voxel]) }
	if err = resize(); errors.Is(err, cudamem.ErrOutOfMemory) {
		err = cmp.Or(v.scene.dropCaches(), resize())
	}
	if err == nil {
		v.file, v.cleared, v.sent = volumeFile{reduction: [3]int{1, 1, 1}}, false, false
	}
	return err
}

func (v *Volume) check() error { return zero.IfNil(v).member.check() }

// Bounds is described at [Layer].
func (v *Volume) Bounds() (render.Bounds, bool) {
	return boundsOf(v.field.Place.ToWorld, mgl64.Vec3{}, v.field.Extent()), !v.cleared
}

func (v *Volume) resources(all []interop.Resource) []interop.Resource { return all }

// Size is in voxels.
func (v *Volume) Size() cudamem.Size {
	n := zero.IfNil(v).field.Size()
	return cudamem.Size{W: n[0], H: n[1], D: n[2]}
}

// cropped is the box that the style keeps, in texture coordinates.
func (v *Volume) cropped() (low, high mgl64.Vec3) {
	crop := v.style.crop()
	for i, n := range v.field.Extent() {
		low[i], high[i] = float64(crop.Min[i])*n, float64(crop.Max[i])*n
	}
	return low, high
}

// Model takes a voxel's indices to its centre in the world.
func (v *Volume) Model() mgl32.Mat4 { return space.Narrow(zero.IfNil(v).field.Place.Model) }

// ExactModel is Model before it is rounded, which matters for a file that lies far from the origin.
func (v *Volume) ExactModel() mgl64.Mat4 { return zero.IfNil(v).field.Place.Model }

// SetModel moves the volume.
func (v *Volume) SetModel(model mgl32.Mat4) error { return v.SetExactModel(space.Widen(model)) }

// Style is a copy of the style as it was set, with no default filled in.
func (v *Volume) Style() Style { return zero.IfNil(v).style.clone() }

// Shown is a copy of the style with its Range, Colors, Opacity, Iso and Labels
// filled in as they are drawn, and its Window if that is a file's. What must be fitted to the data stays zero until a Draw has
// done so.
func (v *Volume) Shown() Style {
	style := zero.IfNil(v).shown()
	style.Labels = v.Labels()
	return style
}

// shown has only the labels that were set.
func (v *Volume) shown() Style {
	style := v.filledStyle()
	if style.Iso == nil && v.fit.bounds != [2]float64{} {
		style.Iso = &v.fit.iso
	}
	if window := v.window(); window != style.Range {
		style.Window = window
	}
	return style.clone()
}

// SetStyle takes a copy of the style. A bad one changes nothing.
func (v *Volume) SetStyle(style Style) error {
	if err := cmp.Or(v.check(), style.check()); err != nil {
		return failed("set style", err)
	}
	return v.setStyle(style)
}

// setStyle is for properties, which change a range and its Log one at a time.
func (v *Volume) setStyle(style Style) error {
	if err := cmp.Or(v.check(), checkStyle(volumeTable, style)); err != nil {
		return failed("set style", err)
	}
	v.style = style.clone()
	v.sent = false
	return nil
}

// Refit fits the style's automatic parts to the data again at the next Draw.
// Otherwise they are fitted once, to the first data that is not constant, so
// that a colour keeps its meaning from frame to frame.
func (v *Volume) Refit() { zero.IfNil(v).fit.state = unfitted }

// Range is the values at the ends of the colour map in the last Draw.
func (v *Volume) Range() [2]float64 { return zero.IfNil(v).caster.Range() }

// Close removes the volume, its slices and its isosurfaces from the scene.
func (v *Volume) Close() error {
	return zero.IfNil(v).leave(v, func() (err error) {
		for _, l := range slices.Clone(v.scene.layers) {
			if d, ok := l.(interface{ Volume() *Volume }); ok && d.Volume() == v {
				err = errors.Join(err, l.Close())
			}
		}
		return errors.Join(err, v.free())
	})
}

func (v *Volume) free() error {
	return errors.Join(v.scene.mixer.Forget(&v.caster), v.field.Close(), v.caster.Close(), v.overview.Close(), v.palette.Close())
}
