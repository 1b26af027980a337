package field

import (
	"runtime"
	"sync"
)

// loader reads bricks in the background, into a fixed number of buffers.
type loader struct {
	read func(brick, buffer int) error

	mu      sync.Mutex
	changed sync.Cond
	queue   []int // the last is read first
	busy    map[int]bool
	free    []int
	ready   []loaded
	closed  bool
	workers sync.WaitGroup
}

type loaded struct {
	brick, buffer int
	err           error
}

func newLoader(buffers int, read func(brick, buffer int) error) *loader {
	l := &loader{read: read, busy: map[int]bool{}}
	l.changed.L = &l.mu
	for i := range buffers {
		l.free = append(l.free, i)
	}
	// A frame that found every core busy would wait for one.
	for range min(max(runtime.GOMAXPROCS(0)-2, 2), 16) {
		l.workers.Go(l.work)
	}
	return l
}

func (l *loader) work() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !l.closed {
		if len(l.queue) == 0 || len(l.free) == 0 {
			l.changed.Wait()
			continue
		}
		next := loaded{brick: pop(&l.queue), buffer: pop(&l.free)}
		l.busy[next.brick] = true
		l.mu.Unlock()
		next.err = l.read(next.brick, next.buffer)
		l.mu.Lock()
		l.ready = append(l.ready, next)
		l.changed.Broadcast()
	}
}

func pop(list *[]int) (last int) {
	last, *list = (*list)[len(*list)-1], (*list)[:len(*list)-1]
	return last
}

// want replaces the queue with bricks, of which the last is the most urgent.
func (l *loader) want(bricks []int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue = l.queue[:0]
	for _, brick := range bricks {
		if !l.busy[brick] {
			l.queue = append(l.queue, brick)
		}
	}
	l.changed.Broadcast()
}

// take appends the bricks that have been read. With wait there is at least one, so one must be coming.
func (l *loader) take(taken []loaded, wait bool) []loaded {
	l.mu.Lock()
	defer l.mu.Unlock()
	for wait && len(l.ready) == 0 {
		l.changed.Wait()
	}
	for _, done := range l.ready {
		delete(l.busy, done.brick)
	}
	taken, l.ready = append(taken, l.ready...), l.ready[:0]
	return taken
}

// release gives back the buffers of bricks that were taken.
func (l *loader) release(taken []loaded) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, done := range taken {
		l.free = append(l.free, done.buffer)
	}
	l.changed.Broadcast()
}

// close waits for the reads that are under way.
func (l *loader) close() {
	if l == nil {
		return
	}
	l.mu.Lock()
	l.closed = true
	l.changed.Broadcast()
	l.mu.Unlock()
	l.workers.Wait()
}
