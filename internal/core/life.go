package core

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// life makes Close safe in any order and from any goroutine. Lives form a
// tree under their device: closing one waits for the calls that are using it,
// then closes its children, then releases it.
type life struct {
	kind    string
	device  *Device
	parent  *life
	release func() error

	users  sync.RWMutex
	closed atomic.Bool
	once   sync.Once

	mu       sync.Mutex
	children map[*life]bool
}

// acquire never blocks, so lives can be taken in any order.
func (l *life) acquire() error {
	if l == nil {
		return errUnset
	}
	if l.users.TryRLock() {
		if !l.closed.Load() {
			return nil
		}
		l.users.RUnlock()
	}
	return fmt.Errorf("%s %w", l.kind, ErrClosed)
}

func (l *life) done() { l.users.RUnlock() }

// open reports whether l could be acquired just now.
func (l *life) open() error {
	err := l.acquire()
	if err == nil {
		l.done()
	}
	return err
}

// spawn runs create while l is certain to be open, and makes a child that
// calls the release function that create returns.
func (l *life) spawn(kind string, create func() (release func() error, err error)) (*life, error) {
	if err := l.acquire(); err != nil {
		return nil, err
	}
	defer l.done()
	release, err := create()
	if err != nil {
		return nil, l.device.Explain(err)
	}
	child := &life{kind: kind, device: l.device, parent: l, release: release}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.children == nil {
		l.children = map[*life]bool{}
	}
	l.children[child] = true
	return child, nil
}

func (l *life) close() (err error) {
	if l == nil {
		return nil
	}
	l.once.Do(func() {
		l.closed.Store(true)
		l.users.Lock()
		defer l.users.Unlock()
		l.mu.Lock()
		children := slices.Collect(maps.Keys(l.children))
		l.mu.Unlock()
		for _, child := range children {
			err = errors.Join(err, child.close())
		}
		if l.release != nil {
			err = errors.Join(err, l.device.Explain(l.release()))
		}
		if l.parent != nil {
			l.parent.mu.Lock()
			defer l.parent.mu.Unlock()
			delete(l.parent.children, l)
		}
	})
	return err
}
