package live_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/live"
)

func publisher(t *testing.T, opts live.Options) (*live.Publisher, string) {
	name := newName()
	p := must(live.New(name, opts))
	t.Cleanup(func() { devicetest.Check(t, p.Close()) })
	return p, name
}

func square(values ...float32) cudamem.View[float32] {
	return cudamem.Host(values).Reshape(cudamem.Size{W: 2, H: 2})
}

func TestRefusals(t *testing.T) {
	for _, name := range []string{"", "a/b", "..", "-o", "a b", "é", "a\n", strings.Repeat("n", 64)} {
		devicetest.Refused(t, devicetest.Err(live.New(name, live.Options{})), cudamem.ErrInvalid, "1 to 63")
	}
	p, name := publisher(t, live.Options{})
	devicetest.Refused(t, devicetest.Err(live.New(name, live.Options{})), live.ErrTaken, name)
	good := square(1, 2, 3, 4)
	devicetest.Check(t, p.Publish(nil, good))

	frame := func(arrays ...live.Array) error { return p.PublishFrame(nil, live.Frame{Arrays: arrays}) }
	a := live.Array{Name: "a", Data: good}
	buffer := must(cudamem.NewBuffer[[3]float32](devicetest.Open(t, cudamem.Options{Name: "cpu"}), 4))
	type mixed struct {
		A float32
		B int32
	}
	devicetest.Refused(t, frame(), cudamem.ErrInvalid, "not 0")
	devicetest.Refused(t, frame(slices.Repeat([]live.Array{a}, 65)...), cudamem.ErrInvalid, "not 65")
	devicetest.Refused(t, frame(a, a), cudamem.ErrInvalid, "array a", "another")
	devicetest.Refused(t, frame(live.Array{Name: "a"}), cudamem.ErrInvalid, "array a")
	devicetest.Refused(t, frame(live.Array{Name: "a", Data: good, Kind: 19}), cudamem.ErrInvalid, "Kind")
	devicetest.Refused(t, frame(live.Array{Name: "a", Data: good, Spacing: [3]float64{1: math.NaN()}}), cudamem.ErrInvalid, "spacing")
	devicetest.Refused(t, p.Publish(nil, cudamem.Host([]float32{1, 2})), cudamem.ErrSize, "Reshape")
	devicetest.Refused(t, p.Publish(nil, cudamem.Host([]mixed{{}})), cudamem.ErrElement, "Field")
	devicetest.Refused(t, p.Publish(nil, buffer), cudamem.ErrInvalid, "nil stream")
	devicetest.Refused(t, (*live.Publisher)(nil).Publish(nil, good), cudamem.ErrInvalid)
	devicetest.Refused(t, new(live.Publisher).Publish(nil, good), cudamem.ErrInvalid)

	// None of that cost the last good frame.
	v := view(t, name, "cpu")
	f := v.next()
	v.read(f)
	devicetest.Equal(t, v.values(&f.All[0]), []float64{1, 2, 3, 4})
	devicetest.Check(t, p.Close())
	devicetest.Refused(t, p.Publish(nil, good), cudamem.ErrClosed)
}

func TestVectorsKeepTheirComponents(t *testing.T) {
	p, name := publisher(t, live.Options{})
	vectors := cudamem.Host([][3]float32{{1, 2, 3}, {4, 5, 6}})
	devicetest.Check(t, p.PublishFrame(nil, live.Frame{Arrays: []live.Array{
		{Name: "points", Data: vectors},
		{Name: "colours", Data: vectors.Reshape(cudamem.Size{W: 2, H: 1})},
		{Name: "field", Data: vectors.Reshape(cudamem.Size{W: 1, H: 1, D: 2})},
		{Name: "none", Data: vectors.Slice(0, 0)},
	}}))
	v := view(t, name, "cpu")
	f := v.next()
	v.read(f)
	for i, want := range []struct {
		kind   string
		shape  []int
		values []float64
	}{
		{"points", []int{2, 3}, []float64{1, 2, 3, 4, 5, 6}},
		{"image", []int{1, 2, 3}, []float64{1, 2, 3, 4, 5, 6}},
		{"volume", []int{3, 2, 1, 1}, []float64{1, 4, 2, 5, 3, 6}},
		{"points", []int{0, 3}, nil},
	} {
		a := &f.All[i]
		devicetest.Equal(t, []string{a.Kind.String()}, []string{want.kind})
		devicetest.Equal(t, a.Shape[:a.Rank], want.shape)
		devicetest.Equal(t, v.values(a), want.values)
	}
}

func TestCloseEndsAWait(t *testing.T) {
	p, name := publisher(t, live.Options{Wait: true})
	done := make(chan error)
	go func() { done <- p.Publish(nil, square(1, 2, 3, 4)) }()
	livetest.Eventually(t, "the frame", func() bool { return listed(name).Newest.Sequence == 1 })
	devicetest.Check(t, p.Close(), <-done)
}

// A producer whose stream is far behind it must not be shown only once for each length of its queue.
func TestSeveralFramesOfALongQueue(t *testing.T) {
	d := devicetest.Open(t, cudamem.Options{Name: "cpu", Private: true})
	g := &goProducer{stream: must(d.NewStream()), cube: must(cudamem.NewBuffer[float32](d, 64)), square: must(cudamem.NewBuffer[float64](d, 16))}
	var name string
	g.publisher, name = publisher(t, live.Options{})
	v := view(t, name, "cpu")
	v.awaitProducer(true)

	before := holdings(os.Getpid())[1]
	other, blocked := must(d.NewStream()), must(d.NewEvent())
	devicetest.Slow(t, d)
	for range 200 {
		devicetest.Check(t, g.square.Slice(0, 1).Fill(other, 0))
	}
	devicetest.Check(t, other.Record(blocked), g.stream.Wait(blocked))
	queued := 0
	for ; queued < 4 && !must(blocked.Done()); queued++ {
		for range 4 {
			if must(v.Next()) != nil && !must(blocked.Done()) {
				t.Fatal("a frame came before its stream got to it")
			}
			time.Sleep(10 * time.Millisecond)
		}
		devicetest.Check(t, g.count(queued+1, 1, 4))
	}
	if must(blocked.Done()) {
		t.Skip("this machine was too slow to get ahead of the stream")
	}
	// Each frame that the viewer awaits has a slot, which both ends have mapped.
	if awaited := (holdings(os.Getpid())[1] - before) / 2; awaited < 3 {
		t.Errorf("of %d queued frames, the viewer awaits only %d", queued, awaited)
	}
	v.expect(queued)
}

func TestWarmFramesAllocateNothing(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		p, name := publisher(t, live.Options{})
		field := must(cudamem.NewPitched[float32](d, cudamem.Size{W: 9, H: 8, D: 7}))
		v := view(t, name, d.Properties().ID)
		frame := func() error {
			err := p.Publish(s, field)
			for f := (*subscribe.Frame)(nil); f == nil && err == nil; {
				if f, err = v.Next(); f == nil {
					time.Sleep(50 * time.Microsecond)
				}
			}
			return err
		}
		devicetest.Check(t, frame(), frame())
		devicetest.NoAllocations(t, frame)
	})
}

func run(t *testing.T, command ...string) {
	t.Helper()
	if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", command, err, out)
	}
}

// TestPython runs the tests of what only the Python package does.
func TestPython(t *testing.T) {
	for _, c := range []struct {
		module, file, class string
		onCard              bool
	}{
		{"numpy", "test_arrays.py", "Host", false}, {"numpy", "test_masks.py", "Masks", false}, {"numpy", "test_handlers.py", "Handlers", false},
		{"numpy", "test_layers.py", "Layers", false}, {"numpy", "test_dlpack.py", "DLPack", false}, {"torch", "test_dlpack.py", "DLPackOnACard", true},
		{"torch", "test_arrays.py", "Torch", true}, {"cupy", "test_arrays.py", "CuPy", true}, {"numba", "test_arrays.py", "Numba", true},
		{"jax", "test_lazy.py", "JaxOnTheCPU", false}, {"jax", "test_lazy.py", "JaxOnACard", true}, {"torch", "test_lazy.py", "Streams", true},
	} {
		t.Run(c.class, func(t *testing.T) {
			if c.onCard {
				devicetest.NeedCUDA(t)
			}
			livetest.Source("live/testdata") // the files import each other
			run(t, append(livetest.Python(t, c.module), "-W", "error::ResourceWarning", livetest.Source("live/testdata/"+c.file), c.class)...)
		})
	}
}

func TestPythonPackageInstalls(t *testing.T) {
	python, source, site := livetest.Python(t, "pip"), t.TempDir(), t.TempDir()
	devicetest.Check(t, os.CopyFS(source, os.DirFS("python")))
	run(t, append(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir", "--target", site, source)...)
	run(t, python[len(python)-1], "-I", "-S", "-c", "import sys; sys.path.insert(0, sys.argv[1]); from cugl_live import publish", site)
	must(os.Stat(filepath.Join(site, "cugl_live", "py.typed")))
}

// Two files, one C and one C++, must share a name's publisher.
func TestHeaderInSeveralFiles(t *testing.T) {
	folder, name := t.TempDir(), newName()
	first, second := filepath.Join(folder, "first.c"), filepath.Join(folder, "second.cpp")
	devicetest.Check(t, os.WriteFile(first, []byte(`#include "cugl_live.h"
		const char *first(const char *name) { float f[4] = {0}; return cugl_live_publish(name, f, CUGL_LIVE_FLOAT32, 1, 2, 2, NULL); }
	`), 0o600), os.WriteFile(second, []byte(`#include <vector>
		#include "cugl_live.h"
		extern "C" const char *first(const char *);
		int main(int, char **argv) {
			std::vector<double> d(8);
			return first(argv[1]) || cugl_live_publish(argv[1], d.data(), CUGL_LIVE_FLOAT64, 2, 2, 2, nullptr);
		}
	`), 0o600))
	run(t, livetest.Build(t, "cc", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", first, second, "-lstdc++", "-pthread", "-ldl"), name)
	expectNoSocket(t, name)
}
