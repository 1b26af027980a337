package render_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/go-cugl/cugl/render"
)

func project(c *render.Camera, aspect float32, p mgl32.Vec3) mgl32.Vec3 {
	clip := c.Projection(aspect).Mul4x1(c.View().Mul4x1(p.Vec4(1)))
	return clip.Vec3().Mul(1 / clip.W())
}

func wantNear(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i := range want {
		if !(mgl32.Abs(got[i]-want[i]) < 1e-4) {
			t.Errorf("%s is %v, want %v", what, got, want)
			return
		}
	}
}

func wantEye(t *testing.T, c *render.Camera, want ...float32) {
	t.Helper()
	eye := c.Eye()
	wantNear(t, "eye", eye[:], want)
}

func TestViewAgreesWithLookAt(t *testing.T) {
	c := render.Camera{Target: mgl32.Vec3{1, 2, 3}, Distance: 7, FOV: 0.8}
	c.LookFrom(mgl32.Vec3{2, -3, 6}, mgl32.Vec3{0, 0, 1})
	got, want := c.View(), mgl32.LookAtV(mgl32.Vec3{3, -1, 9}, c.Target, mgl32.Vec3{0, 0, 1})
	wantNear(t, "view", got[:], want[:])
	got, want = c.Projection(1.5), mgl32.Perspective(0.8, 1.5, 1, 2)
	wantNear(t, "projection's x and y", got[:8], want[:8])

	c.LookFrom(mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 1, 0})
	wantEye(t, &c, 1, 9, 3)
}

func TestFitFramesAnyBox(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(low, high float32) float32 { return rapid.Float32Range(low, high).Draw(t, "") }
		scale := float32(math.Pow(10, float64(number(-12, 22))))
		low := mgl32.Vec3{number(-5, 5), number(-5, 5), number(-5, 5)}.Mul(scale)
		box := render.Bounds{Min: low, Max: low.Add(mgl32.Vec3{number(0.5, 3), number(0, 3), number(0, 3)}.Mul(scale))}
		c := render.Camera{FOV: number(0.1, 2.5), Ortho: rapid.Bool().Draw(t, "ortho")}
		c.Fit(box)
		c.Orbit(number(-4, 4), number(-4, 4))
		aspect := number(0.1, 10)
		for corner := range 8 {
			p := box.Min
			for axis := range 3 {
				if corner>>axis&1 == 1 {
					p[axis] = box.Max[axis]
				}
			}
			for _, v := range project(&c, aspect, p) {
				if !(mgl32.Abs(v) <= 1.001) {
					t.Fatalf("corner %v is outside the picture: %v", p, project(&c, aspect, p))
				}
			}
		}
	})
}

func TestFitIsTight(t *testing.T) {
	c := render.Camera{FOV: math.Pi / 3}
	c.Fit(render.Bounds{Max: mgl32.Vec3{4, 6, 12}}) // a sphere of radius 7 subtends 60 degrees from 14 away
	wantEye(t, &c, 2, 3, 20)
}

func TestEyeInsideTheBox(t *testing.T) {
	var c render.Camera
	c.Fit(render.Bounds{Min: mgl32.Vec3{-1, -1, -1}, Max: mgl32.Vec3{1, 1, 1}})
	for range 12 {
		c.Zoom(5)
		for _, p := range []mgl32.Vec3{{}, {0, 0, -1}} {
			if z := project(&c, 1, p).Z(); !(z > -1 && z <= 1) {
				t.Fatalf("at distance %v, %v has depth %v", c.Distance, p, z)
			}
		}
	}
}

func TestOrbit(t *testing.T) {
	turntable := render.Camera{Up: mgl32.Vec3{0, 1, 0}}
	turntable.Orbit(math.Pi/2, 0)
	wantEye(t, &turntable, 1, 0, 0)
	turntable.Orbit(0, 3)
	wantEye(t, &turntable, 0, 1, 0)
	turntable.Orbit(math.Pi/2, -math.Pi/2)
	wantEye(t, &turntable, 0, 0, -1)

	var free render.Camera
	free.Orbit(0, math.Pi)
	wantEye(t, &free, 0, 0, -1)
}

func TestPanAndZoomMoveThePicture(t *testing.T) {
	for _, ortho := range []bool{false, true} {
		c := render.Camera{Distance: 5, Ortho: ortho}
		c.Orbit(1, 0.5)
		c.Pan(0.25, -0.1)
		p := project(&c, 2, mgl32.Vec3{})
		wantNear(t, "after Pan", p[:2], []float32{0.25, -0.2})
		c.Zoom(2)
		p = project(&c, 2, mgl32.Vec3{})
		wantNear(t, "after Zoom", p[:2], []float32{0.5, -0.4})

		before, nan := c, float32(math.NaN())
		c.Orbit(nan, 0)
		c.Pan(nan, 0)
		c.Zoom(nan)
		c.Fit(render.Bounds{Max: mgl32.Vec3{nan}})
		c.LookFrom(mgl32.Vec3{}, mgl32.Vec3{})
		if c != before {
			t.Errorf("nonsense changed the camera to %+v", c)
		}
	}
}
