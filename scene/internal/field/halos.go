package field

import (
	"cmp"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/scene/internal/source"
)

// halos is the voxels that this rank's blocks give to other pieces' blocks, and take from them.
type halos struct {
	planned     bool
	given, took []shared // by the other rank, and then alike at both ends
	lengths     []int
	out         *cudamem.Pinned[byte]
}

// shared is a box of one piece that another's block has too.
type shared struct {
	Box
	from, to int
}

func (s *Split) planHalos() {
	h, own := &s.halos, s.shelf.Team.Rank()
	for rank := range s.shelf.Team.Size() {
		for to, taker := range s.Pieces {
			for from := 0; from < len(s.Pieces) && (taker.Rank == own || taker.Rank == rank); from++ {
				part := shared{s.Pieces[from].within(s.WithHalo(to)), from, to}
				if giver := s.Pieces[from].Rank; !part.empty() && taker.Rank == own && giver == rank {
					h.took = append(h.took, part)
				} else if !part.empty() && taker.Rank == rank && giver == own {
					h.given = append(h.given, part)
				}
			}
		}
	}
	h.planned, h.lengths = true, make([]int, s.shelf.Team.Size())
}

// Take fills the blocks from the pieces' own voxels, which find gives for those of this rank. Every rank must call it.
func (s *Split) Take(element *core.Element, find func(piece int) core.Region) error {
	if !s.halos.planned {
		s.planHalos()
	}
	h, team, stream := &s.halos, s.shelf.Team, s.shelf.Stream
	part := func(p shared) core.Region {
		whole, _ := source.ShapedAs(find(p.from), s.Pieces[p.from].Size())
		return whole.Sub(minus(p.Min, s.Pieces[p.from].Min), p.Size())
	}
	err := s.checkPieces(element, find)
	if err == nil {
		err = s.packHalos(element, part)
	}
	if err := team.Agree(err); err != nil {
		return err
	}
	received, err := team.Swap(h.out.Data()[:ranks.Sum(h.lengths)], h.lengths)
	if err != nil {
		return err
	}
	return s.Fill(func() (err error) {
		for i := 0; i < len(h.took) && err == nil; i++ {
			p := h.took[i]
			var box core.Region
			if rank, n := s.Pieces[p.from].Rank, product(p.Size())*element.Size; rank == team.Rank() {
				box = part(p)
			} else {
				box, received[rank] = core.Region(cudamem.Host(received[rank][:n])).Reinterpret(element).Reshape(p.Size()), received[rank][n:]
			}
			err = s.Blocks[p.to].Update(stream, minus(p.Min, s.Blocks[p.to].Origin), box)
		}
		return cmp.Or(err, stream.Sync())
	})
}

func (s *Split) checkPieces(element *core.Element, find func(piece int) core.Region) error {
	for i := range s.Own {
		if err := find(i).Err(); err != nil {
			return err
		} else if got := find(i).Element(); got.Scalar != element.Scalar || got.Channels != 1 {
			return fmt.Errorf("%w: a piece holds %s, and the volume takes %s", cudamem.ErrElement, got.Name, element.Name)
		}
		if _, err := source.ShapedAs(find(i), s.Pieces[i].Size()); err != nil {
			return err
		}
	}
	return nil
}

// packHalos brings what other ranks need to the host.
func (s *Split) packHalos(element *core.Element, part func(shared) core.Region) (err error) {
	h, stream := &s.halos, s.shelf.Stream
	clear(h.lengths)
	for _, p := range h.given {
		h.lengths[s.Pieces[p.to].Rank] += product(p.Size()) * element.Size
	}
	if total := ranks.Sum(h.lengths); h.out == nil || h.out.Len() < total {
		if err = h.out.Close(); err == nil {
			h.out, err = cudamem.NewPinned[byte](stream.Device(), max(total, 1), 0)
		}
	}
	for i, at := 0, 0; i < len(h.given) && err == nil; i++ {
		// Gathered on the device first, since its rows may be a few bytes long.
		staged, n := [...]core.Region{part(h.given[i])}, product(h.given[i].Size())*element.Size
		if err = s.shelf.Stage.Lists(stream, staged[:]); err == nil {
			err = (*core.Stream)(stream).Copy(core.Region(h.out.Slice(at, at+n)).Reinterpret(staged[0].Element()), staged[0])
		}
		at += n
	}
	return cmp.Or(err, stream.Sync())
}
