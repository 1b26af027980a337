package raycast

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/composite"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/scene/internal/merging"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// Crew draws one rank's blocks of split fields, as the first rank tells it to.
type Crew struct {
	shelf   *field.Shelf
	merger  *merging.Merger
	casters map[*field.Field]*Caster // by block
	parts   Parts

	ends     grid
	hostEnds []float32
	orders   []order
	regions  []*field.Region
	tiles    []composite.Tile

	// On the first rank, these belong to the job that is being drawn.
	target Target
	merged core.Region
}

// NewCrew answers the shelf's team from then on.
func NewCrew(shelf *field.Shelf, merger *merging.Merger) *Crew {
	c := &Crew{shelf: shelf, merger: merger, casters: map[*field.Field]*Caster{}}
	shelf.OnDrop = c.drop
	shelf.Handle("style", c.restyle)
	shelf.Handle("job", c.work)
	return c
}

// Close comes after the shelf's.
func (c *Crew) Close() error { return errors.Join(c.parts.Close(), c.ends.close()) }

func (c *Crew) drop(split *field.Split) (err error) {
	for _, block := range split.Own {
		if caster := c.casters[block]; caster != nil {
			err = errors.Join(err, caster.Close())
		}
		delete(c.casters, block)
	}
	return err
}

// style is what a block's caster needs of the first rank's. Its paints follow it.
type style struct {
	Bounds       [2]float64
	Log          bool
	Iso, Opacity float32
	Styled       int
	Sums         [Bins + 1][4]uint32
}

// call brings the ranks' styles up to date, and gives them the job.
func (c *Crew) call(stream *cudamem.Stream, j *job, members []sharer) error {
	c.orders = c.orders[:0]
	for _, m := range members {
		split := m.field.Split
		if now := [2]int{split.ID, m.styles}; m.told != now {
			s := style{m.transfer.bounds, m.transfer.log, m.transfer.iso, m.paints.opacity, m.paints.styled, [Bins + 1][4]uint32(m.transfer.host)}
			if err := split.Call(stream, "style", ranks.Value(&s), ranks.Slice(m.paints.host)); err != nil {
				return err
			}
			m.told = now
		}
		m.Split = split.ID
		c.orders = append(c.orders, m.order)
	}
	return members[0].field.Split.Call(stream, "job", ranks.Value(j), ranks.Slice(c.orders))
}

func (c *Crew) restyle(split *field.Split, m ranks.Message) error {
	var s style
	m.Read(ranks.Value(&s))
	for _, block := range split.Own {
		caster := c.casters[block]
		if caster == nil {
			caster = new(Caster)
			c.casters[block] = caster
			if err := caster.Open(block, nil); err != nil {
				return err
			}
		}
		t := &caster.transfer
		t.bounds, t.log, t.iso, caster.paints.opacity, caster.paints.styled = s.Bounds, s.Log, s.Iso, s.Opacity, s.Styled
		caster.restyled()
		err := cudamem.Copy(c.shelf.Stream, cudamem.View[[4]uint32](t.sums), cudamem.Host(s.Sums[:]))
		if err == nil && block.Labels {
			err = caster.setPaints(c.shelf.Stream, ranks.Rest[uint32](m, nil))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// draw is for the first rank, and leaves the merged words of the job's area.
func (c *Crew) draw(stream *cudamem.Stream, j *job, members []sharer, to *Target, words core.Region) error {
	j.HasEnds, c.target, c.merged = to.EndsArray.Len() > 0, *to, words
	return c.call(stream, j, members)
}

// pick is for the first rank, and appends what was found in each region.
func (c *Crew) pick(stream *cudamem.Stream, j *job, members []sharer, found []byte) ([]byte, error) {
	if err := c.call(stream, j, members); err != nil {
		return found, err
	}
	answers, n := members[0].field.Split.Answers(), pickBytes(members[0].field)
	for _, t := range c.tiles {
		found, answers[t.Rank] = append(found, answers[t.Rank][:n]...), answers[t.Rank][n:]
	}
	return found, nil
}

// plan lists the regions that show from front to back, each with its tile.
func (c *Crew) plan(split *field.Split, j *job) {
	c.regions, c.tiles = split.Regions.AppendFrom(j.Eye, c.regions[:0]), c.tiles[:0]
	if j.Kind == paintSlice {
		c.tiles = merging.Whole(c.shelf.Team, j.Area, c.tiles)
		return
	}
	window := space.Frustum{Viewport: j.Viewport, ToWindow: j.ToWindow}
	c.regions = slices.DeleteFunc(c.regions, func(r *field.Region) bool {
		// A region's last pair of steps ends beyond it.
		corner := func(p [3]int, margin float64) mgl64.Vec3 {
			return space.Widen3(field.Floats(p)).Add(mgl64.Vec3{margin, margin, margin})
		}
		area := window.Cover(mgl64.Ident4(), corner(r.Min, -2), corner(r.Max, 2)).Intersect(j.Area)
		if !area.Empty() {
			c.tiles = append(c.tiles, composite.Tile{Rank: split.Pieces[r.Piece].Rank, Area: area})
		}
		return area.Empty()
	})
}

func (c *Crew) work(split *field.Split, m ranks.Message) error {
	p, team, stream := &c.parts, c.shelf.Team, c.shelf.Stream
	j := &p.job
	m.Read(ranks.Value(j))
	c.orders, p.found = ranks.Rest(m, c.orders), p.found[:0]
	c.plan(split, j)
	ends, err := c.shareEnds(j)
	err = cmp.Or(err, reserveWords(c.shelf.Stage.Device, &p.words, merging.Words(team.Rank(), c.tiles)))
	if err == nil && j.Kind == paintSlice {
		err = cudamem.View[uint64](p.words).SetBytes(stream, 0)
	}
	for i, start := 0, 0; i < len(c.regions) && err == nil; i++ {
		r, area := c.regions[i], j.Area
		if split.Blocks[r.Piece] == nil {
			continue
		} else if j.Kind != paintSlice {
			area = c.tiles[i].Area
		}
		p.members = p.members[:0]
		for _, o := range c.orders {
			p.members = append(p.members, sharer{Caster: c.casters[c.shelf.Find(o.Split).Blocks[r.Piece]], order: o})
		}
		share, end := shareOf(r.Box, split.Size, area), start+area.Dx()*area.Dy()
		if j.Kind == pickRay {
			p.found, err = p.members[0].pickShare(stream, j, share, p.found)
		} else if err = p.drawShare(stream, j, p.members, share, area, p.words.Slice(start, end), ends, &glass{}); j.Kind != paintSlice {
			start = end
		}
	}
	if err != nil {
		return err
	} else if j.Kind == pickRay {
		return c.shelf.Answer(p.found)
	}
	return c.merger.Merge(team, stream, j.Area, c.tiles, j.merge(), p.words, c.merged, 0)
}

// shareEnds gives every rank the depths at which the first one's rays end.
func (c *Crew) shareEnds(j *job) (core.Sampler, error) {
	if !j.HasEnds {
		return core.Sampler{}, nil
	}
	team, stream := c.shelf.Team, (*core.Stream)(c.shelf.Stream)
	at, size := [3]int{j.Area.Min.X, j.Area.Min.Y}, [3]int{j.Area.Dx(), j.Area.Dy()}
	c.hostEnds = ranks.Resized(c.hostEnds, size[0]*size[1])
	host := core.Region(cudamem.Host(c.hostEnds)).Reshape(size)
	if team.Rank() == 0 {
		return c.target.Ends, cmp.Or(stream.Copy(host, c.target.EndsArray.Sub(at, size)), team.Broadcast(ranks.Slice(c.hostEnds)))
	}
	err := cmp.Or(team.Broadcast(ranks.Slice(c.hostEnds)),
		c.ends.reserve(c.shelf.Stage.Device, core.ElementFor[float32](), [3]int{j.Viewport.Dx(), j.Viewport.Dy()}, driver.Sampling{}))
	if err == nil {
		err = stream.Copy(c.ends.array.Sub(at, size), host)
	}
	return c.ends.sampler, err
}
