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

// sphere has a corner every 15 degrees.
func sphere(diameter float32) body {
	b := body{sides: mgl32.Vec3{diameter, diameter, diameter}}
	for i := range 12 * 24 {
		for _, step := range [6][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}} {
			b.corners = append(b.corners, mgl32.SphericalToCartesian(diameter/2, float32(i/24+step[0])*math.Pi/12, float32(i%24+step[1])*math.Pi/12))
		}
	}
	return b
}

// A wave of shear dies away as exp(-viscosity * wavenumber² * time).
func TestViscosity(t *testing.T) {
	dt.Each(t, func(t *testing.T, _ *cudamem.Device, stream *cudamem.Stream) {
		const viscosity, wavenumber, height = 0.05, 2 * math.Pi / 32, 0.01
		cells := cudamem.Size{W: 128, H: 2, D: 32}
		air := newTunnel(stream, cells, sphere(1), 0, wind*2/viscosity)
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

// Schiller and Naumann's fit is to spheres in open air. This one has only six cells across, and
// neighbours five diameters away, which add about a quarter to its drag.
func TestDragOfASphere(t *testing.T) {
	dt.Each(t, func(t *testing.T, _ *cudamem.Device, stream *cudamem.Stream) {
		const reynolds = 30
		air := newTunnel(stream, cudamem.Size{W: 56, H: 30, D: 30}, sphere(0.2), 0, reynolds)
		var drag, lift float64
		for frame := range 160 {
			if dt.Check(t, air.advance()); frame >= 100 {
				drag, lift = drag+air.drag/60/(math.Pi/4), lift+air.lift/60/(math.Pi/4)
			}
		}
		want := 24.0 / reynolds * (1 + 0.15*math.Pow(reynolds, 0.687))
		if !(drag > want && drag < 1.35*want && math.Abs(lift) < 0.05*drag) {
			t.Errorf("the coefficients of drag and lift are %.3f and %.3f, want up to 35%% over %.3f, and 0", drag, lift, want)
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
