package live

import (
	"errors"
	"slices"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/wire"
)

// constant is a slot that is written once.
type constant struct {
	*slot
	source source
	stamp  uint32
	used   bool // by the frame that is being published
	shown  bool // by the newest
}

// constants are those of the newest frame, and of the one that is being published.
type constants struct {
	all []*constant
	fds []int // of the frame that is being published, after a place for its own slot's
}

// bind gives each of a draft's constant arrays a slot, and copies those that are new.
func (cs *constants) bind(d *draft, ss *slots, stream *core.Stream) error {
	cs.fds = append(cs.fds[:0], -1)
	for i := range d.Arrays() {
		s := &d.sources[i]
		if !s.constant {
			continue
		}
		found := slices.IndexFunc(cs.all, func(c *constant) bool { return c.source == *s && c.memory.Device() == stream.Device() })
		if found < 0 {
			made, err := ss.make(stream.Device(), roundUp(wire.Alignment+s.bytes(), grain))
			if err != nil {
				return err
			}
			d.Stamp += 2
			if err := made.seal(stream, d.Stamp, made.put(stream, wire.Alignment, s)); err != nil {
				return errors.Join(err, made.close())
			}
			found, cs.all = len(cs.all), append(cs.all, &constant{slot: made, source: *s, stamp: d.Stamp})
		}
		c := cs.all[found]
		d.All[i].Own = wire.Slot{Number: c.number, Size: c.memory.Len(), Stamp: c.stamp, Card: wire.CardOf(stream.Device().Properties())}
		c.used, cs.fds = true, append(cs.fds, c.fd)
	}
	return nil
}

// sweep ends a publication, and closes those that the newest frame does without.
func (cs *constants) sweep(offered bool) (err error) {
	cs.all = slices.DeleteFunc(cs.all, func(c *constant) bool {
		if offered {
			c.shown = c.used
		}
		if c.used = false; c.shown {
			return false
		}
		err = errors.Join(err, c.close())
		return true
	})
	return err
}

// finish waits for the snapshots that are still queued.
func (cs *constants) finish() {
	for _, c := range cs.all {
		c.finish()
	}
}
