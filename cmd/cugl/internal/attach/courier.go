package attach

import (
	"cmp"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/ranks"
)

// maxBrought is the most bytes of one layer that are sent to the first rank.
const maxBrought = 256 << 20

// courier is the memory for bringing a layer to the first rank.
type courier struct {
	spans   []span // in the order of their ranks
	lengths []int
	out, in []byte
	room    room
	brought core.Region
}

// span is the bytes of a slot that an array's elements lie among. It holds no pointers.
type span struct {
	place
	Array, From, To int
}

// The spans are sent with room for the widest element's alignment.
const spanAlignment = 32

func (s *span) length() int {
	return (s.To - s.From + spanAlignment - 1) / spanAlignment * spanAlignment
}

// planTransport points a layer's parts to where they will be on the first rank.
func (s *Spread) planTransport(l *Layer) error {
	c, total := &s.courier, 0
	c.spans, c.lengths = c.spans[:0], ranks.Resized(c.lengths, s.team.Size())
	for rank := range c.lengths {
		before := total
		for i := range l.Parts {
			p := &l.Parts[i]
			if frame := s.step[p.Piece]; frame.Rank == rank && p.count() > 0 {
				a := &frame.All[p.Array]
				next := span{frame.place, p.Array, a.Start() / spanAlignment * spanAlignment, a.End()}
				p.layout.Offset += total - next.From
				c.spans, total = append(c.spans, next), total+next.length()
			}
		}
		c.lengths[rank] = total - before
	}
	if total > maxBrought {
		return fmt.Errorf("%w: its %d MiB would be sent to the first rank, which takes at most %d; only volumes and dots stay on their ranks",
			cudamem.ErrSize, (total-1)>>20+1, maxBrought>>20)
	}
	return nil
}

// bring gives the first rank's device the layer that was last planned.
func (s *Spread) bring() error {
	c := &s.courier
	c.in = ranks.Resized(c.in, ranks.Sum(c.lengths))
	if err := s.team.Call("bring", ranks.Slice(c.spans)); err != nil || len(c.in) == 0 {
		return err
	}
	c.brought = s.reader.reserve(&c.room, elements[driver.Uint8][1], len(c.in))
	return s.stream.Copy(c.brought, core.Region(cudamem.Host(c.in)))
}

func (s *Spread) carry(m ranks.Message) (err error) {
	c := &s.courier
	c.spans, c.out = ranks.Rest(m, c.spans), c.out[:0]
	for _, next := range c.spans {
		if at := len(c.out); next.Rank == s.team.Rank() {
			c.out = ranks.Resized(c.out, at+next.length())
			slot := slotOf((*ownMemory)(s), &Part{Piece: next.Frame, Array: next.Array})
			err = cmp.Or(err, s.stream.Copy(core.Region(cudamem.Host(c.out[at:][:next.To-next.From])), slot.Slice(next.From, next.To)))
		}
	}
	if err != nil {
		return err
	}
	return s.team.Gather(c.out, c.in, c.lengths)
}
