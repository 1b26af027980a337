package scene

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

func TestGlyphs(t *testing.T) {
	each(t, glyphsAreCopiesOfTheirMesh, ellipsoidsAreExact, arrowsFollowDirections, glyphsArePickedAsDrawn,
		badGlyphsAreSkipped, glyphsLookAlikeAnywhere, glyphsFitTheirSpacing, glyphsRefuseBadSources, glyphsAllocateNothing)
}

// posed is glyphs in a cube of side 10, each turned and stretched in its own way, with its number as its value.
type posed struct {
	positions, scales []mgl32.Vec3
	turns             []mgl32.Quat
	vertices          Vertices
}

func newPosed(n int) (p posed) {
	p.positions, p.vertices = numberedVertices(n, 10)
	for i := range n {
		p.scales = append(p.scales, mgl32.Vec3{2 + 4*noise(i, 4, 0), 1 + noise(i, 5, 0), -1 - 3*noise(i, 6, 0)})
		p.turns = append(p.turns, mgl32.QuatRotate(6*noise(i, 7, 0), mgl32.Vec3{noise(i, 8, 0), noise(i, 9, 0) - 0.5, 0.3}.Normalize()))
	}
	return p
}

func (p *posed) poses() Poses {
	return Poses{Quaternions: cudamem.Host(p.turns), Scales: cudamem.Host(p.scales)}
}

func (p *posed) matrix(i int) mgl32.Mat4 {
	return mgl32.Translate3D(p.positions[i].Elem()).Mul4(p.turns[i].Mat4()).Mul4(mgl32.Scale3D(p.scales[i].Elem()))
}

// largeShot sees all that there is.
func (r *rig) largeShot(ortho bool) shot {
	s := from(r.scene.Bounds(), mgl32.Vec3{0.2, 0.3, 0.7}, ortho)
	s.w, s.h = 100, 80
	return s
}

// mostlyAlike allows for pixels whose centres lie on an edge.
func (r *rig) mostlyAlike(what string, got, want pixels) {
	r.Helper()
	wrong := 0
	for i := range got.rgba {
		if _, most := difference(pixels{rgba: got.rgba[i : i+1]}, pixels{rgba: want.rgba[i : i+1]}); most > 4 {
			wrong++
		}
	}
	if wrong > want.covered()/50 || want.covered() < 100 {
		r.Errorf("%s: %d pixels differ, of pictures that cover %d and %d", what, wrong, got.covered(), want.covered())
	}
}

var (
	octahedron      = []mgl32.Vec3{{1, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}, {-0.3, 0, 0}, {0, -0.5, 0}, {0, 0, -0.5}}
	octahedronFaces = []uint16{0, 1, 2, 1, 3, 2, 3, 4, 2, 4, 0, 2, 1, 0, 5, 3, 1, 5, 4, 3, 5, 0, 4, 5}
)

// A mesh layer works out its own normals from the stretched corners.
func glyphsAreCopiesOfTheirMesh(r *rig) {
	p := newPosed(8)
	var corners []mgl32.Vec3
	var faces []uint16
	var xyzw, wxyz []mgl64.Vec4
	for i, q := range p.turns {
		for _, corner := range octahedron {
			corners = append(corners, mgl32.TransformCoordinate(corner, p.matrix(i)))
		}
		for _, index := range octahedronFaces {
			faces = append(faces, index+uint16(6*i))
		}
		v := widen3(q.V)
		xyzw, wxyz = append(xyzw, v.Vec4(float64(q.W)).Mul(3)), append(wxyz, mgl64.Vec4{float64(q.W), v[0], v[1], v[2]})
	}
	m := must(r.scene.AddMesh(MeshOptions{Model: pickModel}))
	ok(m.Update(r.stream, Vertices{Positions: cudamem.Host(corners)}, cudamem.Host(faces)))
	s := r.largeShot(false)
	want, inner := r.draw(s), r.scene.Bounds()
	ok(m.Close())
	g := must(r.scene.AddGlyphs(GlyphsOptions{Model: pickModel}))
	ok(g.SetMesh(r.stream, cudamem.Host(octahedron), cudamem.Host(octahedronFaces)))
	scales := devicetest.Upload(r, r.stream, p.scales)
	for name, poses := range map[string]Poses{
		"mathgl's": p.poses(), "xyzw": {Quaternions: cudamem.Host(xyzw), Scales: scales}, "wxyz": {Quaternions: cudamem.Host(wxyz), RealFirst: true, Scales: scales},
	} {
		ok(g.Update(r.stream, Vertices{Positions: p.vertices.Positions}, poses))
		r.mostlyAlike(name, r.draw(s), want)
	}
	if b := r.scene.Bounds(); b.Union(inner) != b {
		r.Errorf("the bounds %v do not hold the corners, in %v", b, inner)
	}
}

// ball is 1 across, with n rows and columns of corners.
func ball(n uint32) (corners []mgl32.Vec3, faces []uint32) {
	for i := range n * n {
		row, column := i/n, i%n
		corners = append(corners, mgl32.SphericalToCartesian(0.5, math.Pi*(float32(row)+0.01)/(float32(n)-0.98), 2*math.Pi*float32(column)/float32(n)))
		if next := row*n + (column+1)%n; row > 0 {
			faces = append(faces, i, next, i-n, i-n, next, next-n)
		}
	}
	return corners, faces
}

func ellipsoidsAreExact(r *rig) {
	p := newPosed(8)
	g := must(r.scene.AddGlyphs(GlyphsOptions{Model: pickModel}))
	corners, faces := ball(64)
	ok(g.Update(r.stream, p.vertices, p.poses()), g.SetMesh(r.stream, cudamem.Host(corners), cudamem.Host(faces)))
	for _, ortho := range []bool{false, true} {
		ok(g.SetStyle(GlyphStyle{}))
		s := r.largeShot(ortho)
		want := r.draw(s)
		ok(g.SetStyle(GlyphStyle{Shape: EllipsoidGlyphs}))
		r.mostlyAlike(fmt.Sprint("ortho ", ortho), r.draw(s), want)
	}
}

func arrowsFollowDirections(r *rig) {
	g := must(r.scene.AddGlyphs(GlyphsOptions{Style: GlyphStyle{Coloring: Coloring{Colors: gray}, Size: 4, ByLength: true, Unlit: true}}))
	ok(g.Update(r.stream, Vertices{Positions: cudamem.Host([]mgl32.Vec3{{44.5, 6, 0}, {8, 14.5, 0}, {30, 30, 0}})},
		Poses{Directions: cudamem.Host([]mgl32.Vec2{{-10, 0}, {0, 5}, {}})}))
	p := r.draw(linesShot)
	// The first is 40 long, with its neck at x = 18.5 and its tip at 4.5.
	for x, want := range map[int]float64{3: 0, 11: 4.8, 18: 10, 21: 3.6, 44: 3.6, 45: 0} {
		var width float64
		for y := range 13 {
			width += p.alpha(x, y) / 255
		}
		r.near(fmt.Sprint("the arrow's width at ", x), width, want, 1.3)
	}
	r.near("the longer's gray", p.red(30, 6), 255, 0)
	r.near("the shorter's gray", p.red(8, 29), 127.5, 2)
	r.near("the alpha past its tip, and where there is no direction", p.alpha(8, 35)+p.alpha(30, 30)+p.alpha(31, 30), 0, 0)
	if colors, ends := g.Legend(nil); len(colors) == 0 || ends != [2]float64{0, 10} {
		r.Errorf("the legend has %d colours for %v", len(colors), ends)
	}
	if hit := r.pick(linesShot, 8, 29); hit.Layer != g || hit.Index.X != 1 || hit.Value != 5 {
		r.Errorf("the pick is %+v", hit)
	}
}

func glyphsArePickedAsDrawn(r *rig) {
	p := newPosed(30)
	g := must(r.scene.AddGlyphs(GlyphsOptions{Model: pickModel}))
	corners, faces := ball(9)
	ok(g.Update(r.stream, p.vertices, p.poses()))
	for i := range p.scales {
		p.scales[i] = p.scales[i].Mul(3) // past the bounds, so that arrows cover some pixels
	}
	ok(g.Update(r.stream, p.vertices, p.poses()), g.SetMesh(r.stream, cudamem.Host(corners), cudamem.Host(faces)))
	for shape, name := range []string{"a mesh", "arrows", "boxes", "ellipsoids"} {
		ok(g.SetStyle(GlyphStyle{Coloring: numbered, Shape: GlyphShape(shape), Unlit: true, Size: []float32{0.5, 1, 0.5, 0.5}[shape]}))
		r.picksAsDrawn(name, g, 1, 0.2)
	}
}

func badGlyphsAreSkipped(r *rig) {
	inf := float32(math.Inf(1))
	for _, shape := range []GlyphShape{BoxGlyphs, EllipsoidGlyphs} {
		var pictures [2]pixels
		for i, n := range []int{8, 12} {
			p := newPosed(12)
			p.positions[8][1], p.turns[9], p.turns[10].V[2], p.scales[11][1] = nan, mgl32.Quat{}, inf, nan
			p.positions[9][0], p.positions[10][1], p.positions[11][2], p.scales[8][0] = 99, 99, 99, 99
			p.turns, p.scales = p.turns[:n], p.scales[:n]
			g := must(r.scene.AddGlyphs(GlyphsOptions{Style: GlyphStyle{Shape: shape}}))
			ok(g.Update(r.stream, Vertices{Positions: cudamem.Host(p.positions[:n]), Values: p.vertices.Values.(cudamem.View[float32]).Slice(0, n)}, p.poses()))
			pictures[i] = r.draw(r.largeShot(false))
			ok(g.Close())
		}
		r.alike("with bad glyphs", pictures[1], pictures[0], 0)
	}
}

func glyphsLookAlikeAnywhere(r *rig) {
	directions := cudamem.Host(scattered(mgl64.Vec3{}, 1))
	for name, add := range map[string]func(Vertices) Layer{
		"arrows":     r.glyphLayer(ArrowGlyphs, Poses{Directions: directions}),
		"ellipsoids": r.glyphLayer(EllipsoidGlyphs, Poses{}),
		"tubes": func(v Vertices) Layer {
			l := must(r.scene.AddLines(LinesOptions{Style: LineStyle{Shape: Tubes}}))
			ok(l.Update(r.stream, v))
			return l
		},
	} {
		draw := func(centre mgl64.Vec3, size float64) pixels {
			l := add(Vertices{Positions: cudamem.Host(scattered(centre, size))})
			defer func() { ok(l.Close()) }()
			var c render.Camera
			c.Fit(r.scene.Bounds())
			c.Orbit(0.4, 0.3)
			return r.drawFrom(&c, 160)
		}
		want := draw(mgl64.Vec3{}, 1)
		r.mostlyAlike(name+" far away", draw(mgl64.Vec3{654321.987, 5400000.3, -1e4}, 1), want)
		r.mostlyAlike(name+" that are huge", draw(mgl64.Vec3{}, 0x1p75), want)
		r.mostlyAlike(name+" that are tiny", draw(mgl64.Vec3{}, 0x1p-75), want)
	}
}

func (r *rig) glyphLayer(shape GlyphShape, p Poses) func(Vertices) Layer {
	return func(v Vertices) Layer {
		g := must(r.scene.AddGlyphs(GlyphsOptions{Style: GlyphStyle{Shape: shape}}))
		ok(g.Update(r.stream, v, p))
		return g
	}
}

func glyphsFitTheirSpacing(r *rig) {
	for _, size := range []cudamem.Size{{W: 20, H: 1, D: 1}, {W: 20, H: 30, D: 1}, {W: 20, H: 20, D: 20}} {
		v := Vertices{Positions: cudamem.Host(tabulate(size, func(x, y, z int) [3]float32 { return [3]float32{float32(3 * x), float32(3 * y), float32(3 * z)} }))}
		g := must(r.scene.AddGlyphs(GlyphsOptions{Style: GlyphStyle{ByLength: true}}))
		ok(g.Update(r.stream, v, Poses{Directions: cudamem.Host(make([]mgl32.Vec3, size.Len()))})) // a fluid that starts at rest
		ok(g.Update(r.stream, v, Poses{Directions: cudamem.Host(slices.Repeat([]mgl32.Vec3{{0, 60, 80}}, size.Len()))}))
		r.near(fmt.Sprint("an arrow's length on a grid of ", size), 100*float64(g.size()), 0.8*3, 0.15)
		ok(g.Close())
	}
}

func glyphsRefuseBadSources(r *rig) {
	p := newPosed(8)
	g := must(r.scene.AddGlyphs(GlyphsOptions{}))
	ok(g.Update(r.stream, p.vertices, p.poses()))
	s := r.largeShot(false)
	want, three, four := r.draw(s), cudamem.Host(p.scales), cudamem.Host(p.turns)
	for says, c := range map[string]struct{ got, want error }{
		"Directions has 7 elements for 8":  {g.Update(r.stream, p.vertices, Poses{Directions: three.Slice(0, 7)}), cudamem.ErrSize},
		"Quaternions has 2 elements for 8": {g.Update(r.stream, p.vertices, Poses{Quaternions: four.Slice(0, 2)}), cudamem.ErrSize},
		"Scales has 8 elements for 0":      {g.Update(r.stream, Vertices{}, Poses{Scales: three}), cudamem.ErrSize},
		"Quaternions holds mgl32.Vec3":     {g.Update(r.stream, p.vertices, Poses{Quaternions: three}), cudamem.ErrElement},
		"Scales holds mgl32.Vec2":          {g.Update(r.stream, p.vertices, Poses{Scales: cudamem.Host(make([]mgl32.Vec2, 8))}), cudamem.ErrElement},
		"both Directions and Quaternions":  {g.Update(r.stream, p.vertices, Poses{Directions: three, Quaternions: four}), cudamem.ErrInvalid},
		"8 corners":                        {g.SetMesh(r.stream, three, nil), cudamem.ErrSize},
		"Size":                             {g.SetStyle(GlyphStyle{Size: -1}), ErrStyle},
		"Shape":                            {g.SetStyle(GlyphStyle{Shape: 9}), ErrStyle},
		"nil":                              {(*Glyphs)(nil).Update(r.stream, p.vertices, Poses{}), cudamem.ErrInvalid},
	} {
		if !errors.Is(c.got, c.want) || !strings.Contains(c.got.Error(), says) {
			r.Errorf("got %v, want %v with %q", c.got, c.want, says)
		}
	}
	r.alike("after the refusals", r.draw(s), want, 0)
	ok(g.Update(r.stream, Vertices{}, Poses{}))
	r.near("the pixels of no glyphs", float64(r.draw(s).covered()), 0, 0)
}

func glyphsAllocateNothing(r *rig) {
	p := newPosed(8)
	v, poses := Vertices{Positions: devicetest.Upload(r, r.stream, p.positions)}, Poses{Directions: devicetest.Upload(r, r.stream, p.scales)}
	arrows, ellipsoids := r.glyphLayer(ArrowGlyphs, poses)(v).(*Glyphs), r.glyphLayer(EllipsoidGlyphs, poses)(v).(*Glyphs)
	tubes, s := must(r.scene.AddLines(LinesOptions{Style: LineStyle{Shape: Tubes}})), r.largeShot(false)
	frame := func() error {
		return errors.Join(arrows.Update(r.stream, v, poses), ellipsoids.Update(r.stream, v, poses), tubes.Update(r.stream, v), r.scene.Draw(r.stream, s.view, s.projection))
	}
	before := gltest.Snapshot()
	ok(frame(), frame())
	before.CheckUnchanged(r)
	r.probe.Calls()
	ok(frame())
	if maps := r.probe.Calls()["map"]; maps > 1 && r.context.Route() == interop.ZeroCopy {
		r.Errorf("a frame mapped %d times", maps)
	}
	devicetest.NoAllocations(r, frame)
	devicetest.NoAllocations(r, func() error { _, _, err := r.scene.Pick(r.stream, mgl32.Vec2{30, 30}); return err })
}
