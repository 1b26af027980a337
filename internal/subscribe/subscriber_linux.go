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

	"github.com/go-cugl/cugl/cudamem"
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
)

// Frame is a whole frame, which stays as it is until it is released.
type Frame struct {
	wire.Message
	// Memory is the slot's bytes, on the subscriber's device.
	Memory core.Region

	slot    *slot
	arrived time.Time
}

// Subscriber follows one name through the lives of its producers. It is for one goroutine.
type Subscriber struct {
	name  string
	slots slots

	socket          wire.Socket
	connected, gone bool
	greeted, asking bool
	dialled         time.Time

	pending []Frame       // oldest first
	latency time.Duration // from the last frame's arrival until it was whole
	current Frame         // its slot is nil once it is released
	inbox   wire.Message
}

// New needs no producer yet. Frames are read on the stream.
func New(name string, stream *cudamem.Stream) (*Subscriber, error) {
	if err := wire.CheckName(name); err != nil {
		return nil, err
	}
	return &Subscriber{name: name, slots: slots{stream: (*core.Stream)(stream)}}, nil
}

// HasProducer is false from when the last frame of one that has gone was taken.
func (s *Subscriber) HasProducer() bool { return s.greeted }

// Next releases the last frame, and returns the newest whole one since, or nil.
// It does not wait for the producer.
func (s *Subscriber) Next() (*Frame, error) {
	if err := cmp.Or(s.Release(), s.dial(), s.receive()); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	found, err := s.takeWhole()
	switch {
	case err != nil:
	case found:
		s.current.Memory, err = s.slots.fetch(&s.current)
	case s.gone: // what is not whole by now never will be
		err = s.hangUp()
	default:
		s.ask()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	if !found {
		return nil, nil
	}
	return &s.current, nil
}

// Release waits for the work on the stream, and gives the last frame's slot back.
func (s *Subscriber) Release() error {
	if s.current.slot == nil {
		return nil
	}
	err := s.slots.stream.Sync()
	s.request(s.current.Slot)
	s.current.slot = nil
	s.ask()
	return errors.Join(err, s.slots.dropBefore(s.current.Oldest))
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
	s.socket, _, err = folder.Dial(s.name)
	if s.connected = err == nil; errors.Is(err, wire.ErrAbsent) || errors.Is(err, wire.ErrNothing) {
		return nil
	}
	return err
}

// request ignores failure, since receiving finds that the producer has gone.
func (s *Subscriber) request(request uint64) { _ = s.socket.Request(request) }

func (s *Subscriber) ask() {
	if !s.greeted || s.asking {
		return
	}
	if n := len(s.pending); n > 0 {
		last := &s.pending[n-1]
		most := min(last.slot.memory.Device().Properties().Memory/memoryShare/last.Size, maxPending)
		if n >= most || time.Since(last.arrived) < max(s.latency/time.Duration(most), minInterval) {
			return
		}
	}
	s.asking = true
	s.request(wire.Next)
}

func (s *Subscriber) receive() error {
	for s.connected && !s.gone {
		fd, err := s.socket.Receive(&s.inbox)
		switch {
		case errors.Is(err, wire.ErrNothing):
			return nil
		case errors.Is(err, io.EOF):
			s.gone = true
		case err != nil:
			return err
		case fd == wire.NoSlot && s.greeted:
			return fmt.Errorf("%w: a frame came without its memory", wire.ErrProtocol)
		case fd == wire.NoSlot:
			s.greeted = true
		default:
			if err := errors.Join(s.admit(fd), unix.Close(fd)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Subscriber) admit(fd int) error {
	if s.inbox.Count == 0 || len(s.pending) > maxPending {
		return fmt.Errorf("%w: a frame is empty, or was not asked for", wire.ErrProtocol)
	}
	slot, err := s.slots.open(&s.inbox, fd)
	if err == nil {
		s.asking, s.pending = false, append(s.pending, Frame{Message: s.inbox, slot: slot, arrived: time.Now()})
	}
	return err
}

// takeWhole makes the newest whole frame the current one, and releases those before it.
func (s *Subscriber) takeWhole() (found bool, err error) {
	for i := len(s.pending) - 1; i >= 0; i-- {
		if found, err = s.slots.whole(&s.pending[i]); err != nil {
			return false, err
		}
		if found {
			for skipped := range i {
				s.request(s.pending[skipped].Slot)
			}
			s.current, s.latency = s.pending[i], time.Since(s.pending[i].arrived)
			s.pending = slices.Delete(s.pending, 0, i+1)
			return true, nil
		}
	}
	return false, nil
}

func (s *Subscriber) hangUp() error {
	if s.connected {
		s.socket.Close()
	}
	s.connected, s.gone, s.greeted, s.asking = false, false, false, false
	s.pending, s.current.slot = s.pending[:0], nil
	return s.slots.dropBefore(^uint64(0))
}

// Close lets go of the producer and its memory.
func (s *Subscriber) Close() error { return errors.Join(s.hangUp(), s.slots.close()) }
