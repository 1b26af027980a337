package geometry

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/composite"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/kernels/builtin/vertices"
	"github.com/go-cugl/cugl/scene/internal/merging"
	"github.com/go-cugl/cugl/scene/internal/source"
)

// Spreads is one rank's pieces of the dots that a team has.
type Spreads struct {
	team   *ranks.Team
	stream *cudamem.Stream
	merger *merging.Merger
	find   func(key string) ([]Parts, error)

	kept    map[int]*keptPoints
	lastID  int
	kernels Buffer // which has only its stage
	raster  Rasteriser
	tiles   []composite.Tile

	// On the first rank, these belong to the last call.
	answers []ranks.Message
	merged  core.Region
}

type keptPoints struct {
	memory [len(Parts{})]core.Region
	parts  Parts
}

// Spread is the first rank's handle on some such dots.
type Spread struct {
	*Spreads
	id     int
	counts []int // by rank
	form   pointForm
}

// pointForm is how many points there are, and what they have.
type pointForm struct {
	Count   int
	Payload int32
	Scalars [4]driver.Scalar
}

// request is for every call.
type request struct {
	ID     int
	Basis  [4]wide.Basis
	Above  float64
	Raster vertices.Raster
	Sight  vertices.Sight
}

// NewSpreads answers the team from then on. find gives this rank's pieces.
func NewSpreads(team *ranks.Team, stream *cudamem.Stream, stage *source.Stage, merger *merging.Merger, find func(key string) ([]Parts, error)) *Spreads {
	s := &Spreads{team: team, stream: stream, merger: merger, find: find, kept: map[int]*keptPoints{}, kernels: Buffer{stage: stage}}
	for name, handler := range map[string]func(*request, *Columns, string) error{
		"keep dots": s.keep, "measure dots": s.measure, "draw dots": s.draw, "pick dots": s.pick,
		"drop dots": func(r *request, _ *Columns, _ string) error { return s.drop(r.ID) },
	} {
		team.Handle(name, func(m ranks.Message) error {
			var r request
			m.Read(ranks.Value(&r))
			if s.kept[r.ID] == nil {
				s.kept[r.ID] = new(keptPoints)
			}
			columns := s.kept[r.ID].parts.Columns()
			columns.basis = r.Basis
			return handler(&r, &columns, string(m))
		})
	}
	return s
}

// New has no points yet.
func (s *Spreads) New() *Spread {
	s.lastID++
	return &Spread{Spreads: s, id: s.lastID}
}

// Close frees this rank's memory.
func (s *Spreads) Close() error {
	err := s.raster.Close()
	for id := range s.kept {
		err = errors.Join(err, s.drop(id))
	}
	return err
}

func (s *Spreads) drop(id int) (err error) {
	for _, memory := range &s.kept[id].memory {
		err = errors.Join(err, memory.Close())
	}
	delete(s.kept, id)
	return err
}

func (s *Spread) call(stream *cudamem.Stream, name string, r request, key string) error {
	s.stream, r.ID = stream, s.id
	return s.team.Call(name, ranks.Value(&r), []byte(key))
}

func (s *Spreads) answer(own []byte) (err error) {
	s.answers, err = s.team.Collect(own)
	return err
}

// Close frees every rank's points.
func (s *Spread) Close() error {
	if s == nil {
		return nil
	}
	return s.call(s.stream, "drop dots", request{}, "")
}

// Columns stand for all the ranks' points.
func (s *Spread) Columns() Columns { return Columns{spread: s, payload: s.form.Payload} }

// Update has each rank take a snapshot of its pieces.
func (s *Spread) Update(stream *cudamem.Stream, key string) error {
	s.form, s.counts = pointForm{}, s.counts[:0]
	if err := s.call(stream, "keep dots", request{}, key); err != nil {
		return err
	}
	var all pointForm
	for rank, m := range s.answers {
		var own pointForm
		m.Read(ranks.Value(&own))
		if s.counts = append(s.counts, own.Count); own.Count == 0 {
			continue
		} else if all.Count > 0 && (own.Payload != all.Payload || own.Scalars != all.Scalars) {
			return fmt.Errorf("%w: the points of rank %d have other parts or types than those before", cudamem.ErrElement, rank)
		}
		own.Count += all.Count
		all = own
	}
	s.form = all
	return nil
}

func (s *Spreads) keep(r *request, _ *Columns, key string) error {
	kept := s.kept[r.ID]
	pieces, err := s.find(key)
	if kept.parts = (Parts{}); err == nil {
		err = kept.join(s.stream, pieces)
	}
	if err := s.team.Agree(cmp.Or(err, s.stream.Sync())); err != nil {
		kept.parts = Parts{}
		return err
	}
	c, form := kept.parts.Columns(), pointForm{Count: kept.parts.Count()}
	for i := 0; i < len(form.Scalars) && form.Count > 0; i++ {
		form.Payload, form.Scalars[i] = c.payload, c.scalar(i)
	}
	return s.answer(ranks.Value(&form))
}

// join copies pieces one after another.
func (k *keptPoints) join(stream *cudamem.Stream, pieces []Parts) (err error) {
	count := 0
	for _, piece := range pieces {
		count += piece.Count()
	}
	for i := 0; i < len(k.parts) && count > 0; i++ {
		element, at := pieces[0][i].Element(), 0
		if memory := &k.memory[i]; element != nil && (memory.Element() != element || memory.Len() < count) {
			if err = memory.Close(); err == nil {
				*memory, err = (*core.Stream)(stream).Device().Allocate(element, [3]int{count + count/8}, false)
			}
		}
		for _, piece := range pieces {
			if err == nil && piece[i].Element() != element {
				err = fmt.Errorf("%w: the pieces of some points have different parts or types", cudamem.ErrElement)
			} else if err == nil && element != nil {
				err = (*core.Stream)(stream).Copy(k.memory[i].Slice(at, at+piece.Count()), piece[i])
				k.parts[i], at = k.memory[i].Slice(0, count), at+piece.Count()
			}
		}
	}
	return err
}

func (s *Spread) ends(stream *cudamem.Stream, above float64) (all [4]wide.Ends, err error) {
	err = s.call(stream, "measure dots", request{Above: above}, "")
	for i := 0; err == nil && i < len(s.answers); i++ {
		var own [4]wide.Ends
		s.answers[i].Read(ranks.Value(&own))
		for column := range all {
			all[column] = all[column].Union(own[column])
		}
	}
	return all, err
}

func (s *Spreads) measure(r *request, c *Columns, _ string) (err error) {
	var ends [4]wide.Ends
	if c.Count() > 0 {
		if ends, err = s.kernels.ends(s.stream, c, r.Above); err != nil {
			return err
		}
	}
	return s.answer(ranks.Value(&ends))
}

// rasterise leaves all the ranks' nearest keys.
func (s *Spread) rasterise(stream *cudamem.Stream, c *Columns, raster vertices.Raster, keys core.Region) error {
	s.merged = keys
	return s.call(stream, "draw dots", request{Basis: c.basis, Raster: raster}, "")
}

func (s *Spreads) draw(r *request, c *Columns, _ string) error {
	window := r.Raster.Window
	if err := s.raster.clear(s.stream, window); err != nil {
		return err
	} else if err := s.raster.rasteriseDots(s.stream, &Cloud{Buffer: &s.kernels, Columns: *c}, r.Raster); err != nil {
		return err
	}
	area := image.Rect(0, 0, int(window.Size[0]), int(window.Size[1]))
	s.tiles = merging.Whole(s.team, area, s.tiles[:0])
	return s.merger.Merge(s.team, s.stream, area, s.tiles, composite.Greatest, s.raster.keys, s.merged, vertices.Empty)
}

// meet numbers the points in the order of their ranks.
func (s *Spread) meet(stream *cudamem.Stream, c *Columns, sight vertices.Sight) (nearest vertices.Meeting, first int, err error) {
	err, nearest.Key = s.call(stream, "pick dots", request{Basis: c.basis, Sight: sight}, ""), vertices.Empty
	for rank := 0; err == nil && rank < len(s.answers); rank++ {
		var own vertices.Meeting
		if s.answers[rank].Read(ranks.Value(&own)); own.Key < nearest.Key {
			nearest, first = own, ranks.Sum(s.counts[:rank])
		}
	}
	return nearest, first, err
}

func (s *Spreads) pick(r *request, c *Columns, _ string) (err error) {
	met := vertices.Meeting{Key: vertices.Empty}
	if c.Count() > 0 {
		if met, err = s.kernels.meet(s.stream, c, core.Region{}, min(c.Count(), math.MaxUint32), r.Sight); err != nil {
			return err
		}
	}
	return s.answer(ranks.Value(&met))
}
