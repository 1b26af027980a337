package scene

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

func TestTubes(t *testing.T) {
	each(t, tubesHaveTrueDepth, tubesAreLitLikeSpheres, tubesArePickedAsDrawn)
}

func distanceToStrip(p mgl64.Vec3, strip []mgl64.Vec3) float64 {
	least := math.Inf(1)
	for i, end := range strip[1:] {
		run, from := end.Sub(strip[i]), p.Sub(strip[i])
		least = min(least, from.Sub(run.Mul(mgl64.Clamp(from.Dot(run)/max(run.LenSqr(), 1e-30), 0, 1))).Len())
	}
	return least
}

// The answer comes from walking along each line of sight until the strip is a radius away.
func tubesHaveTrueDepth(r *rig) {
	const radius = 0.8
	strip := []mgl32.Vec3{{0, 0, 0}, {4, 1, 0}, {1, 3, 1}, {1, 3, 1}, {1.4, 5.4, 3.8}, {5, 5, 0}}
	model := mgl32.Scale3D(2, 0.5, 1) // which must leave the tube round
	l := must(r.scene.AddLines(LinesOptions{Model: model, Style: LineStyle{Shape: Tubes, Radius: radius}}))
	ok(l.UpdateStrips(r.stream, Vertices{Positions: cudamem.Host(strip)}, 0))
	var placed []mgl64.Vec3
	for _, p := range strip {
		placed = append(placed, widen3(mgl32.TransformCoordinate(p, model)))
	}
	for _, ortho := range []bool{false, true} {
		s := r.largeShot(ortho)
		r.draw(s)
		depths, toClip := readDepths(s.w, s.h), widen(s.projection).Mul4(widen(s.view))
		r.match(fmt.Sprint("depth, ortho ", ortho), s, 1e-4, func(x, y int) float64 { return float64(depths[y*s.w+x]) }, func(x, y int) float64 {
			p, direction := s.ray(x, y)
			for range 40 { // a line that grazes the tube takes longer, and is not compared
				switch gap := distanceToStrip(p, placed) - radius; {
				case gap < 1e-5:
					return mgl64.TransformCoordinate(p, toClip).Z()/2 + 0.5
				case gap > 100:
					return 1
				default:
					p = p.Add(direction.Mul(gap))
				}
			}
			return math.NaN()
		})
	}
}

// A tube is what a sphere sweeps.
func tubesAreLitLikeSpheres(r *rig) {
	ends := []mgl32.Vec3{{0, 0, 0}, {4, 1, 2}}
	swept := tabulate(cudamem.Size{W: 801, H: 1, D: 1}, func(i, _, _ int) mgl32.Vec3 { return ends[1].Mul(float32(i) / 800) })
	g := must(r.scene.AddGlyphs(GlyphsOptions{Style: GlyphStyle{Size: 1}}))
	ok(g.Update(r.stream, Vertices{Positions: cudamem.Host(swept)}, Poses{}))
	s := r.largeShot(false)
	want := r.draw(s)
	l := must(r.scene.AddLines(LinesOptions{Style: LineStyle{Shape: Tubes, Radius: 0.5}}))
	ok(g.Close(), l.Update(r.stream, Vertices{Positions: cudamem.Host(ends)}))
	r.mostlyAlike("a tube", r.draw(s), want)
}

func tubesArePickedAsDrawn(r *rig) {
	positions, v := numberedVertices(24, 10)
	positions[5][1] = nan
	l := must(r.scene.AddLines(LinesOptions{Model: pickModel}))
	ok(l.UpdateStrips(r.stream, v, 4))
	for _, radius := range []float32{1.5, 1e-3} {
		ok(l.SetStyle(LineStyle{Coloring: numbered, Shape: Tubes, Radius: radius, Unlit: true}))
		r.picksAsDrawn(fmt.Sprint("tubes of radius ", radius), l, 1.5, 0.2)
	}

	size := cudamem.Size{W: 48, H: 40}
	plane := cudamem.Host(tabulate(size, func(int, int, int) mgl32.Vec2 { return mgl32.Vec2{-2, 0} })).Reshape(size)
	ok(l.SetModel(mgl32.Ident4()), l.SetStyle(LineStyle{Shape: Tubes, Radius: 1}),
		l.UpdateArrows(r.stream, plane, Arrows{Seeds: flowSeeds(mgl32.Vec3{24.5, 19.5, 0}), Scale: 20}))
	oblique := from(r.scene.Bounds(), mgl32.Vec3{0.3, 0.1, 0.3}, false)
	deep := linesShot // whose near plane cuts the head
	deep.projection = mgl32.Scale3D(1, 1, 0.1).Mul4(deep.projection)
	for _, s := range []shot{oblique, linesShot} {
		p := r.draw(s)
		r.match("picks of an arrow", s, 0, func(x, y int) float64 { return float64(flag(r.pick(s, x, y).Layer == l)) },
			func(x, y int) float64 { return p.alpha(x, y) / 255 })
	}
	r.arrowHasAHead(r.draw(deep))
}
