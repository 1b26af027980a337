package attach

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/wire"
)

// strayLife is how long a piece that no rank can take is named. Ranks look at it every second.
const strayLife = 3 * time.Second

// seat is where a rank runs. It holds no pointers.
type seat struct {
	Folder uint64 // the identity of its folder of names
	Host   wire.Label
	Card   wire.Card
}

func (s *seat) canTake(c *claim) bool {
	return s.Folder == c.Folder && (c.Card == wire.Card{} || c.Card.Is(driver.Properties{UUID: s.Card.UUID, PCIBusID: s.Card.Address()}))
}

// claim is a piece as long as it stays on one card. It holds no pointers.
type claim struct {
	Folder uint64
	Piece  wire.Piece // with no more than its socket's name has
	Card   wire.Card
}

func claimOf(folder uint64, m *wire.Message) claim {
	c := claim{folder, wire.Piece{Index: m.Piece.Index, Count: m.Piece.Count}, m.Card}
	if c.Piece.Count == 0 {
		c.Piece.Offset = m.Piece.Offset
	}
	return c
}

func compareClaims(a, b claim) int { return comparePieces(&a.Piece, &b.Piece) }

func comparePieces(a, b *wire.Piece) int {
	return cmp.Or(cmp.Compare(a.Index, b.Index), slices.Compare(a.Offset[:], b.Offset[:]))
}

// dealt says who follows a piece. It holds no pointers.
type dealt struct {
	claim
	Rank int
}

// dealer gives each piece to the rank on its card that has had the fewest, or with one in host memory, on its machine.
type dealer struct {
	seats  []seat
	counts []int
	strays map[claim]time.Time // when each was last seen
}

// deal takes the claims that ranks have seen and that have no owner.
func (d *dealer) deal(seen []claim) (deals []dealt) {
	maps.DeleteFunc(d.strays, func(_ claim, at time.Time) bool { return time.Since(at) > strayLife })
	slices.SortFunc(seen, compareClaims)
	for _, c := range seen {
		if slices.ContainsFunc(deals, func(other dealt) bool { return other.claim == c }) {
			continue
		}
		best := -1
		for rank := range d.seats {
			if d.seats[rank].canTake(&c) && (best < 0 || d.counts[rank] < d.counts[best]) {
				best = rank
			}
		}
		if best < 0 {
			d.strays[c] = time.Now()
		} else {
			deals = append(deals, dealt{c, best})
			d.counts[best]++
		}
	}
	return deals
}

// stray names a piece that no rank can take.
func (d *dealer) stray() error {
	if len(d.strays) == 0 {
		return nil
	}
	c := slices.MinFunc(slices.Collect(maps.Keys(d.strays)), compareClaims)
	host := d.seats[slices.IndexFunc(d.seats, func(s seat) bool { return s.Folder == c.Folder })].Host
	return fmt.Errorf("%s is on the card at %q of %s, which no rank of cugl has: start one for each card", c.Piece, c.Card, host)
}
