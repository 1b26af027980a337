package scene

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene/internal/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-cugl/cugl/volume"
	"github.com/go-gl/mathgl/mgl32"
)

// Label is how one id of a label map looks. The id 0 is the background, and shows only if it has a Color.
type Label struct {
	ID      int64
	Name    string     // defaults to the file's, if any
	Color   mgl32.Vec3 // defaults to the file's, or else to one that follows from the id
	Opacity float32    // default 1
	Hidden  bool
}

// maxLabels limits those of a style.
const maxLabels = 1 << 16

// IsLabelMap reports whether the values are ids.
func (v *Volume) IsLabelMap() bool { return zero.IfNil(v).field.Labels }

// Labels lists a label map's ids in ascending order, with every default filled in:
// those that a Draw has found, as the fit does, and those of the style. Of
// several thousands some may be left out, though they are all drawn.
func (v *Volume) Labels() []Label { return v.AppendLabels(nil) }

// AppendLabels is [Volume.Labels] for a frame, which should allocate nothing.
func (v *Volume) AppendLabels(buffer []Label) []Label {
	if !v.IsLabelMap() {
		return buffer
	}
	first, byID := len(buffer), func(a, b Label) int { return cmp.Compare(a.ID, b.ID) }
	for _, l := range v.style.Labels {
		buffer = append(buffer, v.filledLabel(l))
	}
	styled := buffer[first:]
	slices.SortFunc(styled, byID)
	for _, id := range v.fit.ids {
		if _, known := slices.BinarySearchFunc(styled, Label{ID: id}, byID); !known && id != 0 {
			buffer = append(buffer, v.filledLabel(Label{ID: id}))
		}
	}
	slices.SortFunc(buffer[first:], byID)
	return buffer
}

// Label is any id, with every default filled in.
func (v *Volume) Label(id int64) Label {
	v = zero.IfNil(v)
	if i := slices.IndexFunc(v.style.Labels, func(l Label) bool { return l.ID == id }); i >= 0 {
		return v.filledLabel(v.style.Labels[i])
	}
	return v.filledLabel(Label{ID: id})
}

func (v *Volume) styledLabels() map[int64]Label {
	styled := map[int64]Label{}
	for _, l := range v.style.Labels {
		styled[l.ID] = v.filledLabel(l)
	}
	return styled
}

func (v *Volume) filledLabel(l Label) Label {
	l.Hidden = l.Hidden || l.ID == 0 && l.Color == mgl32.Vec3{}
	if i, found := slices.BinarySearchFunc(v.file.labels, l.ID, func(l volume.Label, id int64) int { return cmp.Compare(l.Value, id) }); found {
		stated := v.file.labels[i]
		l.Name = cmp.Or(l.Name, stated.Name)
		l.Color = cmp.Or(l.Color, mgl32.Vec3{float32(stated.Color.R), float32(stated.Color.G), float32(stated.Color.B)}.Mul(1.0/255))
	}
	l.Color, l.Opacity = cmp.Or(l.Color, automaticColor(raycast.AutomaticPaint(l.ID))), cmp.Or(l.Opacity, 1)
	return l
}

// automaticColor steps round the hues by the golden angle, and varies the shade, so that near ids differ most.
func automaticColor(index int) (rgb mgl32.Vec3) {
	hue := 6 * math.Mod(float64(index-1)*0.381966+1, 1)
	saturation, value := [...]float64{0.5, 0.72, 0.9}[index%3], [...]float64{0.8, 0.95}[index%2]
	for i, offset := range [...]float64{5, 3, 1} {
		k := math.Mod(offset+hue, 6)
		rgb[i] = float32(math.Round(255*value*(1-saturation*max(min(k, 4-k, 1), 0))) / 255)
	}
	return rgb
}

func (v *Volume) sendLabels(stream *cudamem.Stream) error {
	bytes := func(color mgl32.Vec3, opacity float32) (rgba [4]uint8) {
		for i, share := range color.Vec4(opacity) {
			rgba[i] = uint8(share*255 + 0.5)
		}
		return rgba
	}
	var automatic [raycast.AutomaticPaints][4]uint8
	for i := range automatic {
		automatic[i] = bytes(automaticColor(i), 1)
	}
	styled := v.styledLabels()
	for _, stated := range append(v.file.labels[:len(v.file.labels):len(v.file.labels)], volume.Label{}) {
		if _, known := styled[stated.Value]; !known {
			styled[stated.Value] = v.filledLabel(Label{ID: stated.Value})
		}
	}
	var own []raycast.Label
	for _, id := range slices.Sorted(maps.Keys(styled)) {
		l := styled[id]
		own = append(own, raycast.Label{ID: id, Color: bytes(l.Color, l.Opacity*space.Flag(!l.Hidden))})
	}
	err := v.caster.SetLabels(stream, &automatic, own, cmp.Or(v.style.LabelOpacity, 1))
	if err == nil && v.IsPaged() {
		err = v.overview.SetLabels(stream, &automatic, own, cmp.Or(v.style.LabelOpacity, 1))
	}
	return err
}
