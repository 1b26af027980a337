package geometry

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/kernels/builtin/glyphs"
	"github.com/go-cugl/cugl/scene/internal/canvas"
	"github.com/go-cugl/cugl/scene/internal/source"
)

// Posing is what a program gives for its glyphs besides their vertices. Absent regions have no element.
type Posing struct {
	Turns, Scales core.Region
	Turning       int32 // as in pose.cuh
}

// Poses turns and stretches a shape at each of its vertices.
type Poses struct {
	Vertices Buffer
	// Directed and Scaled say what the last update had.
	Directed, Scaled bool

	buffer *interop.Buffer[glyphs.Pose]
	survey glyphs.Survey // taken with the vertices' bounds
}

// Open needs Close even if it fails.
func (p *Poses) Open(m *canvas.Mapper, stage *source.Stage) (err error) {
	p.Vertices.Loose = true
	p.buffer, err = interop.NewBuffer[glyphs.Pose](m.Context, 1, interop.Retained)
	return errors.Join(err, p.Vertices.Open(m, stage))
}

// Close needs the scene unmapped.
func (p *Poses) Close() error { return errors.Join(p.Vertices.Close(), p.buffer.Close()) }

// Clear is [Buffer.Forget] for glyphs.
func (p *Poses) Clear() error {
	p.survey = glyphs.Survey{}
	return errors.Join(p.Vertices.Forget(), p.buffer.Resize(1))
}

// Resources appends what the layer must list.
func (p *Poses) Resources(all []interop.Resource) []interop.Resource {
	return append(all, p.Vertices.Resource(), p.buffer)
}

func (p *Poses) mapped() core.Region {
	return core.Region(p.buffer.View(p.Vertices.mapper.Mapping))
}

func numbersOf(r core.Region) glyphs.Numbers {
	e := r.Element()
	if e == nil {
		return glyphs.Numbers{}
	}
	return glyphs.Numbers{Stride: r.Strides()[0], Scalar: int32(e.Scalar), Bytes: int16(e.Scalar.Size()), Count: int16(e.Channels)}
}

// Update is [Buffer.Update] for glyphs. Those with no values or colours take their directions' lengths.
func (p *Poses) Update(stream *cudamem.Stream, parts Parts, posing Posing) error {
	b, count := &p.Vertices, parts.Count()
	if b.Count = 0; count == 0 {
		return nil
	}
	if err := cmp.Or(b.Grow(count), canvas.Grow(b.mapper, p.buffer, count)); err != nil {
		return err
	}
	staged := [2 + len(parts)]core.Region{posing.Turns, posing.Scales}
	copy(staged[2:], parts[:])
	if err := cmp.Or(b.mapper.Hold(stream), b.stage.Lists(stream, staged[:])); err != nil {
		return err
	}
	posing.Turns, posing.Scales, parts = staged[0], staged[1], Parts(staged[2:])
	poses := p.mapped().Slice(0, count)
	if posing.Turning == glyphs.ByDirection && parts[4].Element() == nil && parts[5].Element() == nil {
		parts[4] = poses.Field(core.ElementFor[float32](), int(unsafe.Offsetof(glyphs.Pose{}.Magnitude)))
	}
	columns := parts.Columns()
	if err := p.pose(stream, &columns, &posing); err != nil {
		return err
	}
	// A glyph that is skipped for any reason now has no position, and so is not measured either.
	columns.regions[0] = poses.Field(core.ElementFor[float64](), int(unsafe.Offsetof(glyphs.Pose{}.X)))
	return b.Pack(stream, &columns)
}

// pose waits for the stream until it has surveyed glyphs of this kind that have some size.
func (p *Poses) pose(stream *cudamem.Stream, c *Columns, posing *Posing) (err error) {
	b, r := &p.Vertices, &c.regions
	directed, scaled := posing.Turning == glyphs.ByDirection, posing.Scales.Element() != nil
	if b.stale || directed != p.Directed || scaled != p.Scaled {
		p.Directed, p.Scaled, p.survey = directed, scaled, glyphs.Survey{}
	}
	var survey core.Region
	if p.survey.Scale == 0 || p.survey.Magnitude == 0 {
		if survey, err = source.Results[glyphs.Survey](b.stage, stream, 1, 0); err != nil {
			return err
		}
	}
	err = glyphs.FindPoses((*core.Stream)(stream), core.Over(c.Count()), p.mapped(), r[0], r[1], r[2], posing.Turns, posing.Scales, glyphs.Posing{
		Position: [3]glyphs.Numbers{numbersOf(r[0]), numbersOf(r[1]), numbersOf(r[2])},
		Turns:    numbersOf(posing.Turns), Scales: numbersOf(posing.Scales), Turning: posing.Turning, Count: int32(c.Count()),
	}, survey)
	if err != nil || survey.Element() == nil {
		return err
	}
	found, err := source.Fetch[glyphs.Survey](b.stage, stream, 1)
	if err == nil {
		p.survey = found[0]
	}
	return err
}

// Greatest is the longest side that the scales gave, and the longest direction. Each is 1 if there were none.
func (p *Poses) Greatest() (scale, magnitude float64) {
	return float64(p.survey.Scale), float64(p.survey.Magnitude)
}

// Spacing is how far apart the glyphs would be if they filled their bounds evenly,
// be that a line, a plane or a box. It is 0 if they are all in one place.
func (p *Poses) Spacing() (spacing float64) {
	sides := p.Vertices.high.Sub(p.Vertices.low)
	slices.Sort(sides[:])
	room := 1 / float64(max(p.survey.Count, 1))
	for i := range sides {
		room *= sides[2-i]
		spacing = max(spacing, math.Pow(room, 1/float64(i+1)))
	}
	return spacing
}
