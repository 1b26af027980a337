package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/kernels"
)

func TestMain(m *testing.M) { maintest.Main(m, main) }

// sheet is the rectangle with the sides a and b, around the origin. Its coefficients go by a length of 1.
func sheet(a, b mgl32.Vec3) body {
	p := a.Add(b).Mul(-0.5)
	return body{corners: []mgl32.Vec3{p, p.Add(a), p.Add(b), p.Add(a), p.Add(a).Add(b), p.Add(b)}, sides: mgl32.Vec3{1, 1, 1}}
}

// A wave of shear dies away as exp(-viscosity * wavenumber² * time).
func TestViscosity(t *testing.T) {
	dt.Each(t, func(t *testing.T, _ *cudamem.Device, stream *cudamem.Stream) {
		const viscosity, wavenumber, height = 0.05, 2 * math.Pi / 32, 0.01
		cells := cudamem.Size{W: 128, H: 2, D: 32}
		air := newTunnel(stream, cells, sheet(mgl32.Vec3{}, mgl32.Vec3{}), 0, wind*2/viscosity)
		velocity := make([]mgl32.Vec3, cells.Len())
		for i := range velocity {
			velocity[i] = mgl32.Vec3{1, float32(height * math.Cos(wavenumber*float64(i/(cells.W*cells.H)))), 0}
		}
		dt.Check(t, air.cuts.Fill(stream, 0), cudamem.Copy(stream, air.velocity, cudamem.Host(velocity)),
			air.begin.Launch(stream, kernels.OverSize(cells), air.air, air.velocity, air.world))
		for range 100 {
			dt.Check(t, air.advance())
		}
		dt.Check(t, cudamem.Copy(stream, cudamem.Host(velocity), air.velocity))
		got := -math.Log(float64(velocity[70].Y())/height) / (wavenumber * wavenumber * 100 * float64(air.steps))
		if math.Abs(got/viscosity-1) > 0.02 {
			t.Errorf("the wave decays with a viscosity of %.4f, want %g", got, viscosity)
		}
	})
}

// dragBetween is the mean coefficient over a span of steps, in a tunnel that is one cell across.
func dragBetween(t *testing.T, stream *cudamem.Stream, cells cudamem.Size, b body, viscosity float32, from, to int) (drag float64) {
	air := newTunnel(stream, cells, b, 0, wind/viscosity)
	for step := 0; step < to; step += air.steps {
		if dt.Check(t, air.advance()); step >= from {
			drag += air.drag * float64(air.steps) / float64(to-from)
		}
	}
	return drag
}

// In Stokes's first problem, each side of an endless plate along a sudden wind feels the stress
// density * wind * sqrt(viscosity / (pi * time)). The edges of two plates cancel in their difference.
func TestDragOfFriction(t *testing.T) {
	dt.Each(t, func(t *testing.T, _ *cudamem.Device, stream *cudamem.Stream) {
		const viscosity, from, to, short, long = 0.1, 100, 150, 200, 400
		drag := func(length float32) float64 {
			return dragBetween(t, stream, cudamem.Size{W: 1000, H: 1, D: 24}, sheet(mgl32.Vec3{length, 0, 0}, mgl32.Vec3{0, 6, 0}), viscosity, from, to)
		}
		stress := wind * math.Sqrt(viscosity/math.Pi) * 2 * (math.Sqrt(to) - math.Sqrt(from)) / (to - from)
		if got, want := drag(long)-drag(short), 2*(long-short)*stress/(wind*wind/2); !(math.Abs(got/want-1) < 0.01) {
			t.Errorf("the coefficient of drag is %.2f, want %.2f", got, want)
		}
	})
}

// A wall that stops the wind sends a shock upstream and a rarefaction downstream. The lattice's air is
// isothermal, with a pressure of density / 3, and these are the exact densities behind such waves.
func TestDragOfPressure(t *testing.T) {
	dt.Each(t, func(t *testing.T, _ *cudamem.Device, stream *cudamem.Stream) {
		const height = 4
		mach := wind * math.Sqrt(3)
		front, back := math.Pow(mach/2+math.Sqrt(1+mach*mach/4), 2), math.Exp(-mach)
		got := dragBetween(t, stream, cudamem.Size{W: 400, H: 1, D: height}, sheet(mgl32.Vec3{0, 6, 0}, mgl32.Vec3{0, 0, 3 * height}), 0.1, 100, 150)
		if want := height * (front - back) / 3 / (wind * wind / 2); !(math.Abs(got/want-1) < 0.01) {
			t.Errorf("the coefficient of drag is %.2f, want %.2f", got, want)
		}
	})
}

func TestWake(t *testing.T) {
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		picture := env.With("DISPLAY=").Picture(t, "-size", "640x360", "-cells", "20", "-lead", "0.8") // in a smaller one the plot hides the wake
		smoke := maintest.Share(picture, func(r, g, b int) bool { return b > r+60 })
		vortices := maintest.Share(picture, func(r, _, b int) bool { return r > b+40 })
		if smoke < 0.01 || vortices < 0.003 {
			t.Errorf("of the picture, %.3f is smoke and %.4f is vortices", smoke, vortices)
		}
	})
}

func TestBodies(t *testing.T) {
	path := filepath.Join(t.TempDir(), "body.obj")
	dt.Check(t, os.WriteFile(path, []byte("v 5 0 0\nv 5 200 0\nv 5 0 50\n"), 0o600))
	if _, err := readBody(path); err == nil || !strings.Contains(err.Error(), "no triangles") {
		t.Errorf("points alone give %v", err)
	}
	dt.Check(t, os.WriteFile(path, []byte("v 5 0 0\nv 5 200 0\nv 5 0 50\nf 1 2 3\n"), 0o600))
	if b := dt.Must(readBody(path)); len(b.corners) != 3 || !b.corners[1].ApproxEqual(mgl32.Vec3{0, 0.275, -0.06875}) {
		t.Errorf("a sheet across the wind has the corners %v", b.corners)
	}
}
