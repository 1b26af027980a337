package scene

import (
	"cmp"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/scene/internal/raycast"
)

// MaxMixed is the most volumes in Composite mode that mix along a ray. More are
// drawn in groups of so many, one over the other, by the distance of their centres.
const MaxMixed = raycast.MaxMixed

// picture and depths are those that casts draw into, in the scene's current mapping.
func (f *frame) picture() core.Region {
	return core.Region(f.into.picture.Array(f.target.scene.mapper.Mapping, 0, 0))
}

func (f *frame) depths() core.Region {
	return core.Region(f.into.depths.Array(f.target.scene.mapper.Mapping, 0, 0))
}

func (f *frame) rayTarget(blend bool) raycast.Target {
	to := raycast.Target{Picture: f.picture(), Blend: blend, Depths: f.depths()}
	if f.readDepth || f.surfaces {
		to.EndsArray, to.Ends = f.depths(), core.Sampler(f.into.depths.Sampler(f.target.scene.mapper.Mapping, 0, 0, cudamem.Sampling{}))
	}
	return to
}

// order puts a view's fragments in order. It may unmap the scene, which loses
// every view's picture, so it comes before any is cast.
func (v *View) order() (err error) {
	v.frame.fragments, err = v.sortFragments()
	return err
}

// cast has the device draw the view's picture.
func (v *View) cast() error {
	f := &v.frame
	if f.Area.Empty() {
		return nil
	}
	if f.surfaces && !f.readDepth {
		if err := cudamem.View[float32](f.depths()).Fill(f.Stream, float32(f.Far)); err != nil {
			return err
		}
	}
	if err := v.shade(); err != nil {
		return err
	}
	return v.lowering.timing(f, func() error { return f.amongRays(v.castRays) })
}

func (v *View) castRays() error {
	f, solids := &v.frame, 0
	grounded, err := v.castGround()
	for ; err == nil && solids < len(f.castings) && f.castings[solids].coverage == opaque; solids++ {
		err = f.castings[solids].caster.cast(f, grounded || solids > 0)
	}
	if err != nil {
		return err
	}
	var fragments raycast.Fragments
	if f.fragments {
		fragments = v.lists()
	}
	if err := cmp.Or(v.castClouds(f.castings[solids:], fragments, solids > 0, grounded), v.writeTracedDepths()); err != nil || !f.hasEdges() {
		return err
	}
	f.into, fragments.Tested = &v.edges, false
	defer func() { f.into = &v.targets }()
	return v.castClouds(f.castings[solids:], fragments, false, false)
}

// overlap reports whether two volumes may show in one pixel.
func overlap(castings []casting) bool {
	for i, c := range castings {
		if c.volume != nil && slices.ContainsFunc(castings[:i], func(other casting) bool { return other.volume != nil && other.area.Overlaps(c.area) }) {
			return true
		}
	}
	return false
}

// castClouds draws the translucent castings, from back to front. Volumes that
// mix are drawn together, in the place of the nearest. If grounded, the projections are there already.
func (v *View) castClouds(castings []casting, fragments raycast.Fragments, blend, grounded bool) error {
	s, f := v.scene, &v.frame
	traced := slices.ContainsFunc(castings, casting.isTraced)
	mixing, last := traced || fragments.Samples > 0 || overlap(castings), -1
	for i, c := range castings {
		if c.volume != nil {
			last = i
		}
	}
	s.clouds, s.projections = s.clouds[:0], s.projections[:0]
	mix := func(fragments raycast.Fragments) (err error) {
		if traced {
			err = v.trace(fragments, f.rayTarget(blend))
		} else {
			err = s.mixer.Cast(&f.Frame, s.clouds, s.projections, fragments, f.rayTarget(blend))
		}
		clear(s.clouds)
		clear(s.projections)
		s.clouds, s.projections, blend = s.clouds[:0], s.projections[:0], true
		return err
	}
	for i, c := range castings {
		var err error
		switch {
		case c.isTraced() || c.listsBorders() && f.ordered || grounded && c.projects():
		case !mixing || c.volume == nil || c.listsBorders():
			err, blend = c.caster.cast(f, blend), true
		case c.volume.style.Mode == Composite:
			s.clouds, err = append(s.clouds, raycast.Member{Caster: &c.volume.caster, Look: c.volume.look()}), c.volume.sendStyle(f.Stream)
		default:
			s.projections, err = append(s.projections, raycast.Member{Caster: &c.volume.caster, Look: c.volume.look()}), c.volume.sendStyle(f.Stream)
		}
		if err == nil && mixing && i == last {
			err = mix(fragments)
		} else if err == nil && len(s.clouds) == MaxMixed {
			err = mix(raycast.Fragments{})
		}
		if err != nil {
			return err
		}
	}
	if mixing && last < 0 {
		return mix(fragments)
	}
	if !blend {
		return cudamem.View[[4]uint8](f.picture()).Fill(f.Stream, [4]uint8{})
	}
	return nil
}
