package subscribe

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/wire"
)

func must[T any](value T, err error) T { return devicetest.Must(value, err) }

func listen(t *testing.T, name string) wire.Socket {
	folder := must(wire.OpenFolder())
	defer folder.Close()
	listener := must(folder.Listen(wire.Address{Name: name}))
	t.Cleanup(listener.Close)
	return listener
}

// outgoing is a message, with bytes to write over its start and after its end.
type outgoing struct {
	wire.Message
	start, end string
	fds        []int
}

// offer sends a subscriber one frame of 2 MiB, spoilt by change, and gives what it makes of that.
func offer(t *testing.T, s *cudamem.Stream, change func(*outgoing)) error {
	livetest.PrivateFolder(t)
	listener, subscriber := listen(t, "mock"), must(New("mock", (*core.Stream)(s)))
	defer subscriber.Close()
	must(subscriber.Next())
	socket := must(listener.Accept())
	defer socket.Close()

	memory, fd, err := (*core.Device)(s.Device()).AllocateShared(2 << 20)
	devicetest.Check(t, err, cudamem.View[byte](memory).SetBytes(s, 1), s.Sync())
	defer func(fd int) { devicetest.Check(t, unix.Close(fd), memory.Close()) }(fd)
	var m wire.Message
	devicetest.Check(t, socket.Send(m.Encode(nil)))
	m.Sequence, m.Slot, m.Size, m.Stamp, m.Count = 1, 1, 2<<20, 0x01010101, 1
	copy(m.Card.PCI[:], s.Device().Properties().PCIBusID) // with no UUID, as from the first release
	m.All[0] = wire.Array{
		Name: [64]byte{'a'}, Type: wire.Type(driver.Float32), Rank: 2, Offset: 1 << 20,
		Shape: [4]int{512, 512}, Strides: [4]int{2048, 4}, Spacing: [3]float64{1, 1, 1},
	}
	out := outgoing{Message: m, fds: []int{fd}}
	change(&out)
	encoded := out.Encode(nil)
	copy(encoded, out.start)
	devicetest.Check(t, socket.Send(append(encoded, out.end...), out.fds...))
	f, err := subscriber.Next()
	if err == nil && f == nil {
		t.Error("there was neither a frame nor an error")
	}
	return err
}

func TestFramesAreChecked(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, _ *cudamem.Device, s *cudamem.Stream) {
		devicetest.Check(t, offer(t, s, func(*outgoing) {})) // it ends at the slot's last byte
		devicetest.Check(t, offer(t, s, func(m *outgoing) { m.end = "\xff\x00\x00\x00\x05\x00\x00\x00newer" }))
		for why, change := range map[string]func(m *outgoing){
			"version 3 of the protocol": func(m *outgoing) { m.start = "cugl\x03" },
			"not from a cugl":           func(m *outgoing) { m.start = "x" },
			"to 2097156 of a slot":      func(m *outgoing) { m.All[0].Offset += 4 },
			"from byte -2048":           func(m *outgoing) { m.All[0].Shape[0], m.All[0].Strides[0] = 514, -2048 },
			"reaches from byte 1048576": func(m *outgoing) { m.All[0].Shape[0], m.All[0].Strides[0] = 5, 1<<62 },
			"elements":                  func(m *outgoing) { m.All[0].Shape, m.All[0].Strides = [4]int{1 << 32, 1 << 32}, [4]int{} },
			"length -1":                 func(m *outgoing) { m.All[0].Shape[1] = -1 },
			"not aligned":               func(m *outgoing) { m.All[0].Offset -= 2 },
			"type 13":                   func(m *outgoing) { m.All[0].Type = 13 },
			"kind 14":                   func(m *outgoing) { m.All[0].Kind = 14 },
			"follow no layer":           func(m *outgoing) { m.All[0].Kind = wire.Faces },
			"cut short":                 func(m *outgoing) { m.end = "\x02\x00\x00\x00\x09\x00\x00\x00title" },
			"has no array":              func(m *outgoing) { m.end = "\x02\x00\x01\x00\x05\x00\x00\x00title" },
			"type 1 and 1 bytes":        func(m *outgoing) { m.end = "\x01\x00\x00\x00\x01\x00\x00\x00a" },
			"with 1 descriptors":        func(m *outgoing) { m.All[0].Own = wire.Slot{Number: 2, Size: 2 << 20} },
			"not a block of (1, 2, 3)": func(m *outgoing) {
				m.All[0].Kind, m.Piece = wire.Image, wire.Piece{Size: [3]int{3, 2, 1}, Whole: [3]int{9, 9, 1}}
			},
			"no piece 3 of 3": func(m *outgoing) { m.Piece = wire.Piece{Index: 3, Count: 3} },
			"5 axes":          func(m *outgoing) { m.All[0].Rank = 5 },
			"spacing is NaN":  func(m *outgoing) { m.All[0].Spacing[2] = math.NaN() },
			`named "a\x1b"`:   func(m *outgoing) { m.All[0].Name[1] = 0x1b },
			"of -1 bytes":     func(m *outgoing) { m.Size = -1 },
			"is empty":        func(m *outgoing) { m.Count = 0 },
		} {
			devicetest.Refused(t, offer(t, s, change), wire.ErrProtocol, "mock", why)
		}
		devicetest.Refused(t, offer(t, s, func(m *outgoing) { m.fds = nil }), wire.ErrProtocol, "without its memory")
		devicetest.Refused(t, offer(t, s, func(m *outgoing) { copy(m.Card.PCI[:], "ffff:ff:ff.f") }),
			cudamem.ErrNoCUDA, "ffff:ff:ff.f", "cannot use")
	})
}

func TestSizeIsCheckedAgainstTheAllocation(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, _ *cudamem.Device, s *cudamem.Stream) {
		file := must(os.Create(filepath.Join(t.TempDir(), "shrinkable")))
		defer file.Close()
		devicetest.Check(t, file.Truncate(2<<20))
		for _, change := range []func(*outgoing){
			func(m *outgoing) { m.Size *= 2 },
			func(m *outgoing) { m.fds[0] = int(file.Fd()) },
		} {
			if err := offer(t, s, change); err == nil || !strings.Contains(err.Error(), "cannot map") {
				t.Errorf("got the error %v", err)
			}
		}
	})
}

func TestListSweepsTheDeadAndReportsTheSilent(t *testing.T) {
	path := livetest.PrivateFolder(t)
	listen(t, "silent")
	folder := must(wire.OpenFolder())
	defer folder.Close()
	must(folder.Listen(wire.Address{Name: "dead"})).Close()
	devicetest.Check(t, os.WriteFile(filepath.Join(path, "notes.sock"), nil, 0o600))

	all := must(List(10 * time.Millisecond))
	if len(all) != 1 || all[0].Name != "silent" || all[0].PID != os.Getpid() {
		t.Fatalf("the list has %d names", len(all))
	}
	devicetest.Equal(t, []string{all[0].Err.Error()}, []string{Silent.String()})
	devicetest.Equal(t, must(filepath.Glob(path+"/*")), []string{path + "/notes.sock", path + "/silent.sock"})
}

func TestAnotherUsersProducerIsRefused(t *testing.T) {
	path := livetest.PrivateFolder(t)
	listener := listen(t, "foreign")
	livetest.AsNobody(t, func() error { return unix.Listen(int(listener), 1) }) // which sets the credentials
	subscriber := must(New("foreign", (*core.Stream)(must(devicetest.Open(t, cudamem.Options{Name: "cpu"}).NewStream()))))
	defer subscriber.Close()
	devicetest.Refused(t, devicetest.Err(subscriber.Next()), os.ErrPermission, "user 65534")

	devicetest.Check(t, os.Chown(path, 65534, -1))
	devicetest.Refused(t, devicetest.Err(List(0)), os.ErrPermission, path, "must be yours")
}
