package core

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/zero"
)

// Event marks a point in a stream.
type Event struct {
	life     *life
	handle   driver.Event
	timing   bool
	recorded atomic.Bool
}

// NewEvent makes an event; one without timing is cheaper to record.
func (d *Device) NewEvent(timing bool) (e *Event, err error) {
	e = &Event{timing: timing}
	e.life, err = d.root().spawn("event", func() (func() error, error) {
		e.handle, err = d.context.CreateEvent(timing)
		return func() error { return d.context.DestroyEvent(e.handle) }, err
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (e *Event) root() *life {
	if e == nil {
		return nil
	}
	return e.life
}

func (e *Event) Handle() driver.Event { return zero.IfNil(e).handle }
func (e *Event) Close() error         { return e.root().close() }

// Record makes e mark the end of the work queued on s so far.
func (s *Stream) Record(e *Event) error {
	return s.withEvent(e, func(c driver.Context) error {
		if !e.life.device.Same(s.device) {
			return fmt.Errorf("the event %w", ErrWrongDevice)
		}
		e.recorded.Store(true)
		return c.Record(e.handle, s.handle)
	})
}

// Wait makes later work on s wait for e's latest record.
func (s *Stream) Wait(e *Event) error {
	return s.withEvent(e, func(c driver.Context) error { return c.WaitEvent(s.handle, e.handle) })
}

func (s *Stream) withEvent(e *Event, f func(driver.Context) error) error {
	if err := s.begin(); err != nil {
		return err
	}
	defer s.end()
	if err := s.hold(e.root()); err != nil {
		return err
	}
	return s.device.Explain(f(s.device.context))
}

func (e *Event) use(f func(driver.Context) error) error {
	if err := e.root().acquire(); err != nil {
		return err
	}
	defer e.life.done()
	return e.life.device.Explain(f(e.life.device.context))
}

// Sync waits for the latest record.
func (e *Event) Sync() error {
	return e.use(func(c driver.Context) error { return c.SyncEvent(e.handle) })
}

// Done reports whether the latest record has been reached.
func (e *Event) Done() (done bool, err error) {
	err = e.use(func(c driver.Context) error {
		done, err = c.EventDone(e.handle)
		return err
	})
	return done, err
}

// Since waits for both events and gives the device's time between them.
func (e *Event) Since(start *Event) (elapsed time.Duration, err error) {
	err = start.use(func(driver.Context) error {
		return e.use(func(c driver.Context) error {
			switch {
			case !e.life.device.Same(start.life.device):
				return fmt.Errorf("the start %w", ErrWrongDevice)
			case !e.timing || !start.timing:
				return fmt.Errorf("%w: both events must be made with NewTimingEvent", driver.ErrInvalid)
			case !e.recorded.Load() || !start.recorded.Load():
				return fmt.Errorf("%w: both events must have been recorded", driver.ErrInvalid)
			}
			if err := c.SyncEvent(start.handle); err != nil {
				return err
			}
			if err := c.SyncEvent(e.handle); err != nil {
				return err
			}
			elapsed, err = c.Elapsed(start.handle, e.handle)
			return err
		})
	})
	return elapsed, err
}
