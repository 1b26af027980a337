package live_test

import (
	"errors"
	"syscall"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/wire"
)

// signals lands a handler in a producer that is copying small frames or large ones, or waiting.
func (s subject) signals(t *testing.T) {
	rounds := map[string]int{"c": 90, "numpy": 18, "go": 9, "c++-cuda": 3, "cupy": 3}[s.name]
	if rounds == 0 {
		t.Skip("another kind has the same publisher")
	}
	for round := range rounds {
		ending, load := round%3, [][2]int{{160, 0}, {2, 0}, {2, 1}}[round/3%3]
		if s.name == "c++-cuda" { // the other endings call CUDA from a handler that may have interrupted it
			ending = 0
		}
		name := newName()
		p := start(t, s.command, name)
		p.do("trap", ending)
		p.tell("count", 1, 0, load[0], load[1])
		livetest.Eventually(t, "a frame", func() bool { return listed(name).Newest.Step > 0 })
		time.Sleep(time.Duration(round%7) * 300 * time.Microsecond) // so that it lands at different places
		deadlocked := time.AfterFunc(livetest.Patience/4, func() { _ = p.command.Process.Kill() })
		if devicetest.Check(t, p.command.Process.Signal(syscall.SIGTERM)); ending == 2 {
			p.expectOK()
			p.finish()
		} else {
			devicetest.Check(t, p.command.Wait())
		}
		deadlocked.Stop()
		expectNoSocket(t, name)
	}
}

// The stand-in for the driver has one lock, which the signal finds held.
func TestHeaderClosesFromAHandlerInsideCUDA(t *testing.T) {
	source, name := livetest.Source("live/testdata/inside_cuda.c"), newName()
	driver := livetest.Build(t, "cc", "-DDRIVER", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", source)
	run(t, "env", "LD_PRELOAD="+driver, livetest.Build(t, "cc", source, driver, "-pthread", "-ldl"), name)
	expectNoSocket(t, name)
}

// glance checks that a snapshot leaves a waiting producer for the recorder.
func (s subject) glance(t *testing.T) {
	p, recorder, name := s.pair(t)
	p.tell("count", 1, 20, 4, 1)
	for range 3 {
		v := view(t, name, s.device)
		v.Glance()
		devicetest.Equal(t, []int{v.counted(v.next())}, []int{1})
		devicetest.Check(t, v.Release())
	}
	for want := 1; want <= 20; want++ {
		devicetest.Equal(t, []int{recorder.counted(recorder.next())}, []int{want})
	}
}

func dial(t *testing.T, name string) wire.Socket {
	folder := must(wire.OpenFolder())
	defer folder.Close()
	socket, _, err := folder.Dial(wire.Address{Name: name})
	devicetest.Check(t, err)
	receive(t, socket)
	return socket
}

func receive(t *testing.T, socket wire.Socket) *wire.Inbox {
	m := new(wire.Inbox)
	livetest.Eventually(t, "a message", func() bool {
		err := errors.Join(socket.Receive(m), m.CloseDescriptors())
		if errors.Is(err, wire.ErrNothing) {
			return false
		}
		devicetest.Check(t, err)
		return true
	})
	return m
}

// skipped checks that frames for which there was no slot leave a gap in the sequence.
func (s subject) skipped(t *testing.T) {
	const slots = 32
	p, _, name := s.pair(t)
	p.do("count", 1, 1, 4, 0)
	hoarder := dial(t, name)
	defer hoarder.Close()
	for step := 1; step <= slots; step++ {
		devicetest.Check(t, hoarder.Request(wire.Next()))
		receive(t, hoarder)
		p.do("count", step+1, 1, 4, 0)
	}
	devicetest.Equal(t, []int64{listed(name).Newest.Step}, []int64{slots})
	devicetest.Check(t, hoarder.Request(wire.Release(1)))
	for step := slots + 2; listed(name).Newest.Step == slots; step++ {
		p.do("count", step, 1, 4, 0)
	}
	m := listed(name).Newest
	devicetest.Equal(t, []int64{int64(m.Sequence)}, []int64{m.Step})
}

// presence checks what a viewer and the list make of a producer that is full or stopped.
func (s subject) presence(t *testing.T) {
	p, v, name := s.pair(t)
	expect := func(want subscribe.Presence) {
		t.Helper()
		v.until(want.String(), func(*subscribe.Frame) bool { got, _ := v.Producer(); return got == want })
		if want != subscribe.Running {
			livetest.Eventually(t, "the list to agree", func() bool {
				all := must(subscribe.List(100 * time.Millisecond))
				return anyFailsWith(all, name, want.String())
			})
		}
	}
	p.do("count", 1, 1, 4, 0)
	var others []wire.Socket
	for range wire.MaxViewers {
		others = append(others, dial(t, name))
	}
	expect(subscribe.Full)
	devicetest.Check(t, p.command.Process.Signal(syscall.SIGSTOP))
	expect(subscribe.Stopped)
	for _, other := range others {
		other.Close()
	}
	devicetest.Check(t, p.command.Process.Signal(syscall.SIGCONT))
	v.expect(1)
	devicetest.Check(t, p.command.Process.Signal(syscall.SIGSTOP))
	expect(subscribe.Stopped)
	devicetest.Check(t, p.command.Process.Signal(syscall.SIGCONT))
	expect(subscribe.Running)
}

func anyFailsWith(all []subscribe.Publication, name, why string) bool {
	for i := range all {
		if p := &all[i]; p.Name == name && p.Err != nil {
			return p.Err.Error() == why
		}
	}
	return false
}

func (s subject) pinned(t *testing.T) {
	if s.name != "c++-cuda" {
		t.Skip("TestPython has the pinned memory of Python's libraries")
	}
	p, v, _ := s.pair(t)
	p.do("pinned", 7)
	devicetest.Equal(t, []int{v.counted(v.next())}, []int{7})
}
