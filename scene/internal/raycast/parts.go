package raycast

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/kernels/builtin/labels"
	"github.com/go-cugl/cugl/kernels/builtin/partlabels"
	"github.com/go-cugl/cugl/kernels/builtin/parts"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// longestQuickStep keeps a batch within a brick's apron; see Bricked in pages.cuh.
const longestQuickStep = (parts.Apron - 0.5) / (parts.PlainBatch / 2)

// Parts draws paged and split fields for a scene's casters. Their rays first give a word
// for each pixel, which can be drawn again or merged with other ranks', and the words then the picture.
type Parts struct {
	Crew *Crew // for split fields

	words, table core.Region
	job          job
	members      []sharer
	pages        []*field.Pages

	found     []byte
	stretches []kernel.Stretch
	borders   []labels.Picked
}

// Close frees its memory.
func (p *Parts) Close() error { return errors.Join(p.words.Close(), p.table.Close()) }

// reserveWords keeps its memory for smaller areas.
func reserveWords(d *core.Device, words *core.Region, n int) error {
	if words.Len() >= n {
		return nil
	}
	return reserveList[uint64](d, words, n+n/4)
}

// begin starts a job.
func (p *Parts) begin(kind jobKind, holding int32, frame *space.Frustum, area image.Rectangle, f *field.Field) *job {
	clear(p.members)
	clear(p.pages)
	p.members, p.pages = p.members[:0], p.pages[:0]
	eye := f.Place.FromWorld.Mul4(frame.FromEye).Mul4x1(frame.FromWindow.Col(2))
	p.job = job{
		Kind: kind, Holding: holding, Area: area, Viewport: frame.Viewport, ToWindow: frame.ToWindow.Mul4(frame.View).Mul4(f.Place.ToWorld),
		Eye: eye.Mul(math.Copysign(1, cmp.Or(eye.W()*float64(space.Flag(!frame.IsParallel())), frame.Near-frame.Far))),
	}
	return &p.job
}

// join adds a field to the job. With a frame, it also chooses the levels of a paged one.
func (p *Parts) join(frame *space.Frame, c *Caster, o order, shadows core.Sampler) error {
	o.Quick = c.field.Pages == nil || o.Params.Step <= longestQuickStep
	if pages := c.field.Pages; pages != nil {
		p.pages = append(p.pages, pages)
	}
	if c.field.Pages != nil && frame != nil {
		stride, err := c.field.Pages.Aim(frame.Stream, &frame.Frustum)
		if err != nil {
			return err
		} else if o.Params.Nearest == 0 {
			o.Params.Step *= stride
		}
	}
	p.members = append(p.members, sharer{c, o, shadows})
	return nil
}

func (p *Parts) joinLook(frame *space.Frame, c *Caster, look *Look, toVoxels mgl64.Mat4) error {
	switch f := c.field; {
	case f.Split == nil:
	case look.Step > 1:
		return f.CheckWhole("a step above 1")
	case look.Nearest && !look.Unlit && look.Mode == Composite && !f.Labels:
		return f.CheckWhole("lighting without interpolation; turn one of the two off")
	}
	o := order{Params: c.params(&frame.Frustum, frame.Area, look), ToVoxels: transform(toVoxels), Mode: look.Mode, Plain: look.isPlain()}
	return p.join(frame, c, o, look.shadows())
}

// draw leaves the words of the job's area.
func (p *Parts) draw(stream *cudamem.Stream, to *Target, g *glass) error {
	j, f := &p.job, p.members[0].field
	pixels := j.Area.Dx() * j.Area.Dy()
	if err := reserveWords(f.Stage().Device, &p.words, pixels); err != nil {
		return err
	} else if f.Split != nil {
		return p.Crew.draw(stream, j, p.members, to, p.words)
	}
	if j.Kind == paintSlice {
		if err := cudamem.View[uint64](p.words).Slice(0, pixels).SetBytes(stream, 0); err != nil {
			return err
		}
	}
	share := shareOf(field.Box{Max: f.Size()}, f.Size(), j.Area)
	return field.Settle(stream, p.pages, false, j.Area, func(tile image.Rectangle) error {
		return p.drawShare(stream, j, p.members, share, tile, p.words, to.Ends, g)
	}, nil)
}

func (p *Parts) cast(frame *space.Frame, c *Caster, look *Look, to *Target, blend int32) error {
	holding := [...]int32{Composite: parts.HoldingLight, MIP: parts.HoldingMaximum, MinIP: parts.HoldingMinimum, Average: parts.HoldingAverage, Iso: parts.HoldingSurface}[look.Mode]
	if c.field.Labels {
		holding = parts.HoldingSurface
	}
	p.begin(castOne, holding, &frame.Frustum, frame.Area, c.field)
	err := p.joinLook(frame, c, look, mgl64.Ident4())
	if err == nil {
		err = p.draw(frame.Stream, to, nil)
	}
	if err != nil {
		return err
	}
	params := p.members[0].Params
	params.Blend = blend
	return parts.DrawWords((*core.Stream)(frame.Stream), pixelGrid(frame), params, holding, p.words, c.transfer.sums, to.Picture, to.Ends, to.Depths)
}

func (p *Parts) mix(frame *space.Frame, clouds []Member, g *glass, to *Target) (err error) {
	if i := slices.IndexFunc(clouds, func(c Member) bool { return c.field.Split != nil }); i >= 0 {
		f := clouds[i].field
		switch {
		case g.Samples > 0:
			return f.CheckWhole("translucent surfaces or sprites beside it")
		case g.backdrop.Len() > 0:
			return f.CheckWhole("a projection beside it, unless it is one too")
		case slices.ContainsFunc(clouds, func(c Member) bool {
			return c.field.Split == nil || c.field.Place != f.Place || !slices.Equal(c.field.Split.Pieces, f.Split.Pieces)
		}):
			return f.CheckWhole("another volume mixed with it that has another grid or other pieces")
		}
	}
	j := p.begin(castMixed, parts.HoldingLight, &frame.Frustum, frame.Area, clouds[0].field)
	rays, toWorld := commonRays(frame, clouds)
	for i := 0; i < len(clouds) && err == nil; i++ {
		if err = p.joinLook(frame, clouds[i].Caster, &clouds[i].Look, clouds[i].field.Place.FromWorld.Mul4(toWorld)); err == nil {
			rays.Jitter = max(rays.Jitter, p.members[i].Params.Jitter)
		}
	}
	if j.Rays = rays; err == nil {
		err = p.draw(frame.Stream, to, g)
	}
	if err != nil {
		return err
	}
	holding := int32(parts.HoldingLight)
	if rays.Blend = to.blend(); g.Samples > 0 {
		holding = parts.HoldingGlow
	}
	return parts.DrawWords((*core.Stream)(frame.Stream), pixelGrid(frame), rays, holding, p.words, core.Region{}, to.Picture, to.Ends, core.Region{})
}

func (p *Parts) paint(frame *space.Frame, painting *Painting, picture core.Region) error {
	c, section, stream := &painting.coat, painting.section, (*core.Stream)(frame.Stream)
	area := image.Rect(0, 0, int(section.Extent[0]), int(section.Extent[1]))
	j := p.begin(paintSlice, parts.HoldingMaximum, &frame.Frustum, area.Inset(-c.Outline*int(space.Flag(c.field.Labels))), c.field)
	j.Section, j.Lookup = section, painting.lookup
	err := p.join(frame, c.Caster, order{Params: kernel.Cast{Nearest: int32(space.Flag(c.Nearest))}}, core.Sampler{})
	if err == nil {
		err = p.draw(frame.Stream, &Target{}, nil)
	}
	if err != nil {
		return err
	} else if c.field.Labels {
		return partlabels.DrawCodes(stream, tileGrid(area), picture, section, p.words, c.coding(), c.paints.table, int32(c.Outline))
	}
	return parts.DrawSlice(stream, tileGrid(area), picture, section, p.words, c.paints.table)
}

// listBorders first tries each tile with no room for fragments, since they cannot be taken back.
func (p *Parts) listBorders(frame *space.Frame, c *Caster, look *Look, to Fragments, ends core.Sampler) error {
	f := c.field
	if f.Split != nil {
		return f.CheckWhole("translucent labels")
	}
	p.begin(castOne, 0, &frame.Frustum, frame.Area, f)
	if err := p.joinLook(frame, c, look, mgl64.Ident4()); err != nil {
		return err
	}
	m := &p.members[0]
	list := func(tile image.Rectangle, heads core.Region, capacity int) error {
		params, distances, err := m.within(frame.Stream, tile)
		if err != nil {
			return err
		}
		directory, entries, list, share := m.paging(parts.Share{})
		return partlabels.ListPagedBorders((*core.Stream)(frame.Stream), tileGrid(tile), params, f.Sampler(true), f.Sampler(false), directory, entries, list, share,
			c.coding(), c.paints.table, distances, heads, to.Nodes, int32(frame.Viewport.Dx()), uint32(capacity), ends, m.shadows)
	}
	return field.Settle(frame.Stream, p.pages, false, frame.Area, func(tile image.Rectangle) error {
		count, err := source.Results[uint32](f.Stage(), frame.Stream, 1, 0)
		return cmp.Or(err, list(tile, count, 0))
	}, func(tile image.Rectangle) error { return list(tile, to.Heads, to.Nodes.Len()) })
}

// findLevels always waits for the finest level, as its result is kept.
func (p *Parts) findLevels(stream *cudamem.Stream, l *Levels, levels, vertices core.Region, count int) error {
	f := l.paint.field
	if f.Split != nil {
		return f.CheckWhole("its colours on a mesh")
	}
	directory, entries, list, share := (&sharer{Caster: l.paint.Caster}).paging(parts.Share{})
	return field.Settle(stream, []*field.Pages{f.Pages}, true, image.Rect(0, 0, count, 1), func(some image.Rectangle) error {
		return parts.ShareLevels((*core.Stream)(stream), core.Over(some.Dx()), levels, vertices, int32(some.Min.X), int32(some.Max.X), l.lookup,
			f.Sampler(!l.paint.Nearest), f.Sampler(false), directory, entries, list, share)
	}, nil)
}

// pick gives what pickShare finds in each region on a ray, from the eye on.
func (p *Parts) pick(r *ray, search int32, goal float32) (_ ranks.Message, err error) {
	f, stream := r.field, r.sight.Stream
	j := p.begin(pickRay, 0, &r.sight.Frustum, image.Rectangle{r.sight.Pixel, r.sight.Pixel.Add(image.Pt(1, 1))}, f)
	j.Search, j.Goal, j.Limit = search, goal, float32(r.sight.LimitDepth())
	if err = p.join(nil, r.Caster, order{Params: r.params, Mode: r.mode}, core.Sampler{}); err == nil && f.Split != nil {
		p.found, err = p.Crew.pick(stream, j, p.members, p.found[:0])
	} else if err == nil {
		err = field.Settle(stream, p.pages, false, j.Area, func(image.Rectangle) (err error) {
			p.found, err = p.members[0].pickShare(stream, j, shareOf(field.Box{Max: f.Size()}, f.Size(), j.Area), p.found[:0])
			return err
		}, nil)
	}
	return p.found, err
}
