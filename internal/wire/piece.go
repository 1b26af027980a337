package wire

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
)

// MaxWhole is the most cells along an axis of a field that is in pieces.
const MaxWhole = 1 << 21

// Piece says which part of a name a frame is. The zero Piece is all of it.
// Its layout in memory is that on the wire.
type Piece struct {
	Lap          uint64 // see [Mark]
	Index, Count int    // Count is 0 if the pieces are not numbered
	// The block, in cells along x, y and z. Whole is zero if there is none. Every grid
	// of the frame has Size cells from Offset on, and Ghost more on either side.
	Offset, Size, Whole, Ghost [3]int
}

// HasBlock reports whether the piece is a box of a field.
func (p *Piece) HasBlock() bool { return p.Whole != [3]int{} }

// Key names the piece's socket. It is empty for what is no piece.
func (p *Piece) Key() string {
	switch {
	case p.Count > 0:
		return strconv.Itoa(p.Index)
	case p.HasBlock():
		return fmt.Sprintf("b%x", (p.Offset[2]*MaxWhole+p.Offset[1])*MaxWhole+p.Offset[0])
	}
	return ""
}

// String names the piece for a user, with axes as (z, y, x).
func (p Piece) String() string {
	if p.Count > 0 {
		return fmt.Sprintf("piece %d of %d", p.Index, p.Count)
	}
	return "the block at " + Axes(p.Offset)
}

// Axes writes x, y and z as users give them: (z, y, x).
func Axes(v [3]int) string { return fmt.Sprintf("(%d, %d, %d)", v[2], v[1], v[0]) }

// Check refuses numbers that no piece has.
func (p *Piece) Check() error {
	if p.Count < 0 || p.Count > math.MaxInt32 || p.Index < 0 || p.Index >= max(p.Count, 1) {
		return fmt.Errorf("there is no piece %d of %d", p.Index, p.Count)
	}
	for axis, whole := range p.Whole {
		switch offset, size, ghost := p.Offset[axis], p.Size[axis], p.Ghost[axis]; {
		case !p.HasBlock() && offset|size|ghost != 0:
			return fmt.Errorf("an offset or a ghost needs the size of the whole")
		case !p.HasBlock():
		case whole < 1 || whole > MaxWhole:
			return fmt.Errorf("the whole %s must have 1 to %d cells along each axis", Axes(p.Whole), MaxWhole)
		case ghost < 0 || ghost > MaxWhole || size < 1:
			return fmt.Errorf("the ghost %s is negative, or leaves the block no cells", Axes(p.Ghost))
		case offset < 0 || size > whole || offset > whole-size:
			return fmt.Errorf("a block of %s at the offset %s does not lie in the whole %s", Axes(p.Size), Axes(p.Offset), Axes(p.Whole))
		}
	}
	return nil
}

// Mark orders a piece's frames. A new lap starts whenever its step fails to rise,
// so pieces that publish the same steps have the same marks.
type Mark struct {
	Lap  uint64
	Step int64
}

// Compare is as [cmp.Compare].
func (m Mark) Compare(other Mark) int {
	return cmp.Or(cmp.Compare(m.Lap, other.Lap), cmp.Compare(m.Step, other.Step))
}

// checkBlock makes sure that every grid has the block's cells.
func (m *Message) checkBlock() error {
	for i := range m.Arrays() {
		cells, isGrid := m.All[i].Grid()
		for axis, n := range cells {
			if p := &m.Piece; isGrid && p.HasBlock() && n != p.Size[axis]+2*p.Ghost[axis] {
				return fmt.Errorf("%s is not a block of %s with its ghost", Text(m.All[i].Name[:]), Axes(p.Size))
			}
		}
	}
	return nil
}
