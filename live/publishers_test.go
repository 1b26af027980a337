package live_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/wire"
)

// subject is a publisher under test.
type subject struct {
	kind
	command []string
}

// pair starts a producer under a new name, and a viewer on its device.
func (s subject) pair(t *testing.T) (*process, *viewer, string) {
	name := newName()
	return start(t, s.command, name), view(t, name, s.device), name
}

// TestPublishers holds every publisher to the same behaviour. Its parts count
// what this process has open, so they do not run at once.
func TestPublishers(t *testing.T) {
	for _, k := range kinds {
		devicetest.Subtest(t, k.name, func(t *testing.T) {
			if k.device == "cuda" {
				devicetest.NeedCUDA(t)
			}
			s := subject{k, k.command(t)}
			parts := []struct {
				name string
				test func(*testing.T)
			}{
				{"NeverMixed", s.neverMixed}, {"Layouts", s.layouts}, {"Resize", s.resize}, {"EveryFrame", s.everyFrame},
				{"Viewers", s.viewers}, {"Names", s.names}, {"Fork", s.fork}, {"Stalled", s.stalled}, {"Misuse", s.misuse},
				{"Signals", s.signals}, {"Glance", s.glance}, {"Skipped", s.skipped}, {"Presence", s.presence}, {"Pinned", s.pinned},
				{"OtherUser", s.otherUser}, {"KilledProducers", s.killedProducers}, {"KilledViewers", s.killedViewers}, {"Card", s.card},
				{"Layers", s.layers}, {"Constants", s.constants}, {"Steering", s.steering}, {"Blocks", s.blocks}, {"PieceFaults", s.pieceFaults},
				{"SeveralBlocks", s.severalBlocks}, {"MovingBlock", s.movingBlock},
			}
			if k.name == "torch-expandable" { // only its memory differs
				parts = parts[:3]
			}
			for _, part := range parts {
				devicetest.Subtest(t, part.name, part.test)
			}
		})
	}
}

func (s subject) neverMixed(t *testing.T) {
	p, v, _ := s.pair(t)
	p.tell("count", 1, 0, 24, 0)
	last := 0
	for range 10_000 {
		step := v.counted(v.next())
		if step <= last {
			t.Fatalf("step %d came after %d", step, last)
		}
		last = step
	}
	t.Log("10,000 frames seen of", last)
}

func (s subject) everyFrame(t *testing.T) {
	p, v, name := s.pair(t)
	p.tell("count", 1, 200, 16, 1)
	// Being listed is not being watched.
	livetest.Eventually(t, "the first frame", func() bool { return listed(name).Newest.Step == 1 })
	for want := 1; want <= 200; want++ {
		if got := v.counted(v.next()); got != want {
			t.Fatalf("got step %d, want %d", got, want)
		}
	}
	devicetest.Check(t, v.Release())
	p.expectOK()

	// Once its viewers have gone, it waits for no other.
	p.tell("count", 201, 200, 16, 1)
	v.expect(201)
	devicetest.Check(t, v.Close())
	p.expectOK()
	p.finish()
	expectNoSocket(t, name)
}

func listed(name string) subscribe.Publication {
	for _, p := range must(subscribe.List(livetest.Patience)) {
		if p.Name == name {
			return p
		}
	}
	return subscribe.Publication{}
}

func (s subject) layouts(t *testing.T) {
	p, _, name := s.pair(t)
	p.do("samples")
	// The producer no longer publishes, and its device need not be the viewer's.
	devicetest.Each(t, func(t *testing.T, d *cudamem.Device, _ *cudamem.Stream) {
		v := view(t, name, d.Properties().ID)
		f := v.next()
		v.read(f)
		for i, want := range []struct {
			description string
			value       func(i int) int
		}{
			{"whole int16 [6 7 8] [1 1 1]", func(i int) int { return i }},
			{"inner float32 [4 5 6] [0.5 2 3]", func(i int) int { return (i/30+1)*56 + (i/6%5+1)*8 + i%6 + 1 }},
			{"column float64 [6 7] [1 1 1]", func(i int) int { return i*8 + 3 }},
			{"turned float32 [8 7] [1 1 1]", func(i int) int { return 2*56 + i%7*8 + i/7 }},
		} {
			a := &f.Arrays()[i]
			if got := fmt.Sprintf("%s %v %v %v", wire.Text(a.Name[:]), a.Type, a.Shape[:a.Rank], a.Spacing); got != want.description {
				t.Fatalf("got %s, want %s", got, want.description)
			}
			for j, got := range v.values(a) {
				if got != float64(want.value(j)) {
					t.Fatalf("%s: element %d is %v, want %d", want.description, j, got, want.value(j))
				}
			}
		}
		if f.All[2].Kind != wire.Image {
			t.Errorf("the column's kind is %q", f.All[2].Kind)
		}
	})
}

func (s subject) resize(t *testing.T) {
	p, v, _ := s.pair(t)
	p.do("count", 1, 1, 16, 0)
	held, own := v.expect(1), holdings(os.Getpid())
	for i, side := range []int{100, 160, 8, 120, 16} {
		p.do("count", 2+i, 1, side, 0)
	}
	if got := v.counted(held); got != 1 {
		t.Fatalf("the held frame became step %d", got)
	}
	v.expect(6)
	for step := 7; step < 30; step++ {
		side := []int{160, 16, 17}[step%3]
		if p.do("count", step, 1, side, 0); v.expect(step).All[0].Shape[0] != side {
			t.Fatal("the shape did not change to", side)
		}
	}
	if now := holdings(os.Getpid()); now[0] > own[0] || now[1] > own[1]+1 {
		t.Errorf("the viewer had %v descriptors and slots, and now has %v", own, now)
	}
}

// viewers checks that no viewer can hold up the producer or another viewer.
func (s subject) viewers(t *testing.T) {
	p, v, name := s.pair(t)
	p.do("count", 1, 1, 16, 0)
	holder, stopped := start(t, self("viewer", s.device), name), start(t, self("viewer", s.device), name)
	holder.do("hold")
	stopped.do("watch")
	devicetest.Check(t, stopped.command.Process.Signal(syscall.SIGSTOP))

	folder := must(wire.OpenFolder())
	defer folder.Close()
	deaf, _, err := folder.Dial(wire.Address{Name: name}) // it asks, and never reads or lets go
	garbled, _, other := folder.Dial(wire.Address{Name: name})
	devicetest.Check(t, err, other)
	defer deaf.Close()
	defer garbled.Close()
	devicetest.Check(t, deaf.Request(wire.Release(12345)), devicetest.Err(syscall.Write(int(garbled), []byte("GET / HTTP/1.0\n"))))
	for step := 2; step < 12; step++ {
		devicetest.Check(t, deaf.Request(wire.Next()))
		p.do("count", step, 1, 16, 0)
	}
	p.do("count", 12, 500, 16, 0)
	v.expect(511)

	// A viewer that was busy when the producer left still gets the last frame.
	p.do("count", 512, 10, 16, 0)
	p.do("close")
	v.expect(521)
	v.awaitProducer(false)
	expectNoSocket(t, name)
	p.do("count", 600, 1, 16, 0)
	v.expect(600)
}

func (s subject) names(t *testing.T) {
	first, _, name := s.pair(t)
	second := start(t, s.command, name)
	first.do("count", 1, 1, 4, 0)
	second.refuses("already published", "count", 2, 1, 4, 0)
	if got := listed(name); got.PID != first.command.Process.Pid || got.Newest.Step != 1 {
		t.Errorf("the list has process %d at step %d", got.PID, got.Newest.Step)
	}
	first.kill()
	second.do("count", 3, 1, 4, 0)
	second.do("close")

	devicetest.Check(t, os.WriteFile(socketOf(name), []byte("precious"), 0o600))
	second.refuses("not a socket", "count", 4, 1, 4, 0)
	devicetest.Equal(t, must(os.ReadFile(socketOf(name))), []byte("precious"))
	devicetest.Check(t, os.Remove(socketOf(name)))

	// The path is longer than a socket's may be.
	folder := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	t.Setenv("CUGL_LIVE_DIR", folder)
	devicetest.Check(t, os.Mkdir(folder, 0o700), os.Chmod(folder, 0o750))
	third, v, _ := s.pair(t)
	third.refuses("mode 700", "count", 5, 1, 4, 0)
	devicetest.Check(t, os.Remove(folder))
	third.do("count", 6, 1, 4, 0)
	if v.expect(6); must(os.Stat(folder)).Mode().Perm() != 0o700 {
		t.Error("the new folder is not private")
	}
}

func (s subject) otherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can be two users")
	}
	folder := must(os.MkdirTemp("", "cugl-live-test-"))
	defer func() { _ = os.RemoveAll(folder) }()
	t.Setenv("CUGL_LIVE_DIR", folder)
	p, v, name := s.pair(t)
	p.do("count", 1, 1, 4, 0)
	v.expect(1)
	devicetest.Check(t, os.Chmod(folder, 0o777), os.Chmod(socketOf(name), 0o777))

	var connection net.Conn
	livetest.AsNobody(t, func() (err error) {
		connection, err = net.Dial("unixpacket", socketOf(name))
		return err
	})
	defer connection.Close()
	if n, err := connection.Read(make([]byte, 4096)); n != 0 || !errors.Is(err, io.EOF) {
		t.Errorf("another user got %d bytes and the error %v", n, err)
	}
}

func (s subject) fork(t *testing.T) {
	p, v, name := s.pair(t)
	p.do("count", 1, 1, 4, 0)
	v.expect(1)
	p.do("fork")
	p.kill()
	v.awaitProducer(false)
	start(t, s.command, name).do("count", 2, 1, 4, 0)
	v.expect(2)
}

func (s subject) stalled(t *testing.T) {
	if !slices.Contains([]string{"c++-cuda", "torch", "torch-expandable", "cupy"}, s.name) {
		t.Skip("it has no slow kernel")
	}
	p, v, _ := s.pair(t)
	p.do("count", 1, 1, 32, 0)
	v.expect(1)
	p.do("stalled", 2, 32)
	v.expect(2)
}

func (s subject) misuse(t *testing.T) {
	whys := []string{
		`name "../up"`, "is NULL", "negative", "too large", "type 0", "not 65", "two arrays are named a", "not whole elements", "spacing",
		"its allocation ends",
	}
	if whys = map[string][]string{"c": whys[:9], "c++-cuda": whys}[s.name]; whys == nil {
		t.Skip("TestRefusals and TestPython have its mistakes")
	}
	p, v, _ := s.pair(t)
	p.do("count", 1, 1, 4, 0)
	for i, why := range whys {
		p.refuses(why, "misuse", i)
	}
	v.expect(1)
}

// eachVictim uses and kills one process after another. Successors start ahead, since that is slow on a card.
func (s subject) eachVictim(t *testing.T, command []string, name string, use func(round int, victim *process)) {
	ahead := map[string]int{"cpu": 1, "cuda": 12}[s.device]
	var waiting []*process
	for round := range s.kills {
		for len(waiting) <= min(ahead, s.kills-1-round) {
			waiting = append(waiting, start(t, command, name))
		}
		use(round, waiting[0])
		time.Sleep(time.Duration(round%7) * 300 * time.Microsecond) // so that it dies at different places
		waiting[0].kill()
		devicetest.Check(t, waiting[0].input.Close())
		waiting = waiting[1:]
	}
}

// expectFreed checks that a card gets back its memory, of which each victim had over 16 MiB.
func expectFreed(t *testing.T, v *viewer) (check func()) {
	if !v.stream.Device().Properties().CUDA {
		return func() {} // the host's free memory depends on every other process
	}
	before := must(v.stream.Device().FreeMemory())
	return func() {
		livetest.Eventually(t, "the memory to be freed", func() bool { return must(v.stream.Device().FreeMemory()) > before-32<<20 })
	}
}

func (s subject) killSide() int { return map[string]int{"cpu": 48, "cuda": 160}[s.device] }

func (s subject) killedProducers(t *testing.T) {
	warm, v, name := s.pair(t)
	warm.do("count", 1, 1, s.killSide(), 0)
	v.expect(1)
	warm.finish()
	v.awaitProducer(false)
	before, freed := holdings(os.Getpid()), expectFreed(t, v)

	s.eachVictim(t, s.command, name, func(round int, producer *process) {
		first := (round + 1) * 100_000
		producer.tell("count", first, 0, s.killSide(), 0)
		v.until("the new producer", func(f *subscribe.Frame) bool { return f != nil && v.counted(f) >= first })
	})
	v.until("the socket to go", func(*subscribe.Frame) bool { _, err := os.Lstat(socketOf(name)); return err != nil })
	if after := holdings(os.Getpid()); after[0] > before[0] || after[1] > 0 {
		t.Errorf("the viewer had %v descriptors and slots, and now has %v", before, after)
	}
	freed()
}

func (s subject) killedViewers(t *testing.T) {
	p, v, name := s.pair(t)
	p.do("count", 1, 1, s.killSide(), 0)
	before, freed := holdings(p.command.Process.Pid), expectFreed(t, v)

	p.tell("count", 2, 0, s.killSide(), 0)
	s.eachVictim(t, self("viewer", s.device), name, func(round int, viewer *process) {
		viewer.do([]string{"hold", "watch"}[round%2])
	})
	livetest.Eventually(t, "the producer to hold no more than at first", func() bool { return holdings(p.command.Process.Pid) == before })
	freed()
	v.counted(v.next())
}
