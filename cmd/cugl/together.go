package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/go-cugl/cugl/cmd/cugl/internal/attach"
	"github.com/go-cugl/cugl/scene"
)

func (a *actor) lattice() lattice {
	l := a.in.lattice()
	l.reduction = a.volume.Reductions()
	return l
}

func (s *stage) volumes() []*actor {
	return slices.DeleteFunc(slices.Clone(s.actors), func(a *actor) bool { return a.volume == nil })
}

// dress gives each layer its file's flags, and then its settings.
func (s *stage) dress(shared layerFlags, settings []setting) error {
	cuts, err := s.cuts(shared)
	err = cmp.Or(err, checkLayers(s.viewer, settings), checkEffects(s.viewer, settings))
	for i := 0; i < len(s.actors) && err == nil; i++ {
		a := s.actors[i]
		if err = a.source.dress(s.viewer, a.Layer, cuts[a], settings); err == nil && cuts[a].croppedAway {
			a.SetVisible(false)
		}
	}
	return err
}

// cuts counts a file's own positions in its voxels. Those that stood before all files
// count the first volume's, so that every volume is cut at one place in the world.
// A volume that is told neither a slice nor a mode joins the others' slices.
func (s *stage) cuts(shared layerFlags) (map[*actor]cutting, error) {
	volumes, all := s.volumes(), map[*actor]cutting{}
	if len(volumes) == 0 {
		return all, nil
	} else if len(s.sources) == 1 {
		shared = layerFlags{}
	}
	first := volumes[0]
	for _, from := range s.sources {
		if from.mesh != nil {
			shared.slices = append(shared.slices, from.own.parse().slices...)
		}
	}
	common, err := shared.cutsIn(first.volume, first.lattice())
	var planes []scene.Plane
	for _, a := range volumes {
		own := a.source.own.parse()
		c, failure := own.cutsIn(a.volume, a.lattice())
		c.slices, c.clips = slices.Concat(common.slices, c.slices), slices.Concat(common.clips, c.clips)
		if own.crop == nil && shared.crop != nil {
			c.crop, c.croppedAway = carryBox(common.crop, first.volume, a.volume)
		}
		planes, all[a], err = union(planes, c.slices), c, cmp.Or(err, failure)
	}
	for a, c := range all {
		if len(a.source.own.parse().slices) == 0 && a.source.mode == nil && a.source.iso == nil {
			c.slices = planes
			all[a] = c
		}
	}
	return all, err
}

// union holds no more planes than a volume can have slices.
func union(planes, more []scene.Plane) []scene.Plane {
	for _, p := range more {
		if !slices.Contains(planes, p) && len(planes) < scene.MaxSlices {
			planes = append(planes, p)
		}
	}
	return planes
}

// slicePlanes are those that show.
func (s *stage) slicePlanes() (planes []scene.Plane) {
	for _, a := range s.volumes() {
		for _, slice := range a.volume.Slices() {
			if slice.Visible() {
				planes = union(planes, []scene.Plane{slice.Plane()})
			}
		}
	}
	return planes
}

// fromFractions takes fractions of a volume's size to the world.
func fromFractions(v *scene.Volume) mgl64.Mat4 {
	size := v.Size()
	return v.ExactModel().Mul4(mgl64.Translate3D(-0.5, -0.5, -0.5)).Mul4(mgl64.Scale3D(float64(size.W), float64(size.H), float64(size.D)))
}

// carryBox gives the least box of one volume that holds a box of another.
func carryBox(box scene.Box, from, to *scene.Volume) (carried scene.Box, empty bool) {
	if fromFractions(from) == fromFractions(to) {
		return box, false
	}
	// Inv gives up on a matrix whose determinant is tiny, as it is for lengths in metres.
	source, target := fromFractions(from), fromFractions(to)
	scale := 1 / target.Col(0).Len()
	inverse := target.Mat3().Mul(scale).Inv().Mul(scale)
	carried.Min = [3]float32{1, 1, 1}
	for corner := range 8 {
		at := mgl64.Vec4{3: 1}
		for axis := range 3 {
			at[axis] = float64([2]float32{box.Min[axis], box.Max[axis]}[corner>>axis&1])
		}
		for axis, fraction := range inverse.Mul3x1(source.Mul4x1(at).Sub(target.Col(3)).Vec3()) {
			inside := float32(mgl64.Clamp(fraction, 0, 1))
			carried.Min[axis], carried.Max[axis] = min(carried.Min[axis], inside), max(carried.Max[axis], inside)
		}
	}
	for axis, low := range carried.Min {
		if low >= carried.Max[axis] {
			return scene.Box{}, true
		}
	}
	return carried, false
}

func (a *actor) box() (low, high mgl64.Vec3) {
	bounds, _ := a.Bounds()
	return bounds.Exact()
}

func (a *actor) boxText() string {
	low, high := a.box()
	side := func(axis int) string {
		digits := digitsFor(low[axis], high[axis]) - 3
		return fmt.Sprintf("%s %.*g to %.*g", axisNames[axis], digits, low[axis], digits, high[axis])
	}
	return side(0) + ", " + side(1) + ", " + side(2)
}

// noticeStrays tells of each new file whose box meets no other's. Of the first, the others tell.
func (s *stage) noticeStrays(added []*actor) {
	for _, from := range s.sources[1:] {
		i := slices.IndexFunc(added, func(a *actor) bool { return a.source == from })
		if i < 0 {
			continue
		}
		a, first := added[i], s.actors[0]
		meetsAny := func(a *actor) bool {
			return slices.ContainsFunc(s.actors, func(other *actor) bool { return other.source != a.source && attach.Meet(a.Layer, other.Layer) })
		}
		if !meetsAny(a) || from == s.sources[1] && !meetsAny(first) {
			noticef(from.path, "its box (%s) does not meet that of %s (%s)", a.boxText(), first.source.path, first.boxText())
		}
	}
}
