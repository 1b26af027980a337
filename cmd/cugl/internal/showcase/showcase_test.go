package showcase

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/interoptest"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/scene"
)

// The voxels fill neither whole blocks nor whole runs.
var tiny = detail{side: 36, steps: 4, voxels: 43}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, c *interop.Context, fine detail) *Simulation {
	t.Helper()
	sc, err := scene.New(c)
	must(t, err)
	s, err := newSimulation(sc, c.Device(), fine)
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(s.Close(), s.Close(), sc.Close())) })
	return s
}

func stateOf(t testing.TB, stream *cudamem.Stream, r *reef) [][2]float32 {
	t.Helper()
	state := make([][2]float32, r.state.Len())
	must(t, cudamem.Copy(stream, cudamem.Host(state), r.state))
	return state
}

// voxelsOf reads the volume's own texture.
func voxelsOf(t testing.TB, stream *cudamem.Stream, v *scene.Volume) []float32 {
	t.Helper()
	voxels := make([]float32, v.Size().Len())
	must(t, v.Write(stream, func(array cudamem.Memory) error {
		return cudamem.Copy(stream, cudamem.Host(voxels).Reshape(v.Size()), array)
	}))
	return voxels
}

// amounts is how much u and v a colony holds.
func amounts(r *reef, c *colony, state [][2]float32) (u, v float64) {
	side := int(r.lattice.Side)
	for _, place := range r.lattice.cells(c.shell.Radius) {
		held := state[(int(place.Z)*side+int(place.Y))*side+int(place.X)]
		u += float64(place.Porosity) * float64(held[0])
		v += float64(place.Porosity) * float64(held[1])
	}
	return u, v
}

// Reaction turns u into v and diffusion moves both, so without feeding and
// killing their total stays.
func TestAClosedShellKeepsItsMass(t *testing.T) {
	interoptest.Each(t, func(t *testing.T, c *interop.Context, stream *cudamem.Stream) {
		r := &start(t, c, tiny).reef
		for _, each := range r.colonies() {
			each.shell.Feed, each.shell.Kill, each.shell.Scorch = 0, 0, 0
		}
		r.lattice.Dt = 0.5 // v nears 1, which the usual step is too long for
		must(t, r.seed(stream))
		before := stateOf(t, stream, r)
		must(t, r.react(stream, 40))
		after := stateOf(t, stream, r)
		for _, each := range r.colonies() {
			u0, v0 := amounts(r, each, before)
			u1, v1 := amounts(r, each, after)
			if !(math.Abs((u1+v1)/(u0+v0)-1) < 1e-5 && v1 > 1.5*v0) {
				t.Errorf("at radius %v, u and v went from %v and %v to %v and %v", each.shell.Radius, u0, v0, u1, v1)
			}
		}
	})
}

// A coordinate is a spherical harmonic of degree 1, which diffusion along a
// sphere damps at the rate 2D/R². With no v, feeding adds its own rate.
func TestDiffusionHasTheRateOfASphere(t *testing.T) {
	interoptest.Each(t, func(t *testing.T, c *interop.Context, stream *cudamem.Stream) {
		const steps = 100
		r := &start(t, c, tiny).reef
		r.outer.shell.Feed, r.inner.shell.Feed = 0, 0.001
		side := int(r.lattice.Side)
		x := func(index int) float64 { return float64(index%side) - float64(side-1)/2 }
		before := make([][2]float32, r.state.Len())
		for i := range before {
			before[i][0] = float32(1 + x(i)/float64(side))
		}
		must(t, cudamem.Copy(stream, r.state, cudamem.Host(before)))
		must(t, r.react(stream, steps))
		after := stateOf(t, stream, r)
		for _, state := range [][][2]float32{before, after} {
			for i := range state {
				state[i][0] = (state[i][0] - 1) * float32(x(i))
			}
		}
		for _, each := range r.colonies() {
			first, _ := amounts(r, each, before)
			last, _ := amounts(r, each, after)
			rate := math.Log(first/last)/(steps*float64(r.lattice.Dt)) - float64(each.shell.Feed)
			radius := each.shell.Radius / r.lattice.Spacing
			// A face is only as open as the tighter of its cells, which slows diffusion by about an eighth.
			if share := rate / float64(2*r.lattice.Diffusion/(radius*radius)); !(share > 0.8 && share < 0.95) {
				t.Errorf("at a radius of %v cells the rate is %.3f of a sphere's", radius, share)
			}
		}
	})
}

func TestCoralOutlivesATurnUnderTheSun(t *testing.T) {
	interoptest.Each(t, func(t *testing.T, c *interop.Context, stream *cudamem.Stream) {
		s := start(t, c, tiny)
		for _, each := range s.reef.colonies() {
			each.spin.radiansAFrame = 2 * math.Pi / warmFrames
		}
		must(t, s.Warm(stream))
		warm, warmState := voxelsOf(t, stream, s.Volume()), stateOf(t, stream, &s.reef)
		var outer, inner, empty int
		for i, value := range warm {
			switch {
			case !(math.Abs(float64(value)) < 1.5):
				t.Fatalf("voxel %d is %v", i, value)
			case value < -0.5:
				outer++
			case value > 0.5:
				inner++
			case value == 0:
				empty++
			}
		}
		if n := len(warm); outer < n/50 || inner < n/200 || empty < n/2 {
			t.Errorf("of %d voxels, %d are outer coral, %d inner and %d empty", n, outer, inner, empty)
		}
		must(t, s.Step(stream))
		if slices.Equal(warm, voxelsOf(t, stream, s.Volume())) || slices.Equal(warmState, stateOf(t, stream, &s.reef)) {
			t.Error("a step left the volume or the state as it was")
		}
	})
}

func TestStepAllocatesNothing(t *testing.T) {
	interoptest.Each(t, func(t *testing.T, c *interop.Context, stream *cudamem.Stream) {
		s := start(t, c, tiny)
		devicetest.NoAllocations(t, func() error { return errors.Join(s.Step(stream), stream.Sync()) })
	})
}

func BenchmarkStep(b *testing.B) {
	c, stream := interoptest.Card(b)
	s := start(b, c, cardDetail)
	must(b, errors.Join(s.Warm(stream), stream.Sync()))
	for b.Loop() {
		must(b, errors.Join(s.Step(stream), stream.Sync()))
	}
}

func TestNewReportsWhatIsMissing(t *testing.T) {
	interoptest.Each(t, func(t *testing.T, c *interop.Context, _ *cudamem.Stream) {
		sc, err := scene.New(c)
		must(t, err)
		if _, err := New(sc, nil); !errors.Is(err, cudamem.ErrInvalid) {
			t.Errorf("with no device: %v", err)
		}
		must(t, sc.Close())
		if _, err := New(sc, c.Device()); !errors.Is(err, cudamem.ErrClosed) {
			t.Errorf("with a closed scene: %v", err)
		}
	})
}
