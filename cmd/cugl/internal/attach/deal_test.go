package attach

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/wire"
)

func TestPiecesGoToRanksOnTheirCards(t *testing.T) {
	card := func(n byte) wire.Card { return wire.Card{PCI: [16]byte{'0' + n}, UUID: driver.UUID{n}} }
	d := dealer{
		seats:  []seat{{Folder: 1, Card: card(1)}, {Folder: 1, Card: card(2)}, {Folder: 1, Card: card(2)}, {Folder: 2, Host: wire.Label{'b'}, Card: card(3)}},
		counts: make([]int, 4), strays: map[claim]time.Time{},
	}
	piece := func(index int, folder uint64, c wire.Card) claim {
		return claim{folder, wire.Piece{Index: index, Count: 7}, c}
	}
	seen := []claim{
		piece(0, 1, card(2)), piece(1, 1, card(2)), piece(2, 1, card(2)), piece(3, 1, wire.Card{}),
		piece(4, 2, wire.Card{}), piece(5, 2, card(4)), piece(6, 1, card(1)),
	}
	var got []string
	for _, deal := range d.deal(append(seen, seen...)) {
		got = append(got, fmt.Sprint(deal.Piece.Index, " to ", deal.Rank))
	}
	devicetest.Equal(t, got, []string{"0 to 1", "1 to 2", "2 to 1", "3 to 0", "4 to 3", "6 to 0"})
	if text := fmt.Sprint(d.stray()); !strings.HasPrefix(text, `piece 5 of 7 is on the card at "4 `) || !strings.Contains(text, " of b, ") {
		t.Error(text)
	}
}
