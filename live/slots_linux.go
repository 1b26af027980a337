package live

import (
	"errors"
	"slices"
	"syscall"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
)

const (
	maxSlots = 32
	grain    = 2 << 20
)

// slot is memory for one frame. Closing it frees nothing that a viewer still has.
type slot struct {
	number  uint64
	memory  core.Region
	fd      int
	written *core.Event
}

// slots are all of one size, on one device.
type slots struct {
	server       *server
	all          []*slot
	made, oldest uint64
}

// take gives a slot that no viewer holds or can be offered. If viewers hold all
// that can be had, it gives nil and the frame is skipped, unless it is a must.
func (ss *slots) take(d *core.Device, bytes int, must bool) (*slot, error) {
	size, have := roundUp(bytes, grain), 0
	if len(ss.all) > 0 && ss.all[0].memory.Device() == d {
		have = ss.all[0].memory.Len()
	}
	if size > have || size < have/4 {
		if size > have { // leave room, so that steady growth seldom allocates
			size = max(size, roundUp(have+have/4, grain))
		}
		s, err := ss.add(d, size)
		if err != nil {
			return nil, err
		}
		ss.server.withdraw()
		ss.oldest = s.number
		return s, ss.keep(s)
	}
	switch s, watched := ss.server.claim(ss.all); {
	case s != nil && !watched:
		return s, ss.keep(s)
	case s != nil || len(ss.all) >= maxSlots && !must:
		return s, nil
	}
	s, err := ss.add(d, have)
	if errors.Is(err, cudamem.ErrOutOfMemory) && !must {
		err = nil
	}
	return s, err
}

func (ss *slots) add(d *core.Device, size int) (*slot, error) {
	s, err := ss.make(d, size)
	if err == nil {
		ss.all = append(ss.all, s)
	}
	return s, err
}

func (ss *slots) make(d *core.Device, size int) (_ *slot, err error) {
	s := &slot{number: ss.made + 1}
	if s.memory, s.fd, err = d.AllocateShared(size); err != nil {
		return nil, err
	}
	syscall.CloseOnExec(s.fd)
	if s.written, err = d.NewEvent(false); err != nil {
		return nil, errors.Join(err, s.close())
	}
	ss.made = s.number
	return s, nil
}

// keep closes all slots but one.
func (ss *slots) keep(one *slot) (err error) {
	ss.all = slices.DeleteFunc(ss.all, func(s *slot) bool {
		if s != one {
			err = errors.Join(err, s.close())
		}
		return s != one
	})
	return err
}

// finish waits for the snapshots that are still queued.
func (ss *slots) finish() {
	for _, s := range ss.all {
		s.finish()
	}
}

func (s *slot) finish() { _ = s.written.Sync() } // a device that is closed or lost has no more to do

func (s *slot) close() error {
	return errors.Join(s.memory.Close(), s.written.Close(), syscall.Close(s.fd))
}

// fill queues the copies of the arrays that are not constant, and then the stamp.
func (s *slot) fill(stream *core.Stream, d *draft) error {
	err := stream.Wait(s.written) // the last frame here may be on another stream
	for i := 0; i < int(d.Count) && err == nil; i++ {
		if !d.sources[i].constant {
			err = s.put(stream, d.All[i].Offset, &d.sources[i])
		}
	}
	return s.seal(stream, d.Stamp, err)
}

func (s *slot) put(stream *core.Stream, at int, from *source) error {
	if from.Len() == 0 {
		return nil
	}
	to := s.memory.Slice(at, at+from.bytes()).Reinterpret(from.Element())
	if !from.realFirst {
		return stream.Copy(to, from.Region)
	}
	w, xyz := core.ElementFor[float32](), core.ElementFor[[3]float32]()
	if from.Element().Scalar.Size() != w.Size {
		w, xyz = core.ElementFor[float64](), core.ElementFor[[3]float64]()
	}
	return errors.Join(stream.Copy(to.Field(xyz, 0), from.Field(xyz, w.Size)), stream.Copy(to.Field(w, xyz.Size), from.Field(w, 0)))
}

// seal queues the stamp that tells viewers that the copies are done, unless they have failed.
func (s *slot) seal(stream *core.Stream, stamp uint32, err error) error {
	if err == nil {
		err = cudamem.View[uint32](s.memory.Slice(0, 4).Reinterpret(core.ElementFor[uint32]())).Fill((*cudamem.Stream)(stream), stamp)
	}
	return errors.Join(err, stream.Record(s.written))
}
