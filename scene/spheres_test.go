package scene

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/render"
	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

func TestSpheres(t *testing.T) {
	each(t, spheresOfEverySizeMatchRayTracing, aDenseCloudOfSpheresKeepsTheNearest, manySpheresAreLitAsFewAre,
		spheresDarkenTheirHollows, spritesTakeRadii, badRadiiAreRefused, warmSpheresAllocateNothing)
}

// balls have their values in w.
type balls struct {
	points []mgl32.Vec4
	radii  []float32
}

// crowd adds points that are not drawn, until the device draws the rest.
func (b balls) crowd() balls {
	return balls{append(slices.Repeat([]mgl32.Vec4{{nan}}, manySpheres), b.points...), append(slices.Repeat([]float32{1}, manySpheres), b.radii...)}
}

func (b balls) on(r *rig) Vertices {
	v := valuedByW(devicetest.Upload(r, r.stream, b.points))
	v.Radii = devicetest.Upload(r, r.stream, b.radii)
	return v
}

// trace gives the nearest ball's number, or -1, and the depth. sure is false on an outline.
func (b balls) trace(s shot, x, y int) (nearest int, depth float64, sure bool) {
	origin, direction := s.ray(x, y)
	toClip := widen(s.projection).Mul4(widen(s.view))
	nearest, depth, sure = -1, 1, true
	for i, point := range b.points {
		to, radius := widen3(point.Vec3()).Sub(origin), float64(b.radii[i])
		inside := 1 - to.Cross(direction).LenSqr()/(radius*radius)
		if !(inside > -0.01 && radius > 0) {
			continue
		}
		distance := to.Dot(direction) - radius*math.Sqrt(max(inside, 0))
		d := mgl64.TransformCoordinate(origin.Add(direction.Mul(distance)), toClip).Z()/2 + 0.5
		if distance > 0 && d < depth+1e-5 {
			sure = inside > 0.01 && d < depth-1e-5
			nearest, depth = i, min(d, depth)
		}
	}
	return nearest, depth, sure
}

// showsBallsFrom takes the number that the first has in its layer.
func (r *rig) showsBallsFrom(what string, s shot, b balls, first int) {
	r.Helper()
	picture, depths := r.draw(s), readDepths(s.w, s.h)
	checked := 0
	for i := range s.w * s.h {
		x, y := i%s.w, i/s.w
		nearest, depth, sure := b.trace(s, x, y)
		if !sure {
			continue
		}
		red := 0.0
		if nearest >= 0 {
			red, checked = float64(b.points[nearest][3]), checked+1
		}
		if math.Abs(picture.red(x, y)-red) > 1 || math.Abs(float64(depths[i])-depth) > 5e-4 {
			r.Errorf("%s: pixel %d, %d is %v at depth %v, want %v at %v", what, x, y, picture.red(x, y), depths[i], red, depth)
			return
		}
		if nearest < 0 || checked%(s.w*s.h/12) != 1 {
			continue
		}
		if hit, found, err := r.scene.Pick(r.stream, mgl32.Vec2{float32(x), float32(s.h - 1 - y)}); !found || hit.Index.X != first+nearest {
			r.Errorf("%s: picked %v (%v, %v) at %d, %d, want number %d", what, hit.Index, found, err, x, y, first+nearest)
		}
	}
	if checked < s.w*s.h/10 {
		r.Errorf("%s: only %d pixels have a sphere", what, checked)
	}
}

func (r *rig) enlargeTarget(w, h int) {
	ok(r.target.Close())
	r.target = must(render.NewFramebuffer(render.FramebufferOptions{Width: w, Height: h, Depth: render.Depth32F}))
	ok(r.target.Bind())
}

var someBalls = balls{
	[]mgl32.Vec4{{0, 0, 0, 100}, {3, 1, 2, 200}, {-4, 3, 1, 250}, {1, -3, 4, 50}, {-2, -2, 4, 70}, {0, 0, 5, 10}, {0, 1, 5, 20}, {1, 0, 5, 30}},
	[]float32{4.5, 2, 1, 0.5, 0.2, nan, -1, 0},
}

func spheresOfEverySizeMatchRayTracing(r *rig) {
	r.enlargeTarget(150, 130)
	style := flatPoints(Spheres)
	style.Radius = 0
	p := r.addPoints(style, nil)
	shots := map[string]shot{
		"perspective":  {view: mgl32.LookAt(2, 3, 14, 0, 0, 0, 0, 1, 0), projection: mgl32.Perspective(0.8, 150.0/130, 2, 30)},
		"parallel":     {view: mgl32.LookAt(2, 3, 14, 0, 0, 0, 0, 1, 0), projection: mgl32.Ortho(-6, 6, -5, 5, 2, 30)},
		"off its axis": {view: mgl32.LookAt(4, 0, 14, 4, 0, 0, 0, 1, 0), projection: mgl32.Frustum(-1.6, 0.2, -0.7, 0.6, 2, 30)},
	}
	for _, b := range []balls{someBalls, someBalls.crowd()} {
		for _, take := range []func(*cudamem.Stream, Vertices) error{p.Update, p.Bind} {
			ok(take(r.stream, b.on(r)))
			for name, s := range shots {
				s.w, s.h = 150, 130
				first := len(b.points) - len(someBalls.points)
				r.showsBallsFrom(fmt.Sprint(name, ", of ", len(b.points)), s, someBalls, first)
			}
		}
	}
	if low, high := r.scene.Bounds().Exact(); low.X() != -8.5 || high.X() != 7.5 {
		r.Errorf("the bounds are from %v to %v, want room for the greatest radius", low, high)
	}

	// The centre of the ground is behind the eye.
	ground := balls{[]mgl32.Vec4{{0, -51, 3, 90}, {0, 0, -6, 200}}, []float32{50, 1}}
	ok(p.Update(r.stream, ground.crowd().on(r)))
	r.showsBallsFrom("above the ground", shot{w: 150, h: 130, view: mgl32.Ident4(), projection: mgl32.Perspective(1.4, 150.0/130, 0.5, 90)}, ground, manySpheres)

	style.Radius = 0.5
	ok(p.SetStyle(style), p.Update(r.stream, Vertices{Positions: cudamem.Host([]mgl32.Vec3{{8, 8, 8}}), Radii: cudamem.Host([]uint8{7})}))
	r.near("the pixels of half a radius of 7", float64(r.draw(pointsShot).covered()), 37, 0)
}

// It is drawn in several rounds.
func aDenseCloudOfSpheresKeepsTheNearest(r *rig) {
	var b balls
	for i := range manySpheres {
		b.points = append(b.points, mgl32.Vec4{20*noise(i, 1, 0) - 2, 20*noise(i, 2, 0) - 2, 14 * noise(i, 3, 0), float32(i % 256)})
		b.radii = append(b.radii, 0.8+2*noise(i, 4, 0))
	}
	style := flatPoints(Spheres)
	style.Radius = 0
	ok(r.addPoints(style, nil).Bind(r.stream, b.on(r)))
	r.showsBallsFrom("a cloud", pointsShot, b, 0)
}

func manySpheresAreLitAsFewAre(r *rig) {
	s := from(render.Bounds{Min: mgl32.Vec3{-4, -4, -4}, Max: mgl32.Vec3{4, 4, 4}}, mgl32.Vec3{0.3, 0.2, 0.9}, false)
	p := r.addPoints(PointStyle{}, nil)
	ok(p.Update(r.stream, someBalls.on(r)))
	want := r.draw(s)
	ok(p.Update(r.stream, someBalls.crowd().on(r)))
	defer gl.ClearDepth(1)
	defer host{}.apply(s.projection)
	for _, h := range []host{{name: "plain"}, {name: "reversed", reversed: true}, {name: "reversed by the range", depthRange: [2]float64{0.9, 0.2}}} {
		projection, near, far := h.apply(s.projection)
		gl.ClearDepth(float64(flag(far > near)))
		gl.Clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT)
		ok(r.scene.Draw(r.stream, s.view, projection))
		if mean, _ := difference(readPixels(s.w, s.h), want); mean > 0.3 || want.covered() < 200 {
			r.Errorf("%s: the pictures differ by %v on average, and %d pixels are covered", h.name, mean, want.covered())
		}
	}
}

func spheresDarkenTheirHollows(r *rig) {
	s := along(2, cube(64))
	style := PointStyle{Radius: 12}
	p := r.addPoints(style, []mgl32.Vec4{{14, 14, 30, 1}, {34, 14, 30, 1}, {48, 50, 30, 1}})
	plain := r.draw(s)
	style.Occlusion = 1
	ok(p.SetStyle(style))
	shaded := r.draw(s)
	share := func(x, y int) float64 { return float64(shaded.at(x, y)[2]) / float64(plain.at(x, y)[2]) }
	if crease, flank := share(24, 14), share(20, 14); !(crease < 0.7 && crease < flank) {
		r.Errorf("the crease between two spheres keeps %.2f of its light, and a flank %.2f", crease, flank)
	}
	for x := 38; x < 59; x++ {
		r.near("the light on a sphere that stands alone", share(x, 50), 1, 0.03)
	}
}

func spritesTakeRadii(r *rig) {
	style := flatPoints(Sprites)
	style.Radius = 0
	ok(r.addPoints(style, nil).Update(r.stream, balls{[]mgl32.Vec4{{6, 8, 9, 120}, {8, 8, 2, 100}, {3, 3, 3, 99}}, []float32{5, 3, 0}}.on(r)))
	glow := func(x, y int, radius float64) float64 {
		return math.Pow(max(1-float64(x*x+y*y)/(radius*radius), 0), 2)
	}
	r.match("light", pointsShot, 2, r.draw(pointsShot).red, func(x, y int) float64 { return 120*glow(x-6, y-8, 5) + 100*glow(x-8, y-8, 3) })
}

func badRadiiAreRefused(r *rig) {
	p, v := r.addPoints(flatPoints(Spheres), pointRow(6)), someBalls.on(r)
	devicetest.Refused(r, must(r.scene.AddLines(LinesOptions{})).Update(r.stream, v), cudamem.ErrInvalid, "Radii")
	v.Radii = devicetest.Upload(r, r.stream, []float32{1, 2})
	devicetest.Refused(r, p.Update(r.stream, v), cudamem.ErrSize, "Radii has 2 elements for 8 positions")
	v.Radii = v.Positions
	devicetest.Refused(r, p.Bind(r.stream, v), cudamem.ErrElement, "Radii")
	devicetest.Refused(r, p.SetStyle(PointStyle{Occlusion: 2}), ErrStyle, "Occlusion")
	r.showsPoints("after every refusal", pointRow(6))
}

func warmSpheresAllocateNothing(r *rig) {
	few, many := someBalls.on(r), someBalls.crowd().on(r)
	a, b := r.addPoints(PointStyle{}, nil), r.addPoints(PointStyle{Occlusion: 1}, nil)
	ok(r.addPoints(PointStyle{}, nil).Bind(r.stream, many))
	r.draw(pointsShot)
	devicetest.NoAllocations(r, func() error {
		return errors.Join(a.Update(r.stream, few), b.Update(r.stream, few), r.scene.Draw(r.stream, pointsShot.view, pointsShot.projection))
	})
}
