package raycast

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/kernels/builtin/labels"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
)

// AutomaticPaints is how many colours there are for labels that have none of their own.
const AutomaticPaints = labels.AutomaticPaints

// AutomaticPaint is the one that an id gets.
func AutomaticPaint(id int64) int { return int(uint32(id) % AutomaticPaints) }

// Label is the colour of one id. An alpha of 0 hides it.
type Label struct {
	ID    int64
	Color [4]uint8
}

// SetLabels takes a label map's colours. styled ascends by id. opacity scales that of the surfaces.
func (c *Caster) SetLabels(stream *cudamem.Stream, automatic *[AutomaticPaints][4]uint8, styled []Label, opacity float32) error {
	var words []uint32
	add := func(color [4]uint8) { words = append(words, binary.LittleEndian.Uint32(color[:])) }
	for _, color := range automatic {
		add(color)
	}
	for _, l := range styled {
		if code := l.ID + int64(c.field.Encoding().Bias); code == int64(uint32(code)) {
			words = append(words, uint32(code))
			add(l.Color)
		}
	}
	c.paints.styled, c.paints.opacity = (len(words)-AutomaticPaints)/2, opacity
	return c.setPaints(stream, words)
}

func (c *Caster) coding() labels.Coding {
	return labels.Coding{Full: c.field.FullCode(), Bias: uint32(c.field.Encoding().Bias), Styled: int32(c.paints.styled), Opacity: c.paints.opacity}
}

// ListBorders adds a label map's surfaces to the fragments.
func (c *Caster) ListBorders(frame *space.Frame, look *Look, to Fragments, ends core.Sampler) error {
	if c.field.IsParted() {
		return c.parts.listBorders(frame, c, look, to, ends)
	}
	distances, err := c.distances(frame.Stream, look.Mode)
	if err != nil {
		return err
	}
	return labels.ListBorders((*core.Stream)(frame.Stream), pixelGrid(frame), c.params(&frame.Frustum, frame.Area, look), c.coding(),
		c.field.Sampler(true), c.field.Sampler(false), c.paints.table, distances, to.Heads, to.Nodes, int32(frame.Viewport.Dx()), uint32(to.Nodes.Len()), ends, look.shadows())
}

func (c *Caster) pickLabel(sight *space.Sight, look *Look) (Pick, error) {
	f, r := c.field, c.newRay(sight, look)
	if f.IsParted() {
		found, err := c.parts.pick(&r, 0, 0)
		c.parts.borders = ranks.Rest(found, c.parts.borders)
		first := slices.IndexFunc(c.parts.borders, func(p labels.Picked) bool { return p.Alpha > 0 })
		if err != nil || first < 0 {
			return Pick{}, err
		}
		return r.pick(c.parts.borders[first].Position, c.parts.borders[first].Voxel, float64(c.parts.borders[first].Alpha))
	}
	distances, err := c.distances(sight.Stream, look.Mode)
	result, unset := source.Results[labels.Picked](f.Stage(), sight.Stream, 1, 0)
	if err = cmp.Or(err, unset); err == nil {
		err = labels.PickBorder((*core.Stream)(sight.Stream), core.Over(32).Block(32), r.params, c.coding(),
			f.Sampler(true), f.Sampler(false), c.paints.table, distances, float32(sight.LimitDepth()), result)
	}
	picked, unread := source.Fetch[labels.Picked](f.Stage(), sight.Stream, 1)
	if err = cmp.Or(err, unread); err != nil || picked[0].Alpha == 0 {
		return Pick{}, err
	}
	return r.pick(picked[0].Position, picked[0].Voxel, float64(picked[0].Alpha))
}
