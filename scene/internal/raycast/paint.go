package raycast

import (
	"unsafe"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// paints is RGBA bytes on the device: a colour map, or a label map's table of codes.cuh.
type paints struct {
	table   core.Region
	host    []uint32
	styled  int
	opacity float32
}

func (c *Caster) setPaints(stream *cudamem.Stream, words []uint32) (err error) {
	if p := &c.paints; p.table.Len() < len(words) {
		if err = p.table.Close(); err == nil {
			p.table, err = c.field.Stage().Device.Allocate(core.ElementFor[uint32](), [3]int{len(words)}, false)
		}
	}
	if err != nil {
		return err
	}
	c.styles++
	c.paints.host = append(c.paints.host[:0], words...)
	return cudamem.Copy(stream, cudamem.View[uint32](c.paints.table).Slice(0, len(words)), cudamem.Host(words))
}

// SetColors takes the colour map of a [Paint].
func (c *Caster) SetColors(stream *cudamem.Stream, texels *[Bins][4]uint8) error {
	return c.setPaints(stream, unsafe.Slice((*uint32)(unsafe.Pointer(texels)), Bins))
}

// Paint is a field's colours at places that are not on its own rays.
type Paint struct {
	*Caster
	Range   [2]float64
	Nearest bool
}

// lookup is for positions that toWorld places.
func (p *Paint) lookup(toWorld mgl64.Mat4) (l kernel.Lookup) {
	if p.field.Labels {
		return l
	}
	ramp := p.ramp(p.Range)
	l.Rows, l.Shift = space.Rows(p.field.Place.FromWorld.Mul4(toWorld))
	l.Extent, l.Log, l.Levels = space.Narrow3(p.field.Extent()), kernel.Logarithm(ramp.Log), kernel.Levels(ramp.Levels)
	return l
}

// Levels is all that the levels of some vertices depend on, besides those.
type Levels struct {
	paint    Paint
	lookup   kernel.Lookup
	revision int
}

// Levels is for vertices that toWorld places.
func (p *Paint) Levels(toWorld mgl64.Mat4) Levels {
	return Levels{*p, p.lookup(toWorld), p.field.Revision()}
}

// Find queues each vertex's position in the range, or NaN. A vertex has 16 bytes, and starts with its position.
func (l *Levels) Find(stream *cudamem.Stream, levels, vertices core.Region, count int) error {
	f, vertices := l.paint.field, vertices.Reinterpret(core.ElementFor[[4]float32]())
	if f.IsParted() {
		return l.paint.parts.findLevels(stream, l, levels, vertices, count)
	}
	return kernel.FindLevels((*core.Stream)(stream), core.Over(count), levels, vertices, int32(count), l.lookup, f.Sampler(!l.paint.Nearest), f.Sampler(false))
}
