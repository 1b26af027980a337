// Package subscribe is the viewer's side of the protocol in package wire.
package subscribe

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wire"
)

const (
	redial = 20 * time.Millisecond

	// A frame is whole only when the producer's stream gets to it, which in a
	// program that queues far ahead takes many frames' time. So several are asked
	// for at intervals, as far as that costs the producer little of the memory.
	maxPending  = 8
	memoryShare = 16
	minInterval = 15 * time.Millisecond

	// inquiryPatience is how long a viewer may stand still to learn which frame is the newest.
	inquiryPatience = 500 * time.Millisecond
)

// Frame is a whole frame, which stays as it is until it is released.
type Frame struct {
	wire.Message
	// Memory is the bytes of the frame's slot, on the subscriber's device. See [Frame.Source].
	Memory core.Region

	slot      *slot
	constants [wire.MaxArrays]*slot // by array
	arrived   time.Time
	whole     bool
	excused   bool // its piece has been told not to wait for it
}

// Source is the memory, on the subscriber's device, that one of the frame's arrays has
// its Offset in. The revision is 0 unless the array is constant. It then stays the
// same for as long as the contents do, and no other contents in this process have it.
func (f *Frame) Source(a *wire.Array) (memory core.Region, revision uint64) {
	for _, s := range f.constants[:f.Count] {
		switch {
		case s == nil || s.Number != a.Own.Number:
		case s.copied.Len() > 0:
			return s.copied, s.revision
		default:
			return s.memory, s.revision
		}
	}
	return f.Memory, 0
}

func (f *Frame) uses(s *slot) bool { return f.slot == s || slices.Contains(f.constants[:f.Count], s) }

// Subscriber follows one name through the lives of its producers. It is for one goroutine.
type Subscriber struct {
	address wire.Address
	slots   slots

	socket          wire.Socket
	connected, gone bool
	greeted, asking bool
	watching        bool // for news of the controls
	dialled         time.Time
	contact         contact

	glancing, resting bool
	floor             uint64 // frames with lower sequence numbers are out of date

	newest, overtaken uint64 // the last sequence number that arrived; a count for Overtaken

	pending []Frame       // oldest first
	latency time.Duration // from the last frame's arrival until it was whole
	current Frame         // its slot is nil once it is released
	inbox   wire.Inbox
}

// New needs no producer yet. Frames are read on the stream.
func New(name string, stream *core.Stream) (*Subscriber, error) {
	if err := wire.CheckName(name); err != nil {
		return nil, err
	}
	return &Subscriber{address: wire.Address{Name: name}, slots: slots{devices: &devices{stream: stream}}}, nil
}

// Glance makes the subscriber take one frame and never release it, but only hang
// up. A producer that waits for its first viewer then goes on waiting.
func (s *Subscriber) Glance() { s.glancing = true }

// HasProducer is false from when the last frame of one that has gone was taken.
func (s *Subscriber) HasProducer() bool { return s.greeted }

// HasMore reports whether a frame has arrived that Next has yet to give.
func (s *Subscriber) HasMore() bool { return len(s.pending) > 0 }

// Producer is as of the last Next or Rest. Its life counts the producers that have answered.
func (s *Subscriber) Producer() (presence Presence, life int) {
	if s.gone && s.greeted {
		return Absent, s.contact.lives
	}
	return s.contact.presence(s.greeted), s.contact.lives
}

// Next releases the last frame, and returns the newest whole one since, or nil.
// It does not wait for the producer, except to hear which is its newest after a Rest.
func (s *Subscriber) Next() (*Frame, error) {
	if s.resting {
		s.resting, s.floor = false, s.newestSequence()
	}
	found, err := s.refresh()
	if found = found && (s.gone || s.pending[0].Sequence >= s.floor); found {
		s.current = s.pending[0]
		s.pending = slices.Delete(s.pending, 0, 1)
	}
	switch {
	case err != nil:
	case found:
		err = s.slots.fetch(&s.current)
	case s.gone: // what is not whole by now never will be
		err = s.hangUp()
	default:
		for len(s.pending) > 0 && s.pending[0].Sequence < s.floor {
			s.skip(1)
		}
		s.ask()
	}
	if err != nil || !found {
		return nil, s.failed(err)
	}
	return &s.current, nil
}

// Rest stands in for Next in a viewer that is paused. It follows producers as they come
// and go, and holds their newest frame, which keeps one that waits for viewers waiting.
func (s *Subscriber) Rest() error {
	s.resting = true
	found, err := s.refresh()
	switch {
	case err != nil:
	case s.gone && (!found || !errors.Is(s.inquire().Err, wire.ErrAbsent)): // a last frame stays until there is a successor
		err = s.hangUp()
	case found:
		err = s.tidy(&s.pending[0])
		fallthrough
	default:
		s.ask()
	}
	return s.failed(err)
}

// Listen stands in for Next in a viewer that will soon want a frame. It leaves the device alone.
func (s *Subscriber) Listen() error { return s.failed(s.receive()) }

// Skim stands in for Next in a viewer that nobody watches. It copies nothing, and
// holds the newest whole frame and at most one after it, in case they are the last.
func (s *Subscriber) Skim() error {
	found, err := s.refresh()
	if err == nil && found {
		err = s.tidy(&s.pending[0])
	}
	if len(s.pending) < 2 {
		s.ask()
	}
	return s.failed(err)
}

// Overtaken counts the signs that the producer does not wait for viewers: it has gone
// on from a frame that this one had not had, or had not released.
func (s *Subscriber) Overtaken() uint64 { return s.overtaken }

func (s *Subscriber) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.address.Name, err)
}

// inquire asks whoever has the name now, on a connection of its own.
func (s *Subscriber) inquire() Publication {
	p := Publication{Address: s.address}
	folder, err := wire.OpenFolder()
	if p.Err = err; err == nil {
		p.inquire(folder, inquiryPatience)
		p.Err = errors.Join(p.Err, folder.Close())
	}
	return p
}

// newestSequence is 0 if the producer cannot say.
func (s *Subscriber) newestSequence() uint64 {
	if presence, _ := s.Producer(); presence == Running {
		if p := s.inquire(); p.Err == nil {
			return p.Newest.Sequence
		}
	}
	return 0
}

// SkipToNewest has Next give no frame that is older than the producer's newest, and returns that one's sequence number.
func (s *Subscriber) SkipToNewest() (uint64, error) {
	p := s.inquire()
	s.floor = p.Newest.Sequence
	return s.floor, s.failed(p.Err)
}

// Release waits for the work on the stream, and gives the last frame's slot back.
func (s *Subscriber) Release() error {
	if s.current.slot == nil {
		return nil
	}
	err := s.slots.stream.Sync()
	if s.glancing {
		return errors.Join(err, s.hangUp())
	}
	s.request(wire.Release(s.current.Slot))
	s.current.slot = nil
	s.ask()
	return errors.Join(err, s.tidy(&s.current))
}

// tidy drops the mappings that neither a frame nor any after it can need.
func (s *Subscriber) tidy(from *Frame) error {
	return s.slots.drop(func(m *slot) bool {
		for i := range s.pending {
			if s.pending[i].uses(m) {
				return false
			}
		}
		return !from.uses(m) && (m.revision > 0 || m.Number < from.Oldest)
	})
}

// Wait returns when Next may have something new, which is soon in any case.
func (s *Subscriber) Wait() {
	switch {
	case len(s.pending) > 0:
		time.Sleep(50 * time.Microsecond)
	case s.connected:
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(s.socket), Events: unix.POLLIN}}, int(redial.Milliseconds())) // any return will do
	default:
		time.Sleep(redial / 4)
	}
}

func (s *Subscriber) dial() (err error) {
	if s.connected || time.Since(s.dialled) < redial {
		return nil
	}
	s.dialled = time.Now()
	folder, err := wire.OpenFolder() // afresh, since it may have been removed and made again
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	var pid int
	s.socket, pid, err = folder.Dial(s.address)
	s.contact.dialled(pid, err)
	if s.connected = err == nil; errors.Is(err, wire.ErrAbsent) || errors.Is(err, wire.ErrNothing) {
		return nil
	}
	return err
}

// request ignores failure, since receiving finds that the producer has gone.
func (s *Subscriber) request(request wire.Request) { _ = s.socket.Request(request) }

func (s *Subscriber) ask() {
	if !s.greeted || s.asking || s.address.Piece != "" { // Pieces asks by step
		return
	}
	if n := len(s.pending); n > 0 {
		last := &s.pending[n-1]
		most := min(last.slot.memory.Device().Properties().Memory/memoryShare/last.Size, maxPending)
		if s.glancing || n >= most || time.Since(last.arrived) < max(s.latency/time.Duration(most), minInterval) {
			return
		}
	}
	s.asking = true
	s.request(wire.Next())
}

func (s *Subscriber) receive() error {
	for s.connected && !s.gone {
		switch err := s.socket.Receive(&s.inbox); {
		case errors.Is(err, wire.ErrNothing):
			return nil
		case errors.Is(err, io.EOF):
			s.gone = true
			s.contact.hungUp(s.greeted)
		case err != nil:
			return err
		case len(s.inbox.Descriptors) > 0:
			s.contact.heard()
			if err := errors.Join(s.admit(), s.inbox.CloseDescriptors()); err != nil {
				return err
			}
		case !s.greeted:
			s.greeted = true
			s.contact.greeted()
		case s.watching:
			s.watching = false
		default:
			return fmt.Errorf("%w: a frame came without its memory", wire.ErrProtocol)
		}
		if !s.watching && !s.gone && len(s.inbox.Controls) > 0 {
			s.watching = true
			s.request(wire.Request{Verb: wire.Watch})
		}
	}
	return nil
}

func (s *Subscriber) admit() (err error) {
	if s.inbox.Count == 0 || len(s.pending) > maxPending {
		return fmt.Errorf("%w: a frame is empty, or was not asked for", wire.ErrProtocol)
	}
	f, fds := Frame{Message: s.inbox.Message, arrived: time.Now()}, s.inbox.Descriptors
	f.slot, err = s.slots.open(f.FrameSlot(), fds[0], false)
	for i := 0; i < int(f.Count) && err == nil; i++ {
		if a := &f.All[i]; a.IsConstant() {
			fds = fds[1:]
			f.constants[i], err = s.slots.open(a.Own, fds[0], true)
		}
	}
	if err != nil {
		return err
	}
	if len(s.pending) > 0 || s.newest > 0 && s.inbox.Sequence > s.newest+1 {
		s.overtaken++
	}
	s.asking, s.newest = false, s.inbox.Sequence
	s.pending = append(s.pending, f)
	return nil
}

// refresh releases the last frame, hears the producer, and skips all frames before
// the newest whole one. It reports whether there is one.
func (s *Subscriber) refresh() (found bool, err error) {
	if err := cmp.Or(s.Release(), s.dial(), s.receive()); err != nil {
		return false, err
	}
	for i := len(s.pending) - 1; i >= 0; i-- {
		f := &s.pending[i]
		if !f.whole {
			if f.whole, err = s.slots.whole(f); err != nil {
				return false, err
			} else if !f.whole {
				continue
			}
			s.latency = time.Since(f.arrived)
		}
		s.skip(i)
		return true, nil
	}
	return false, nil
}

// skip releases the oldest frames that are pending.
func (s *Subscriber) skip(frames int) {
	for i := range frames {
		s.request(wire.Release(s.pending[i].Slot))
	}
	s.pending = slices.Delete(s.pending, 0, frames)
}

func (s *Subscriber) hangUp() error {
	if s.connected {
		s.socket.Close()
	}
	s.connected, s.gone, s.greeted, s.asking, s.watching = false, false, false, false, false
	s.pending, s.current.slot, s.floor, s.newest = s.pending[:0], nil, 0, 0
	return s.slots.drop(func(*slot) bool { return true })
}

// Close lets go of the producer and its memory. It hangs up without releasing a frame.
func (s *Subscriber) Close() error { return errors.Join(s.leave(), s.slots.close()) }

func (s *Subscriber) leave() (err error) {
	if s.current.slot != nil {
		err = s.slots.stream.Sync()
	}
	return errors.Join(err, s.hangUp(), s.slots.staging.Close())
}
