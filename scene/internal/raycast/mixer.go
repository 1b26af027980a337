package raycast

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/mix"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// MaxMixed is the most fields that mix along a ray.
const MaxMixed = mix.MostMembers

// Member is one field among several.
type Member struct {
	*Caster
	Look Look
}

// Fragments is translucent surfaces for each pixel of the viewport; see fragments.cuh.
type Fragments struct {
	Heads, Nodes core.Region
	Samples      int
	Tested       bool // OpenGL has held them to the depths at which the rays end
}

func (f Fragments) surfaces(frame *space.Frame) mix.Surfaces {
	return mix.Surfaces{Width: int32(frame.Viewport.Dx()), Samples: int32(f.Samples), Tested: int32(space.Flag(f.Tested))}
}

// Sort puts each pixel's in order. It waits for nothing.
func (f Fragments) Sort(frame *space.Frame) error {
	size := frame.Viewport.Size()
	return mix.SortFragments((*core.Stream)(frame.Stream), core.Over(size.X, size.Y),
		f.Heads, f.Nodes, [2]int32{int32(size.X), int32(size.Y)}, float32(math.Copysign(1, frame.Far-frame.Near)))
}

// Mixer draws several things along each ray. It serves all the views of a scene.
type Mixer struct {
	table  core.Region
	packed packed
	media  media
	// The sum of the projections, and the depth of their far side.
	backdrop, backdropDepths core.Region
}

// Close frees its memory.
func (m *Mixer) Close() error {
	return errors.Join(m.table.Close(), m.media.table.Close(), m.packed.close(), m.backdrop.Close(), m.backdropDepths.Close())
}

// Cast mixes up to MaxMixed members in Composite mode, and adds any number of projections.
// The fragments are zero or sorted.
func (m *Mixer) Cast(frame *space.Frame, clouds, projections []Member, fragments Fragments, to Target) (err error) {
	if fragments.Samples == 0 && len(projections) == 0 && packable(clouds) {
		if err := m.packed.cast(frame, clouds, &to); !errors.Is(err, cudamem.ErrOutOfMemory) {
			return err
		}
	}
	stream := (*core.Stream)(frame.Stream)
	backdrop, err := m.project(frame, projections, to)
	if err == nil && slices.ContainsFunc(clouds, func(c Member) bool { return c.field.IsParted() }) {
		return clouds[0].parts.mix(frame, clouds, &glass{fragments, fragments.surfaces(frame), backdrop.Picture, backdrop.Depths}, &to)
	}
	if err = cmp.Or(err, reserveList[byte](stream.Device(), &m.table, MaxMixed*mix.MemberBytes)); err != nil {
		return err
	}
	rays, toWorld := commonRays(frame, clouds)
	for i := range clouds {
		c, f := &clouds[i], clouds[i].field
		distances, err := c.distances(frame.Stream, Composite)
		if err != nil {
			return err
		}
		params := c.params(&frame.Frustum, frame.Area, &c.Look)
		rays.Jitter = max(rays.Jitter, params.Jitter)
		if err := mix.SetMember(stream, core.Over(1).Block(1), m.table, int32(i), params, transform(f.Place.FromWorld.Mul4(toWorld)),
			f.Sampler(!c.Look.Nearest), f.Sampler(false), distances, c.transfer.sums, c.Look.shadows()); err != nil {
			return err
		}
	}
	rays.Blend = to.blend()
	return mix.CastMixed(stream, pixelGrid(frame), rays, m.table, int32(len(clouds)),
		fragments.Heads, fragments.Nodes, fragments.surfaces(frame), backdrop.Picture, backdrop.Depths, to.Picture, to.Ends)
}

// commonRays are in eye space, scaled to the smallest member and moved to its
// centre, where float32 is finest. toWorld takes that space to the world.
func commonRays(frame *space.Frame, members []Member) (rays kernel.Cast, toWorld mgl64.Mat4) {
	fromEye, smallest, near := mgl64.Ident4(), math.Inf(1), frame.Near
	for i := range members {
		look, toEye := &members[i].Look, frame.View.Mul4(members[i].field.Place.ToWorld)
		diagonal := look.High.Sub(look.Low)
		if size := toEye.Mat3().Mul3x1(diagonal).Len(); size < smallest {
			centre := toEye.Mul4x1(look.Low.Add(look.High).Mul(0.5).Vec4(1)).Vec3()
			smallest, fromEye = size, mgl64.Scale3D(1/size, 1/size, 1/size).Mul4(mgl64.Translate3D(centre.Mul(-1).Elem()))
		}
		if own := nearDepth(&frame.Frustum, toEye, look); i == 0 || (own-near)*(frame.Far-frame.Near) < 0 {
			near = own
		}
	}
	if len(members) == 0 { // any unit serves in which the near plane has a moderate size
		unit := frame.PixelSize() / frame.FromWindow.Mul4x1(mgl64.Vec4{0, 0, frame.Near, 1}).W()
		fromEye = mgl64.Scale3D(1/unit, 1/unit, 1/unit)
	}
	rays.Corner, rays.Extent = pixelsOf(frame.Area)
	aim(&rays, &frame.Frustum, fromEye, near)
	toEye, _ := space.Invert(fromEye)
	return rays, frame.FromEye.Mul4(toEye)
}

// project adds the projections' colours in a picture of their own.
func (m *Mixer) project(frame *space.Frame, projections []Member, into Target) (to Target, err error) {
	if len(projections) == 0 {
		return to, nil
	}
	stream, have := (*core.Stream)(frame.Stream), m.backdropDepths.Size()
	if size := [3]int{max(have[0], frame.Area.Max.X), max(have[1], frame.Area.Max.Y)}; size != have {
		if err = errors.Join(m.backdrop.Close(), m.backdropDepths.Close()); err == nil {
			m.backdropDepths = core.Region{}
			m.backdrop, err = stream.Device().AllocateArray(core.ElementFor[[4]uint8](), size, false)
		}
		if err == nil {
			m.backdropDepths, err = stream.Device().AllocateArray(core.ElementFor[float32](), size, false)
		}
	}
	to = Target{Picture: m.backdrop, Ends: into.Ends, EndsArray: into.EndsArray, Depths: m.backdropDepths}
	if err == nil {
		err = cudamem.View[float32](to.Depths).Fill(frame.Stream, float32(frame.Near))
	}
	for i := 0; i < len(projections) && err == nil; i++ {
		err = projections[i].cast(frame, &projections[i].Look, &to, kernel.BlendAdd*int32(min(i, 1)))
	}
	return to, err
}
