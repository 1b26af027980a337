package field

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/internal/wide"
	"github.com/go-cugl/cugl/scene/internal/source"
)

// Halo is how many voxels of its neighbours a block has. Two steps of a ray and the gradient there stay within them.
const Halo = 4

// Piece is the voxels that a rank draws.
type Piece struct {
	Box
	Rank int
}

// Split is a field whose pieces are on the ranks of a team. Every rank has one for it.
type Split struct {
	ID      int
	Pieces  []Piece
	Regions Region
	// Blocks has a field for each of this rank's pieces, with its halo, and nil for the others.
	Blocks []*Field

	shelf *Shelf
	outline
	basis wide.Basis
	halos halos
}

// outline is what all the blocks have in common.
type outline struct {
	Size             [3]int
	Encoding         int
	Labels           bool
	Slope, Intercept float64
}

// Shelf is one rank's split fields.
type Shelf struct {
	Team *ranks.Team
	// Stream is for the call that is being answered.
	Stream *cudamem.Stream
	Stage  *source.Stage
	// OnDrop is told of a split whose blocks are about to go.
	OnDrop func(*Split) error

	encodings []Encoding
	splits    map[int]*Split
	lastID    int
	answers   []ranks.Message // of the last call, on the first rank
}

// NewShelf needs the same encodings on every rank.
func NewShelf(team *ranks.Team, stream *cudamem.Stream, stage *source.Stage, encodings []Encoding) *Shelf {
	s := &Shelf{Team: team, Stream: stream, Stage: stage, encodings: encodings, splits: map[int]*Split{}}
	team.Handle("split", s.define)
	s.Handle("drop", func(split *Split, _ ranks.Message) error { return split.close() })
	s.Handle("tally", (*Split).tally)
	s.Handle("voxel", (*Split).voxel)
	return s
}

// Handle names a function for [Split.Call].
func (s *Shelf) Handle(name string, handler func(*Split, ranks.Message) error) {
	s.Team.Handle(name, func(m ranks.Message) error {
		var id int
		m.Read(ranks.Value(&id))
		return handler(s.splits[id], m)
	})
}

// Find gives a split by its ID.
func (s *Shelf) Find(id int) *Split { return s.splits[id] }

// Close frees this rank's blocks.
func (s *Shelf) Close() (err error) {
	for _, split := range s.splits {
		err = errors.Join(err, split.close())
	}
	return err
}

// Call runs a function on every rank's split. The first rank's work goes on the stream.
func (s *Split) Call(stream *cudamem.Stream, name string, value, rest []byte) error {
	s.shelf.Stream = stream
	return s.shelf.Team.Call(name, ranks.Value(&s.ID), value, rest)
}

// Answer hands the first rank this one's result.
func (s *Shelf) Answer(own []byte) (err error) {
	s.answers, err = s.Team.Collect(own)
	return err
}

// Answers are by rank, and last until the next call.
func (s *Split) Answers() []ranks.Message { return s.shelf.answers }

// Share makes the field one that the team has in pieces, which have no voxels yet. It keeps the blocks if they suit.
func (f *Field) Share(shelf *Shelf, size [3]int, e *Encoding, pieces []Piece) error {
	o := outline{size, slices.IndexFunc(shelf.encodings, func(own Encoding) bool { return own == *e }), f.Labels, f.givenSlope, f.givenIntercept}
	if f.Split != nil && f.Split.outline == o && slices.Equal(f.Split.Pieces, pieces) {
		return nil
	}
	if err := f.Close(); err != nil {
		return err
	}
	f.size, f.encoding, f.store, f.Cells, f.filled = size, e, store{basis: wide.Plain}, Cells{}, false
	f.revision++
	shelf.lastID++
	err := shelf.Team.Call("split", ranks.Value(&shelf.lastID), ranks.Value(&o), ranks.Slice(pieces))
	f.Split = shelf.splits[shelf.lastID]
	return err
}

func (s *Shelf) define(m ranks.Message) error {
	split := &Split{shelf: s}
	m.Read(ranks.Value(&split.ID))
	m.Read(ranks.Value(&split.outline))
	split.Pieces = ranks.Rest[Piece](m, nil)
	split.Blocks, s.splits[split.ID] = make([]*Field, len(split.Pieces)), split
	err := s.Team.Agree(split.allocate())
	if err != nil {
		_ = split.close()
	}
	return err
}

func (s *Split) allocate() (err error) {
	var all []int
	for i, p := range s.Pieces {
		if p.Rank < 0 || p.Rank >= s.shelf.Team.Size() || p.empty() || p.within(Box{Max: s.Size}) != p.Box {
			return fmt.Errorf("%w: rank %d cannot have the piece from %v up to %v of %v voxels", cudamem.ErrInvalid, p.Rank, p.Min, p.Max, s.Size)
		}
		all = append(all, i)
	}
	s.Regions, err = divide(Box{Max: s.Size}, s.Pieces, all)
	for i, p := range s.Pieces {
		if err == nil && p.Rank == s.shelf.Team.Rank() {
			block := New(s.shelf.Stage, s.Slope, s.Intercept)
			block.Labels, block.Origin, s.Blocks[i] = s.Labels, s.WithHalo(i).Min, &block
			err = block.Resize(s.WithHalo(i).Size(), &s.shelf.encodings[s.Encoding])
		}
	}
	return err
}

// Own yields this rank's blocks, with the numbers of their pieces.
func (s *Split) Own(yield func(int, *Field) bool) {
	for i, block := range s.Blocks {
		if block != nil && !yield(i, block) {
			return
		}
	}
}

// WithHalo is the voxels of a piece's block.
func (s *Split) WithHalo(piece int) Box { return s.Pieces[piece].grown(Halo).within(Box{Max: s.Size}) }

func (s *Split) drop() error {
	if s == nil || s.shelf.splits[s.ID] == nil {
		return nil
	}
	return s.Call(s.shelf.Stream, "drop", nil, nil)
}

func (s *Split) close() error {
	err := errors.Join(s.shelf.OnDrop(s), s.halos.out.Close())
	for _, block := range s.Own {
		err = errors.Join(err, block.Close())
	}
	delete(s.shelf.splits, s.ID)
	return err
}

// Fill has write replace the voxels of this rank's blocks, and then gives all ranks' blocks one basis. Every rank must call it.
func (s *Split) Fill(write func() error) error {
	for _, block := range s.Own {
		block.ForgetEnds()
	}
	err := write()
	var ends wide.Ends
	for _, block := range s.Own {
		ends = ends.Union(block.store.ends.recent).Union(block.store.ends.earlier)
	}
	team := s.shelf.Team
	if err := team.Agree(err); err != nil {
		return err
	}
	all, err := team.Collect(ranks.Value(&ends))
	for _, m := range all {
		var other wide.Ends
		m.Read(ranks.Value(&other))
		ends = ends.Union(other)
	}
	s.basis = wide.Choose(ends, s.shelf.encodings[s.Encoding].Scalar.Size() == 2)
	err = cmp.Or(err, team.Broadcast(ranks.Value(&s.basis)))
	for _, block := range s.Own {
		err = cmp.Or(err, block.rebase(s.shelf.Stream, s.basis))
	}
	return err
}

// Refill runs a function that calls Fill on every rank.
func (f *Field) Refill(stream *cudamem.Stream, name string, value, rest []byte) error {
	err := f.Split.Call(stream, name, value, rest)
	f.store.basis, f.filled = f.Split.basis, err == nil
	f.revision++
	return err
}

func (s *Split) take(stream *cudamem.Stream, t tally, words int, use func([]uint32)) error {
	err := s.Call(stream, "tally", ranks.Value(&t), ranks.Value(&words))
	for i := 0; err == nil && i < len(s.Answers()); i++ {
		use(ranks.Rest[uint32](s.Answers()[i], nil))
	}
	return err
}

func (s *Split) tally(m ranks.Message) error {
	var t tally
	var n int
	m.Read(ranks.Value(&t))
	m.Read(ranks.Value(&n))
	counts, err := s.shelf.Stage.Device.Allocate(core.ElementFor[uint32](), [3]int{n}, false)
	if err != nil {
		return err
	}
	words, err := tallied(s.shelf.Stream, counts, func() (err error) {
		for i, block := range s.Own {
			err = cmp.Or(err, t.launch(s.shelf.Stream, block, counts, s.Pieces[i].Box, minus(s.Pieces[i].Min, block.Origin)))
		}
		return err
	})
	if err := errors.Join(err, counts.Close()); err != nil {
		return err
	}
	return s.shelf.Answer(ranks.Slice(words))
}

func (s *Split) voxelBits(stream *cudamem.Stream, at [3]int) (bits uint32, err error) {
	if err := s.Call(stream, "voxel", ranks.Value(&at), nil); err != nil {
		return 0, err
	}
	for _, m := range s.Answers() {
		m.Read(ranks.Value(&bits))
	}
	return bits, nil
}

func (s *Split) voxel(m ranks.Message) error {
	var at [3]int
	m.Read(ranks.Value(&at))
	for i, block := range s.Own {
		if !s.Pieces[i].within(Box{at, minus(at, [3]int{-1, -1, -1})}).empty() {
			bits, err := block.voxelBits(s.shelf.Stream, minus(at, block.Origin))
			if err != nil {
				return err
			}
			return s.shelf.Answer(ranks.Value(&bits))
		}
	}
	return s.shelf.Answer(nil)
}
