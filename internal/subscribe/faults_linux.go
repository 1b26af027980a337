package subscribe

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-cugl/cugl/internal/wire"
)

// stall is how long a piece may keep the others' frames waiting before it is named.
const stall = 2 * time.Second

// Member is what is known of one piece.
type Member struct {
	Piece    wire.Piece // zero before its first frame
	Card     wire.Card
	PID      int
	Presence Presence
}

// AppendMembers appends the pieces that are followed, with those that have gone and are missed.
func (p *Pieces) AppendMembers(all []Member) []Member {
	for _, m := range p.members {
		if m.accepted {
			presence, _ := m.Producer()
			all = append(all, Member{m.piece, m.card, m.pid, presence})
		}
	}
	return all
}

// Fault says, as of the last Next, why frames do not come or do not make up the whole. It names a
// piece that is dead, stopped or far behind, pieces that overlap or disagree, or a gap.
func (p *Pieces) Fault() error {
	return cmp.Or(p.Ailment(), p.Flaw(p.AppendMembers(make([]Member, 0, 64))))
}

// Ailment is the part of Fault that names one of this viewer's pieces.
func (p *Pieces) Ailment() error {
	for _, m := range p.members {
		switch presence, _ := m.Producer(); {
		case m.declined, presence == Absent && (!m.accepted || len(m.pending) > 0 || m.current.slot != nil):
		case presence != Running:
			return fmt.Errorf("%s: %s", m.name(), presence)
		case !m.behind.IsZero() && time.Since(m.behind) > stall:
			return fmt.Errorf("%s is stalled or behind: it has not reached step %d", m.name(), p.tally.high.Step)
		}
	}
	return nil
}

// Flaw is the rest of Fault, and takes the members of all viewers that agree.
func (p *Pieces) Flaw(members []Member) error {
	pieces := make([]wire.Piece, 0, 64)
	for _, m := range members {
		if m.Piece != (wire.Piece{}) {
			pieces = append(pieces, m.Piece)
		}
	}
	if err := Misfit(pieces); err != nil {
		return err
	}
	switch t := &p.tally; {
	case t.pieces < t.count:
		return fmt.Errorf("only %d of %d pieces are here%s", t.pieces, t.count, p.firstMissing(pieces))
	case t.cells < t.wholeCells:
		return fmt.Errorf("the blocks leave a gap of %.0f of the %.0f cells%s", t.wholeCells-t.cells, t.wholeCells, p.firstGap(pieces))
	}
	return nil
}

func (m *member) name() string {
	if m.piece == (wire.Piece{}) {
		return fmt.Sprintf("a piece (process %d)", max(m.pid, m.contact.pid))
	}
	return fmt.Sprintf("%s (process %d)", m.piece, m.pid)
}

// Misfit names two pieces that cannot be parts of one whole.
func Misfit(pieces []wire.Piece) error {
	for i, a := range pieces {
		for _, b := range pieces[:i] {
			switch {
			case a.Whole != b.Whole:
				return fmt.Errorf("the whole is %s for %s, and %s for %s", wire.Axes(b.Whole), b, wire.Axes(a.Whole), a)
			case a.Count != b.Count:
				return fmt.Errorf("%s and %s differ in the number of pieces", b, a)
			case overlap(&a, b.Offset, b.Size):
				return fmt.Errorf("%s and %s overlap", b, a)
			}
		}
	}
	return nil
}

func overlap(p *wire.Piece, offset, size [3]int) bool {
	for axis := range offset {
		if offset[axis] >= p.Offset[axis]+p.Size[axis] || p.Offset[axis] >= offset[axis]+size[axis] {
			return false
		}
	}
	return true
}

func (p *Pieces) firstMissing(pieces []wire.Piece) string {
	present := map[int]bool{}
	for _, piece := range pieces {
		present[piece.Index] = true
	}
	index := 0
	for present[index] {
		index++
	}
	if len(pieces) < p.tally.pieces {
		return ""
	}
	return fmt.Sprintf(": piece %d is missing", index)
}

// firstGap looks at the first cell, and at the one past each block along each axis.
func (p *Pieces) firstGap(pieces []wire.Piece) string {
	if len(pieces) < p.tally.pieces {
		return ""
	}
	cells := [][3]int{{}}
	for _, piece := range pieces {
		for axis, whole := range piece.Whole {
			cell := piece.Offset
			if cell[axis] += piece.Size[axis]; cell[axis] < whole {
				cells = append(cells, cell)
			}
		}
	}
	for _, cell := range cells {
		if !slices.ContainsFunc(pieces, func(piece wire.Piece) bool { return overlap(&piece, cell, [3]int{1, 1, 1}) }) {
			return ", as at " + wire.Axes(cell)
		}
	}
	return ""
}
