package live

import (
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/go-cugl/cugl/internal/wire"
)

// viewer is a connection. One that has never asked for a frame is only listing.
type viewer struct {
	socket           wire.Socket
	attached, asking bool
	sent             uint64    // the sequence number of its last frame
	held             []uint64  // slots
	from             wire.Mark // it wants no frame before this
	excused          uint64    // a slot that it holds until other pieces come, or 0

	watching bool   // for news of the controls
	told     uint64 // their revision in its last message
}

// server answers viewers in the background. It never touches the device.
type server struct {
	address  wire.Address
	folder   wire.Folder
	listener wire.Socket
	stop     int // an eventfd
	running  sync.WaitGroup

	mu       sync.Mutex
	changed  sync.Cond
	viewers  []*viewer
	message  []byte // of the newest frame, without the controls
	fds      []int
	sequence uint64
	mark     wire.Mark
	newest   *slot // nil while there is no frame to offer
	watched  bool  // a viewer has taken a frame
	closed   bool

	controls    []wire.Control
	pressesSeen [wire.MaxControls]float64
	revision    uint64
}

func serve(address wire.Address) (s *server, err error) {
	s = &server{address: address, message: new(wire.Message).Encode(nil)}
	s.changed.L = &s.mu
	if s.folder, err = wire.OpenFolder(); err != nil {
		return nil, err
	}
	if s.stop, err = unix.Eventfd(0, unix.EFD_CLOEXEC); err != nil {
		return nil, errors.Join(err, s.folder.Close())
	}
	if s.listener, err = s.folder.Listen(address); err != nil {
		return nil, errors.Join(err, s.folder.Close(), unix.Close(s.stop))
	}
	s.running.Go(s.run)
	return s, nil
}

// run alone changes the list of viewers.
func (s *server) run() {
	var polled []unix.PollFd
	for {
		polled = append(polled[:0], unix.PollFd{Fd: int32(s.stop), Events: unix.POLLIN}, unix.PollFd{Fd: int32(s.listener), Events: unix.POLLIN})
		for _, v := range s.viewers {
			polled = append(polled, unix.PollFd{Fd: int32(v.socket), Events: unix.POLLIN})
		}
		if _, err := unix.Poll(polled, -1); err != nil {
			continue
		}
		if polled[0].Revents != 0 {
			return
		}
		s.mu.Lock()
		s.viewers = slices.DeleteFunc(s.viewers, func(v *viewer) bool { return !s.hear(v) })
		stuck := polled[1].Revents != 0 && s.accept() != nil
		s.changed.Broadcast()
		s.mu.Unlock()
		if stuck { // as when there are no descriptors left
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func (s *server) accept() error {
	socket, err := s.listener.Accept()
	if err != nil {
		return err
	}
	if len(s.viewers) == wire.MaxViewers {
		socket.Close()
		return nil
	}
	v := &viewer{socket: socket}
	s.viewers = append(s.viewers, v)
	s.send(v, nil)
	return nil
}

func (s *server) send(v *viewer, fds []int) {
	whole := wire.AppendControls(s.message, s.controls)
	s.message, v.told = whole[:len(s.message)], s.revision
	if v.socket.Send(whole, fds...) != nil {
		_ = unix.Shutdown(int(v.socket), unix.SHUT_RDWR) // which run then finds
	}
}

func (s *server) announceControls() {
	s.revision++
	for _, v := range s.viewers {
		s.notify(v)
	}
}

func (s *server) notify(v *viewer) {
	if v.watching && v.told != s.revision {
		v.watching = false
		s.send(v, nil)
	}
}

// hear handles a viewer's next request, and reports whether the viewer is still there.
func (s *server) hear(v *viewer) bool {
	switch request, err := v.socket.Requested(); {
	case errors.Is(err, wire.ErrNothing):
	case err != nil:
		v.socket.Close()
		return false
	case request == wire.Next():
		v.attached, v.asking, v.from = true, true, wire.Mark{Step: math.MinInt64}
		s.answer(v)
	case request.Verb == wire.From:
		if v.attached, v.asking, v.from = true, true, request.Mark(); s.newest != nil && !slices.Contains(v.held, s.newest.number) {
			v.sent = 0
		}
		s.answer(v)
	case request.Verb == wire.Watch:
		v.watching = true
		s.notify(v)
	case request.Verb == wire.Set:
		if request.Number < uint64(len(s.controls)) {
			s.controls[request.Number].Set(request.Value())
			s.announceControls()
		}
	case request.Verb == wire.Excuse:
		v.excused = request.Number
	case request.Verb == wire.Plain:
		v.held, s.watched = slices.DeleteFunc(v.held, func(number uint64) bool { return number == request.Number }), true
	}
	return true
}

// lacks reports whether a viewer wants the newest frame, and has not been sent it.
func (s *server) lacks(v *viewer) bool {
	return v.attached && v.sent != s.sequence && s.mark.Compare(v.from) >= 0
}

func (s *server) answer(v *viewer) {
	if v.asking && s.newest != nil && s.lacks(v) {
		v.asking, v.sent, v.excused, v.held = false, s.sequence, 0, append(v.held, s.newest.number)
		s.send(v, s.fds)
	}
}

func (s *server) isHeld(slot *slot) bool {
	return slices.ContainsFunc(s.viewers, func(v *viewer) bool { return slices.Contains(v.held, slot.number) })
}

// claim takes the first of the slots that no viewer holds, and says whether any viewer is there.
func (s *server) claim(slots []*slot) (free *slot, watched bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(slots, func(slot *slot) bool { return !s.isHeld(slot) }); i >= 0 {
		free, s.newest = slots[i], nil
	}
	return free, len(s.viewers) > 0
}

// withdraw stops offering the newest frame.
func (s *server) withdraw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newest = nil
}

// offer makes a frame the newest.
func (s *server) offer(m *wire.Message, encoded []byte, fds []int, slot *slot, wait bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.message, s.fds = append(s.message[:0], encoded...), append(s.fds[:0], fds...)
	s.sequence, s.mark, s.newest = m.Sequence, m.Mark(), slot
	for _, v := range s.viewers {
		s.answer(v)
	}
	for wait && !s.closed && !s.isTaken(slot) {
		s.changed.Wait()
	}
}

// isTaken reports whether a wait for the newest frame, which is in that slot, is over.
func (s *server) isTaken(slot *slot) bool {
	taken := s.watched
	for _, v := range s.viewers {
		holds := slices.Contains(v.held, slot.number)
		if s.lacks(v) || holds && v.excused != slot.number {
			return false
		}
		taken = taken || holds
	}
	return taken
}

func (s *server) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

// refuse ends publishing, and reports whether it is the first call to do so.
func (s *server) refuse() (first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	first, s.closed = !s.closed, true
	s.changed.Broadcast()
	return first
}

func (s *server) close() error {
	_, err := unix.Write(s.stop, []byte{1, 7: 0})
	s.running.Wait()
	err = errors.Join(err, s.folder.Remove(s.address), s.folder.Close(), unix.Close(s.stop))
	s.listener.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range s.viewers {
		if v.attached || s.hear(v) { // its first request may be unread
			v.asking, v.from = true, wire.Mark{Step: math.MinInt64}
			s.answer(v)
			v.socket.Close()
		}
	}
	s.viewers = nil
	return err
}
