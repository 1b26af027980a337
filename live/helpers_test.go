package live_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/wire"
)

// viewer is a subscriber in the test's own process.
type viewer struct {
	*subscribe.Subscriber
	t      *testing.T
	stream *cudamem.Stream
	bytes  []byte // of the last frame that was read
}

func view(t *testing.T, name, device string) *viewer {
	stream := must(devicetest.Open(t, cudamem.Options{Name: device}).NewStream())
	v := &viewer{Subscriber: must(subscribe.New(name, (*core.Stream)(stream))), t: t, stream: stream}
	t.Cleanup(func() { devicetest.Check(t, v.Close()) })
	return v
}

// until takes frames until one, or nil for none, is what is wanted.
func (v *viewer) until(what string, wanted func(*subscribe.Frame) bool) *subscribe.Frame {
	v.t.Helper()
	for deadline := time.Now().Add(livetest.Patience); time.Now().Before(deadline); {
		f, err := v.Next()
		if devicetest.Check(v.t, err); wanted(f) {
			return f
		}
		if f == nil {
			v.Wait()
		}
	}
	v.t.Fatal("gave up waiting for", what)
	return nil
}

func (v *viewer) next() *subscribe.Frame {
	v.t.Helper()
	return v.until("a frame", func(f *subscribe.Frame) bool { return f != nil })
}

func (v *viewer) awaitProducer(there bool) {
	v.t.Helper()
	v.until("the producer to come or go", func(*subscribe.Frame) bool { return v.HasProducer() == there })
}

func (v *viewer) read(f *subscribe.Frame) {
	end := 0
	for i := range f.Arrays() {
		end = max(end, f.All[i].End())
	}
	v.bytes = slices.Grow(v.bytes[:0], end)[:end]
	devicetest.Check(v.t, cudamem.Copy(v.stream, cudamem.Host(v.bytes), cudamem.View[byte](f.Memory.Slice(0, end))))
}

// counted checks that a frame holds its step and nothing else, and gives that.
func (v *viewer) counted(f *subscribe.Frame) int {
	v.t.Helper()
	v.read(f)
	if f.Count != 2 || f.Time != float64(f.Step)/4 {
		v.t.Fatalf("step %d has %d arrays and the time %v", f.Step, f.Count, f.Time)
	}
	side := f.All[0].Shape[0]
	for i, want := range [][]byte{
		bytes.Repeat(binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(f.Step))), side*side*side),
		bytes.Repeat(binary.LittleEndian.AppendUint64(nil, math.Float64bits(float64(f.Step))), side*side),
	} {
		if a := &f.All[i]; !bytes.Equal(v.bytes[a.Offset:a.End()], want) {
			v.t.Fatalf("%s of step %d holds something else too", wire.Text(a.Name[:]), f.Step)
		}
	}
	return int(f.Step)
}

// expect waits for a step, and checks it and every frame before it.
func (v *viewer) expect(step int) *subscribe.Frame {
	v.t.Helper()
	return v.until("a step", func(f *subscribe.Frame) bool { return f != nil && v.counted(f) == step })
}

// values is an array of the last frame that was read, in reading order.
func (v *viewer) values(a *wire.Array) []float64 {
	offsets := []int{a.Offset}
	for axis, length := range a.Shape[:a.Rank] {
		var finer []int
		for _, offset := range offsets {
			for i := range length {
				finer = append(finer, offset+i*a.Strides[axis])
			}
		}
		offsets = finer
	}
	values := make([]float64, len(offsets))
	for i, offset := range offsets {
		switch at := v.bytes[offset:]; a.Type.String() {
		case "uint8":
			values[i] = float64(at[0])
		case "int16":
			values[i] = float64(int16(binary.LittleEndian.Uint16(at)))
		case "int32":
			values[i] = float64(int32(binary.LittleEndian.Uint32(at)))
		case "float32":
			values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(at)))
		case "float64":
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(at))
		default:
			v.t.Fatal("an array holds", a.Type)
		}
	}
	return values
}

// array is one of a frame's, constant or not, in reading order.
func (v *viewer) array(f *subscribe.Frame, a *wire.Array) []float64 {
	memory, _ := f.Source(a)
	v.bytes = make([]byte, a.End())
	devicetest.Check(v.t, cudamem.Copy(v.stream, cudamem.Host(v.bytes), cudamem.View[byte](memory.Slice(0, a.End()))))
	return v.values(a)
}

func socketOf(name string) string { return filepath.Join(os.Getenv("CUGL_LIVE_DIR"), name+".sock") }

func expectNoSocket(t *testing.T, name string) {
	t.Helper()
	if _, err := os.Lstat(socketOf(name)); err == nil {
		t.Error("the socket is left behind")
	}
}
