package main

import (
	"cmp"
	"errors"

	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/wire"
)

var errProducerGone = errors.New(subscribe.Absent.String())

// pieces is a [subscribe.Pieces], or those of all ranks.
type pieces interface {
	Next() ([]*subscribe.Frame, error)
	Release() error
	Listen() error
	Wait()
	Producer() (there bool, life int)
	AppendMembers([]subscribe.Member) []subscribe.Member
	Fault() error
	Controls() []wire.Control
	Set(name wire.Label, value float64) error
	Close() error
}

// follower follows a name, whether it is published whole or in pieces. It is never both at once.
type follower struct {
	subscriber *subscribe.Subscriber
	pieces     pieces // nil if the name is always whole

	whole          [1]*subscribe.Frame
	newest, jumped uint64 // the pieces' last sequence number; how often it has passed one over
}

func (f *follower) inPieces() bool {
	if f.pieces == nil {
		return false
	}
	there, _ := f.pieces.Producer()
	return there
}

// next releases the last step, and gives a newer one's frame from every piece, or nil.
func (f *follower) next() ([]*subscribe.Frame, error) {
	if !f.inPieces() {
		frame, err := f.subscriber.Next()
		if f.whole[0] = frame; frame != nil {
			return f.whole[:], err
		} else if err != nil || f.pieces == nil || f.subscriber.HasProducer() {
			return nil, err
		}
	}
	frames, err := f.pieces.Next()
	if len(frames) > 0 {
		if frames[0].Sequence > f.newest+1 {
			f.jumped++
		}
		f.newest = frames[0].Sequence
	}
	return frames, err
}

func (f *follower) release() error {
	if f.inPieces() {
		return f.pieces.Release()
	}
	return f.subscriber.Release()
}

// listen hears the producers, and leaves the device alone.
func (f *follower) listen() error {
	if f.inPieces() {
		return f.pieces.Listen()
	}
	return f.subscriber.Listen()
}

// pause is [subscribe.Subscriber.Rest].
func (f *follower) pause() error {
	if f.pieces == nil {
		return f.subscriber.Rest()
	}
	return cmp.Or(f.subscriber.Rest(), f.pieces.Listen())
}

func (f *follower) wait() {
	if f.inPieces() {
		f.pieces.Wait()
	} else {
		f.subscriber.Wait()
	}
}

func (f *follower) hasProducer() bool { return f.inPieces() || f.subscriber.HasProducer() }

// producer takes the pieces for one, which runs as long as any of them does.
func (f *follower) producer() (subscribe.Presence, int) {
	presence, life := f.subscriber.Producer()
	if f.pieces == nil {
		return presence, life
	}
	there, lives := f.pieces.Producer()
	if there {
		presence = subscribe.Running
	}
	return presence, life + lives
}

// overtaken is [subscribe.Subscriber.Overtaken].
func (f *follower) overtaken() uint64 { return f.subscriber.Overtaken() + f.jumped }

// fault says why the pieces give no frame, or is empty.
func (f *follower) fault() string {
	if f.inPieces() {
		if err := f.pieces.Fault(); err != nil {
			return err.Error()
		}
	}
	return ""
}

// misfit names running pieces that no wait would make fit together.
func (f *follower) misfit() error {
	if !f.inPieces() {
		return nil
	}
	var blocks []wire.Piece
	for _, m := range f.pieces.AppendMembers(nil) {
		if m.Presence == subscribe.Running && m.Piece != (wire.Piece{}) {
			blocks = append(blocks, m.Piece)
		}
	}
	return subscribe.Misfit(blocks)
}

func (f *follower) controls() []wire.Control {
	if f.inPieces() {
		return f.pieces.Controls()
	}
	return f.subscriber.Controls()
}

// steer sends a control's value to every producer that declares it.
func (f *follower) steer(name wire.Label, value float64) error {
	switch {
	case f.inPieces():
		return f.pieces.Set(name, value)
	case !f.subscriber.HasProducer():
		return errProducerGone
	}
	return f.subscriber.Set(name, value)
}

func (f *follower) hangUp() error {
	if f.pieces == nil {
		return f.subscriber.Close()
	}
	return cmp.Or(f.pieces.Close(), f.subscriber.Close())
}
