package core

import (
	"fmt"
	"sync/atomic"

	"github.com/go-cugl/cugl/internal/driver"
)

var errUnset = fmt.Errorf("%w: a nil or zero value that no constructor made", driver.ErrInvalid)

// Lease lends memory to one stream for a while, as a mapping does. It can be
// used again and again.
type Lease struct {
	epoch  atomic.Uint64
	stream atomic.Pointer[Stream]
}

// Begin starts a loan to s.
func (l *Lease) Begin(s *Stream) { l.stream.Store(s) }

// End expires everything lent since Begin. Once it returns, no goroutine is
// still queueing work on that memory.
func (l *Lease) End() {
	if s := l.stream.Swap(nil); s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		l.epoch.Add(1)
	}
}

// Lend ties r to the current loan.
func (l *Lease) Lend(r Region, readOnly bool) Region {
	r.lease, r.epoch, r.readOnly = l, l.epoch.Load(), readOnly
	return r
}

// LendSampler ties t to the current loan.
func (l *Lease) LendSampler(t Sampler) Sampler {
	t.lease, t.epoch = l, l.epoch.Load()
	return t
}

// claim is what a value must show to be used.
type claim struct {
	life  *life // nil for Go memory
	lease *Lease
	epoch uint64
	err   error // why the value could not be made
}

// check says whether the value may be used now, and on s if that is not nil.
func (c *claim) check(s *Stream) error {
	switch {
	case c.err != nil:
		return c.err
	case c.lease == nil:
		return nil
	case c.lease.epoch.Load() != c.epoch:
		return ErrExpired
	}
	switch holder := c.lease.stream.Load(); {
	case holder == nil:
		return ErrExpired
	case s != nil && holder != s:
		return ErrWrongStream
	}
	return nil
}
