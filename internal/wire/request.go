package wire

import "math"

// Verb is what a request is for. All but Plain need a publisher that has sent
// a message of version 2, or that is a piece.
type Verb uint64

const (
	// Plain asks for a frame if the number is 0, and otherwise releases that slot.
	Plain Verb = iota
	// From asks for the newest frame as soon as that is at or past a mark.
	From
	// Watch asks for a notice as soon as the controls differ from those last sent.
	Watch
	// Set gives a value to the control of that number, from 0.
	Set
	// Excuse lets a publisher that waits go on from the frame in that slot, which stays lent.
	Excuse
)

// Request is a viewer's message. Unless it is plain, its layout in memory is that on the wire.
type Request struct {
	Verb   Verb
	Number uint64
	bits   uint64
}

// Next asks for a frame that the viewer has not had.
func Next() Request { return Request{} }

// Release gives a slot back.
func Release(slot uint64) Request { return Request{Number: slot} }

// FromMark makes a [From] request.
func FromMark(m Mark) Request { return Request{From, m.Lap, uint64(m.Step)} }

// SetControl makes a [Set] request.
func SetControl(index int, value float64) Request {
	return Request{Set, uint64(index), math.Float64bits(value)}
}

// Mark is that of a [From] request.
func (r Request) Mark() Mark { return Mark{r.Number, int64(r.bits)} }

// Value is that of a [Set] request.
func (r Request) Value() float64 { return math.Float64frombits(r.bits) }
