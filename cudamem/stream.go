package cudamem

import (
	"time"

	"github.com/go-cugl/cugl/internal/core"
)

// Stream is a queue of copies and kernels that run in order, while the caller
// goes on. Separate streams are ordered only by events.
type Stream core.Stream

// NewStream makes a stream. It does not wait for CUDA's default stream.
func (d *Device) NewStream() (*Stream, error) {
	s, err := d.core().NewStream()
	return (*Stream)(s), failed("new stream", err)
}

// AdoptStream uses another library's CUstream, which must belong to d's context
// and exist while the Stream is in use. Handle 0 is the default stream. Close
// waits for the device's work and leaves the stream.
func (d *Device) AdoptStream(handle uintptr) (*Stream, error) {
	s, err := d.core().AdoptStream(handle)
	return (*Stream)(s), failed("adopt stream", err)
}

func (s *Stream) core() *core.Stream { return (*core.Stream)(s) }

// Device is the device that the stream was made on.
func (s *Stream) Device() *Device { return (*Device)(s.core().Device()) }

// Handle is the CUstream, for other libraries.
func (s *Stream) Handle() uintptr { return uintptr(s.core().Handle()) }

// Sync waits for the work queued so far.
func (s *Stream) Sync() error { return failed("sync", s.core().Sync()) }

// Record makes e stand for the work queued so far.
func (s *Stream) Record(e *Event) error { return failed("record", s.core().Record(e.core())) }

// Wait makes later work wait for what e stands for now. The caller does not wait.
func (s *Stream) Wait(e *Event) error { return failed("wait", s.core().Wait(e.core())) }

// Close waits for the stream's work and destroys it, unless it was adopted.
func (s *Stream) Close() error { return failed("close stream", s.core().Close()) }

// Event is a point in a stream. One that was never recorded counts as reached.
type Event core.Event

// NewEvent makes an event for ordering work.
func (d *Device) NewEvent() (*Event, error) {
	e, err := d.core().NewEvent(false)
	return (*Event)(e), failed("new event", err)
}

// NewTimingEvent makes an event that also notes when it is reached.
func (d *Device) NewTimingEvent() (*Event, error) {
	e, err := d.core().NewEvent(true)
	return (*Event)(e), failed("new event", err)
}

func (e *Event) core() *core.Event { return (*core.Event)(e) }

// Sync waits until the event is reached.
func (e *Event) Sync() error { return failed("sync event", e.core().Sync()) }

// Done reports whether the event has been reached, without waiting.
func (e *Event) Done() (bool, error) {
	done, err := e.core().Done()
	return done, failed("query event", err)
}

// Since waits for two timing events and gives the device's time between them.
func (e *Event) Since(start *Event) (time.Duration, error) {
	elapsed, err := e.core().Since(start.core())
	return elapsed, failed("time events", err)
}

// Handle is the CUevent, for other libraries.
func (e *Event) Handle() uintptr { return uintptr(e.core().Handle()) }

// Close destroys the event. Waits that are already queued still happen.
func (e *Event) Close() error { return failed("close event", e.core().Close()) }
