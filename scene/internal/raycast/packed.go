package raycast

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/kernels/builtin/mix"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// packable reports whether the members can share a texel; see packed.cuh.
func packable(members []Member) bool {
	if len(members) < 2 || len(members) > mix.Lanes {
		return false
	}
	first := &members[0]
	for i := range members {
		m := &members[i]
		f, e, look := m.field, m.field.Encoding(), m.Look
		look.Unit, look.Unlit, look.Emission = first.Look.Unit, first.Look.Unlit, first.Look.Emission
		if look != first.Look || !look.Caching || f.IsParted() || look.Nearest || look.GradientOpacity != [2]float32{} || m.transfer.log ||
			e.Scalar.IsFloat() || e.Element != first.field.Encoding().Element || f.Size() != first.field.Size() || f.Place != first.field.Place {
			return false
		}
	}
	return true
}

// packed is a copy of some channels, with their tables and their joint distances.
type packed struct {
	texels          grid
	sums, distances core.Region
	held            [mix.Lanes]packedChannel
}

type packedChannel struct {
	caster           *Caster
	revision, styles int
}

func (p *packed) close() error {
	err := errors.Join(p.texels.close(), p.sums.Close(), p.distances.Close())
	*p = packed{}
	return err
}

// DropCaches frees the copy of any channels.
func (m *Mixer) DropCaches() error { return m.packed.close() }

// Forget frees the copy of a caster's field.
func (m *Mixer) Forget(c *Caster) error {
	if slices.ContainsFunc(m.packed.held[:], func(held packedChannel) bool { return held.caster == c }) {
		return m.packed.close()
	}
	return nil
}

func (p *packed) reserve(f *field.Field) (err error) {
	d, element := f.Stage().Device, core.ElementFor[[4]uint8]()
	if f.Encoding().Scalar.Size() == 2 {
		element = core.ElementFor[[4]uint16]()
	}
	if p.texels.is(element, f.Size()) {
		return nil
	}
	err = cmp.Or(p.close(), p.texels.reserve(d, element, f.Size(), driver.Sampling{Filter: true}),
		reserveList[[4]uint32](d, &p.sums, mix.Lanes*(Bins+1)), reserveList[byte](d, &p.distances, f.Cells.Ranges.Len()))
	if err != nil {
		return errors.Join(err, p.close())
	}
	return nil
}

func (p *packed) refresh(stream *cudamem.Stream, members []Member) error {
	s, first := (*core.Stream)(stream), members[0].field
	if err := p.reserve(first); err != nil {
		return err
	}
	var wanted [mix.Lanes]packedChannel
	var samplers [mix.Lanes]core.Sampler
	for i, m := range members {
		wanted[i], samplers[i] = packedChannel{m.Caster, m.field.Revision(), m.styles}, m.field.Sampler(false)
	}
	held := p.held
	if held == wanted {
		return nil
	}
	p.held = [mix.Lanes]packedChannel{}
	if size := first.Size(); !slices.EqualFunc(held[:], wanted[:], func(a, b packedChannel) bool { return a.caster == b.caster && a.revision == b.revision }) {
		if err := mix.PackChannels(s, core.Over(size[:]...), p.texels.array, space.Int3(size), int32(first.Encoding().Scalar.Size()),
			samplers[0], samplers[1], samplers[2], samplers[3]); err != nil {
			return err
		}
	}
	for i, m := range members {
		if err := cmp.Or(m.refreshSkipping(stream, Composite), s.Copy(p.sums.Slice(i*(Bins+1), (i+1)*(Bins+1)), m.transfer.sums)); err != nil {
			return err
		}
		cells := p.distances.Len()
		if err := mix.JoinDistances(s, core.Over(cells), p.distances, m.skipping.distances, int32(cells), int32(space.Flag(i == 0))); err != nil {
			return err
		}
	}
	p.held = wanted
	return nil
}

func (p *packed) cast(frame *space.Frame, members []Member, to *Target) error {
	if err := p.refresh(frame.Stream, members); err != nil {
		return err
	}
	first := &members[0]
	params, launch := first.params(&frame.Frustum, frame.Area, &first.Look), mix.CastPackedPlain
	params.Blend = to.blend()
	var shadows core.Sampler
	channels := mix.Channels{FirstVisible: [mix.Lanes]int32{Bins, Bins, Bins, Bins}}
	for i := range members {
		m := &members[i]
		levels, units := m.ramp(m.transfer.bounds).Levels, float32(m.Look.Unit/first.Look.Unit)
		channels.Levels[i], channels.Extinction[i], channels.FirstVisible[i] = mix.Levels(levels), m.transfer.extinction/units, m.transfer.firstVisible
		channels.Lighting[i], channels.Steepness[i] = space.Flag(!m.Look.Unlit), units*levels.Scale/params.Levels.Scale
		if !m.Look.Unlit {
			launch, shadows = mix.CastPackedShaded, m.Look.shadows()
		}
	}
	return launch((*core.Stream)(frame.Stream), core.Over(frame.Area.Dx(), frame.Area.Dy()).Block(kernel.BlockWidth, mix.PackedHeight),
		params, channels, p.texels.sampler, p.distances, p.sums, to.Picture, to.Ends, shadows)
}
