package core

import (
	"errors"
	"fmt"
	"sync"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/zero"
)

// Stream is a queue of work. Its lock makes each call's operations one unit,
// and guards the buffers that keep calls from allocating.
type Stream struct {
	life   *life
	device *Device
	handle driver.Stream

	mu          sync.Mutex
	held        []*life
	params      [driver.MaxParams]byte
	scratch     driver.Ptr
	scratchSize int
}

// NewStream makes a stream that does not wait for the default stream.
func (d *Device) NewStream() (*Stream, error) {
	return d.makeStream(func() (driver.Stream, error) { return d.context.CreateStream() }, true)
}

// AdoptStream wraps a stream that someone else owns.
func (d *Device) AdoptStream(handle uintptr) (*Stream, error) {
	const perThread = 2
	return d.makeStream(func() (driver.Stream, error) {
		if handle == perThread {
			return 0, fmt.Errorf("%w: the per-thread default stream, because goroutines change threads", driver.ErrUnsupported)
		}
		// CUDA's handles are pointers, which the driver would follow.
		if d.properties.CUDA && handle > perThread && handle < 1<<16 {
			return 0, fmt.Errorf("%w: %#x is not a stream", driver.ErrInvalid, handle)
		}
		owner, err := d.context.StreamOwner(driver.Stream(handle))
		if err == nil && owner != d.handle {
			err = fmt.Errorf("the stream %w or context", ErrWrongDevice)
		}
		return driver.Stream(handle), err
	}, false)
}

func (d *Device) makeStream(create func() (driver.Stream, error), owned bool) (s *Stream, err error) {
	s = &Stream{device: d}
	s.life, err = d.root().spawn("stream", func() (func() error, error) {
		s.handle, err = create()
		return func() error {
			var err error
			if owned {
				err = errors.Join(d.context.SyncStream(s.handle), d.context.DestroyStream(s.handle))
			} else {
				err = d.context.Sync() // its owner may have destroyed the stream first
			}
			if s.scratch != 0 {
				err = errors.Join(err, d.context.Free(s.scratch))
			}
			return err
		}, err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Stream) root() *life {
	if s == nil {
		return nil
	}
	return s.life
}

func (s *Stream) Device() *Device       { return zero.IfNil(s).device }
func (s *Stream) Handle() driver.Stream { return zero.IfNil(s).handle }
func (s *Stream) Close() error          { return s.root().close() }

// Acquire keeps s open until Release, for driver calls made elsewhere.
func (s *Stream) Acquire() error { return s.root().acquire() }
func (s *Stream) Release()       { s.life.done() }

// Sync waits for the work queued so far.
func (s *Stream) Sync() error {
	if err := s.Acquire(); err != nil {
		return err
	}
	defer s.Release()
	return s.device.Explain(s.device.context.SyncStream(s.handle))
}

// begin starts a call that queues work. If it succeeds, end must follow.
func (s *Stream) begin() error {
	if err := s.Acquire(); err != nil {
		return err
	}
	s.mu.Lock()
	return nil
}

func (s *Stream) end() {
	for _, l := range s.held {
		l.done()
	}
	clear(s.held)
	s.held = s.held[:0]
	s.mu.Unlock()
	s.Release()
}

// hold keeps l open until end, and has its Close wait for this stream's work.
func (s *Stream) hold(l *life) error {
	if err := l.acquire(); err != nil {
		return err
	}
	s.held = append(s.held, l)
	owner := l.device
	if owner.properties.CUDA != s.device.properties.CUDA {
		return fmt.Errorf("the %s %w; between the CPU device and a card, copy through Go memory", l.kind, ErrWrongDevice)
	}
	if !owner.Same(s.device) {
		owner.mu.Lock()
		defer owner.mu.Unlock()
		owner.visitors[s.device] = true
	}
	return nil
}

func (s *Stream) holdRegion(r *Region) error {
	if err := r.usable(s); err != nil || r.place == inGo {
		return err
	}
	return s.hold(r.life)
}

// temporary is dense device memory shaped like r, good until the next call.
func (s *Stream) temporary(e *Element, size [3]int) (Region, error) {
	r := linear(inDevice, e, size, 3, size[0]*e.Size)
	if bytes, c := r.Len()*e.Size, s.device.context; bytes > s.scratchSize {
		if s.scratch != 0 {
			if err := errors.Join(c.SyncStream(s.handle), c.Free(s.scratch)); err != nil {
				return Region{}, err
			}
		}
		var err error
		s.scratchSize = 0
		if s.scratch, err = c.Alloc(bytes); err != nil {
			return Region{}, err
		}
		s.scratchSize = bytes
	}
	r.life, r.device = s.life, s.scratch
	return r, nil
}
