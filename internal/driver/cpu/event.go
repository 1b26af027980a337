package cpu

import (
	"sync"
	"time"

	"github.com/go-cugl/cugl/internal/driver"
)

type event struct {
	mu      sync.Mutex
	latest  mark
	reached time.Time
}

func (e *event) stamp() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.reached = time.Now()
}

func eventState(handle driver.Event) (mark, time.Time) {
	e := lookup[*event](handle)
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.latest, e.reached
}

func (c *Context) CreateEvent(bool) (driver.Event, error) {
	return driver.Event(register(&event{})), nil
}

func (c *Context) DestroyEvent(e driver.Event) error {
	unregister(e)
	return nil
}

func (c *Context) Record(handle driver.Event, s driver.Stream) error {
	e := lookup[*event](handle)
	queued, err := c.push(s, op{kind: opStamp, event: e})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.latest = queued
	return err
}

func (c *Context) WaitEvent(s driver.Stream, e driver.Event) error {
	latest, _ := eventState(e)
	_, err := c.push(s, op{kind: opWait, after: latest})
	return err
}

func (c *Context) EventDone(e driver.Event) (bool, error) {
	latest, _ := eventState(e)
	return latest.reached(), c.lost()
}

func (c *Context) SyncEvent(e driver.Event) error {
	latest, _ := eventState(e)
	latest.wait()
	return c.lost()
}

func (c *Context) Elapsed(from, to driver.Event) (time.Duration, error) {
	_, start := eventState(from)
	_, end := eventState(to)
	return end.Sub(start), c.lost()
}
