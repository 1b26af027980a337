package glctx

// Handover is a step in passing objects between OpenGL and a device.
type Handover int

const (
	Map      Handover = iota
	Download          // the staged route's copy from OpenGL, at an object's first use in a mapping
	Unmap
)

// Waiter is the stream that a handover is ordered on.
type Waiter interface{ Sync() error }

// Watcher is told before and after each handover, on the context's thread.
type Watcher interface {
	Before(h Handover, stream Waiter)
	After(h Handover, stream Waiter)
}

// Watch replaces the context's watcher, and nil removes it.
func (c *Context) Watch(w Watcher) { c.watcher = w }

// Watched is a handover that is under way.
type Watched struct {
	watcher  Watcher
	handover Handover
	stream   Waiter
}

// Announce tells the watcher, if there is one, that a handover begins.
func (c *Context) Announce(h Handover, stream Waiter) Watched {
	if c.watcher != nil {
		c.watcher.Before(h, stream)
	}
	return Watched{c.watcher, h, stream}
}

// Done tells the watcher that the handover has been queued, or has failed.
func (w Watched) Done() {
	if w.watcher != nil {
		w.watcher.After(w.handover, w.stream)
	}
}
