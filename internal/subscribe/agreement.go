package subscribe

import (
	"math"
	"time"

	"github.com/go-cugl/cugl/internal/wire"
)

// Tally sums up the pieces that one viewer follows. It holds no pointers.
type Tally struct {
	pieces, running int
	lost            int       // have gone, and left no frame; they count in nothing else
	lacking, coming int       // have no frame at or past the floor; have one that is not yet whole
	low, high       wire.Mark // of each piece's first such frame, if none lacks one

	count             int     // as the pieces state it
	cells, wholeCells float64 // of their blocks, and of the field

	joined, impatient bool
}

// Add takes in another viewer's pieces.
func (t *Tally) Add(other Tally) {
	if other.pieces > other.lacking {
		first := t.pieces == t.lacking
		if first || other.low.Compare(t.low) < 0 {
			t.low = other.low
		}
		if first || other.high.Compare(t.high) > 0 {
			t.high = other.high
		}
	}
	t.pieces, t.running, t.lost = t.pieces+other.pieces, t.running+other.running, t.lost+other.lost
	t.lacking, t.coming = t.lacking+other.lacking, t.coming+other.coming
	t.count, t.cells, t.wholeCells = max(t.count, other.count), t.cells+other.cells, max(t.wholeCells, other.wholeCells)
	t.joined, t.impatient = t.joined || other.joined, t.impatient || other.impatient
}

func (t *Tally) complete() bool {
	return t.pieces > 0 && t.pieces >= t.count && t.cells >= t.wholeCells
}

var (
	earliest = wire.Mark{Step: math.MinInt64}
	never    = wire.Mark{Lap: math.MaxUint64, Step: math.MaxInt64}
)

const firstPatience = 250 * time.Millisecond

// agreement finds a step that all pieces can give. It goes by tallies alone, so
// viewers that share those stay in step.
//
// Every piece is asked for its newest frame. Those behind the foremost are then asked to keep
// its step when they come to it. If one has passed it by then, all are asked for a step further on.
type agreement struct {
	floor  wire.Mark // earlier frames are of no use
	target wire.Mark // what pieces are asked for
	lead   wire.Mark // how far they get while a request is on its way
	raised bool      // the floor is a step that some piece has given

	aimed    time.Time     // when the target was put past the floor
	patience time.Duration // until it is taken back, since the program may have paused short of it
}

func (a *agreement) start(from wire.Mark) {
	a.floor, a.target, a.raised, a.patience = from, from, false, firstPatience
}

func (a *agreement) isImpatient() bool {
	return a.target != a.floor && time.Since(a.aimed) > a.patience
}

// finish moves past a step that has been shown.
func (a *agreement) finish(shown wire.Mark) {
	a.lead = wire.Mark{Lap: a.lead.Lap * 7 / 8, Step: a.lead.Step * 7 / 8}
	if shown.Step++; shown.Step == math.MinInt64 {
		shown.Lap++
	}
	a.start(shown)
}

// retreat asks for the floor again.
func (a *agreement) retreat() { a.target, a.lead, a.patience = a.floor, wire.Mark{}, 2*a.patience }

// raise gives up the steps before one that a piece has come to.
func (a *agreement) raise(to wire.Mark) {
	expected := a.target != a.floor
	switch {
	case expected || !a.raised:
	case to.Lap > a.floor.Lap:
		a.lead.Lap = 2 * (a.lead.Lap + to.Lap - a.floor.Lap)
	default:
		a.lead.Step = 2 * (a.lead.Step + to.Step - a.floor.Step)
	}
	a.floor, a.target, a.raised, a.aimed = to, to, true, time.Now()
	if ahead := (wire.Mark{Lap: to.Lap + a.lead.Lap, Step: to.Step + a.lead.Step}); !expected && ahead.Compare(to) > 0 {
		a.target = ahead
	}
}
