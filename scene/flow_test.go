package scene

import (
	"errors"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

func TestFlow(t *testing.T) {
	each(t, rotationGivesCircles, streamlinesStop, arrowsPointAlongTheField, arrowsHaveHeads, flowAllocatesNothing,
		circlesAreRoundOnAnyGrid, planesTakeTwoComponents)
}

var flowSize = cudamem.Size{W: 24, H: 20, D: 6}

// flowRotation turns anticlockwise about (11, 9) at half a radian in unit time.
func flowRotation(x, y, _ int) mgl32.Vec3 { return mgl32.Vec3{float32(9-y) / 2, float32(x-11) / 2, 0} }

func flowField(f func(x, y, z int) mgl32.Vec3) cudamem.View[mgl32.Vec3] {
	return cudamem.Host(tabulate(flowSize, f)).Reshape(flowSize)
}

func flowSeeds(points ...mgl32.Vec3) Seeds { return Seeds{Points: cudamem.Host(points)} }

// strips reads the vertices that OpenGL would draw, with the speed last.
func (r *rig) strips(l *Lines) (strips [][]mgl32.Vec4) {
	all := make([]mgl32.Vec4, l.vertices.Count)
	ok(r.scene.mapper.Release())
	r.scene.passes.GL.ReadBuffer(l.vertices.Resource().(*interop.Buffer[[4]float32]).GL(), 0, unsafe.Slice((*byte)(unsafe.Pointer(&all[0])), 16*len(all)))
	for strip := range slices.Chunk(all, l.strip) {
		strips = append(strips, slices.DeleteFunc(strip, func(v mgl32.Vec4) bool { return !space.Finite(v[0]) }))
	}
	return strips
}

func rotationGivesCircles(r *rig) {
	type cell struct {
		density  float32
		velocity mgl64.Vec3
	}
	cells := devicetest.Upload(r, r.stream, tabulate(flowSize, func(x, y, z int) cell { return cell{1, widen3(flowRotation(x, y, z))} }))
	ghosted := must(cudamem.NewPitched[mgl32.Vec4](r.context.Device(), cudamem.Size{W: 26, H: 22, D: 8}))
	defer func() { ok(ghosted.Close()) }()
	interior := ghosted.Sub(cudamem.Point{X: 1, Y: 1, Z: 1}, flowSize)
	ok(ghosted.Fill(r.stream, mgl32.Vec4{nan, nan, nan, nan}),
		cudamem.Copy(r.stream, interior, cudamem.Host(tabulate(flowSize, func(x, y, z int) mgl32.Vec4 { return flowRotation(x, y, z).Vec4(nan) }))))
	radii := []float64{2, 7.5}
	seeds := Seeds{Points: devicetest.Upload(r, r.stream, []mgl64.Vec4{{13, 9, 1, 0}, {18.5, 9, 1, 0}})}
	l := must(r.scene.AddLines(LinesOptions{}))
	for name, field := range map[string]cudamem.Memory{
		"Go memory": flowField(flowRotation), "a sub-box": interior,
		"a field": cudamem.Field[mgl64.Vec3](cells, unsafe.Offsetof(cell{}.velocity)).Reshape(flowSize),
	} {
		for _, step := range []float64{0.5, -0.25} {
			ok(l.UpdateStreamlines(r.stream, field, Streamlines{Seeds: seeds, Step: float32(step), Steps: 100}))
			for i, strip := range r.strips(l) {
				var worst float64
				for k, v := range strip {
					sin, cos := math.Sincos(float64(k) * step / radii[i])
					worst = max(worst, widen3(v.Vec3()).Sub(mgl64.Vec3{11 + radii[i]*cos, 9 + radii[i]*sin, 1}).Len(), math.Abs(float64(v[3])-radii[i]/2))
				}
				r.near(name+": a circle's vertex count", float64(len(strip)), 101, 0)
				r.near(name+": its worst miss in position or speed", worst, 0, 0.01)
			}
		}
	}
	r.near("the least speed", l.Range()[0], 1, 0.01)
	r.near("the greatest speed", l.Range()[1], 3.75, 0.01)
	if b := r.scene.Bounds(); b.Min != (mgl32.Vec3{-0.5, -0.5, -0.5}) || b.Max != (mgl32.Vec3{23.5, 19.5, 5.5}) {
		r.Errorf("the bounds are %v, not the field's", b)
	}
}

func streamlinesStop(r *rig) {
	field := flowField(func(x, y, _ int) mgl32.Vec3 {
		switch {
		case y == 4 && x == 12:
			return mgl32.Vec3{1, nan, 0}
		case y == 8:
			return mgl32.Vec3{9.3 - float32(x), 0, 0}
		case y == 12:
			return mgl32.Vec3{}
		}
		return mgl32.Vec3{1e-25, 0, 0}
	})
	cases := []struct {
		name            string
		seed            mgl32.Vec3
		last, tolerance float64 // x, or -1 for no line
	}{
		{"the boundary", mgl32.Vec3{0, 3, 0}, 23.5, 0},
		{"NaN", mgl32.Vec3{0, 4, 0}, 11, 0},
		{"a sink", mgl32.Vec3{0, 8, 0}, 9.3, 0.5},
		{"still water", mgl32.Vec3{5, 12, 0}, -1, 0},
		{"a seed outside", mgl32.Vec3{5, 1e9, 0}, -1, 0},
		{"a seed that is NaN", mgl32.Vec3{5, 1, nan}, -1, 0},
	}
	l := must(r.scene.AddLines(LinesOptions{}))
	for _, c := range cases {
		ok(l.UpdateStreamlines(r.stream, field, Streamlines{Seeds: flowSeeds(c.seed), Step: 0.4}))
		strip, last := r.strips(l)[0], -1.0
		if len(strip) > 0 {
			last = float64(strip[len(strip)-1][0])
			r.near(c.name+": the vertex count", float64(len(strip)), last/0.4+1, 0.01)
		}
		r.near(c.name+": the last x", last, c.last-0.2*float64(flag(c.last > 0)), c.tolerance+0.21*float64(flag(c.last > 0)))
	}
	ok(l.UpdateStreamlines(r.stream, field, Streamlines{Seeds: flowSeeds()}))
	r.coversSegments("no seeds", 2)
}

func arrowsPointAlongTheField(r *rig) {
	linear := func(p mgl32.Vec3) mgl32.Vec3 { return mgl32.Vec3{9 - p[1], p[0] - 11, 1 + p[2]} }
	field := flowField(func(x, y, z int) mgl32.Vec3 { return linear(mgl32.Vec3{float32(x), float32(y), float32(z)}) })
	l := must(r.scene.AddLines(LinesOptions{}))
	for _, scale := range []float32{0, 0.25} {
		ok(l.UpdateArrows(r.stream, field, Arrows{Seeds: Seeds{Spacing: 3}, Scale: scale}))
		arrows, worst := r.strips(l), float32(0)
		r.near("the number of arrows", float64(len(arrows)), 8*6*2, 0)
		for i, arrow := range arrows {
			seed := mgl32.Vec3{float32(1 + i%8*3), float32(2 + i/8%6*3), float32(1 + i/48*3)}
			v := linear(seed)
			half := v.Mul(scale / 2)
			if scale == 0 {
				half = v.Normalize().Mul(0.8 * 3 / 2)
			}
			worst = max(worst, arrow[0].Sub(seed.Sub(half).Vec4(v.Len())).Len(), arrow[2].Sub(seed.Add(half).Vec4(v.Len())).Len())
		}
		r.near("the worst miss of a tail or tip", float64(worst), 0, 1e-4)
	}
}

func arrowsHaveHeads(r *rig) {
	size := cudamem.Size{W: 48, H: 40}
	plane := cudamem.Host(slices.Repeat([]mgl32.Vec3{{-2, 0, 0}}, size.Len())).Reshape(size)
	l := must(r.scene.AddLines(LinesOptions{}))
	ok(l.UpdateArrows(r.stream, plane, Arrows{Seeds: flowSeeds(mgl32.Vec3{24.5, 19.5, 0}), Scale: 20}))
	r.arrowHasAHead(r.draw(linesShot))
}

// The tip is at x = 4.5, the neck at 18.5 and the tail at 44.5.
func (r *rig) arrowHasAHead(p pixels) {
	for x, want := range map[int]float64{2: 0, 8: 2.8, 13: 6.8, 18: 10.8, 21: 2, 43: 2, 47: 0} {
		var width float64
		for y := range p.h {
			width += p.alpha(x, y) / 255
		}
		r.near("an arrow's width", width, want, 1)
	}
}

func flowAllocatesNothing(r *rig) {
	field := devicetest.Upload(r, r.stream, tabulate(flowSize, flowRotation))
	box := field.Reshape(flowSize)
	seeds := Seeds{Points: devicetest.Upload(r, r.stream, []mgl32.Vec3{{13, 9, 1}, {18, 9, 1}})}
	l, s := must(r.scene.AddLines(LinesOptions{})), along(2, flowSize)
	frame := func() error {
		return errors.Join(l.Update(r.stream, Vertices{Positions: field}), l.UpdateArrows(r.stream, box, Arrows{}),
			l.UpdateStreamlines(r.stream, box, Streamlines{Seeds: seeds}), r.scene.Draw(r.stream, s.view, s.projection))
	}
	ok(frame())
	devicetest.NoAllocations(r, frame)
}

// worldRotation turns about an axis through a centre, at one radian in unit time.
func worldRotation(size cudamem.Size, affine mgl64.Mat4, centre, axis mgl64.Vec3) []mgl64.Vec3 {
	return tabulate(size, func(x, y, z int) mgl64.Vec3 {
		return axis.Cross(affine.Mul4x1(mgl64.Vec4{float64(x), float64(y), float64(z), 1}).Vec3().Sub(centre))
	})
}

// inWorld gives a vertex's place.
func inWorld(l *Lines, v mgl32.Vec4) mgl64.Vec3 {
	return mgl64.TransformCoordinate(widen3(v.Vec3()), l.vertices.Placed(l.place.ToWorld))
}

func circlesAreRoundOnAnyGrid(r *rig) {
	size, axis := cudamem.Size{W: 30, H: 20, D: 12}, mgl64.Vec3{0, 0.6, 0.8}
	uneven := mgl64.Scale3D(0.5, -1, 2)
	sheared := mgl64.HomogRotate3D(0.7, mgl64.Vec3{1, 2, 2}.Normalize()).Mul4(mgl64.ShearX3D(0.3, 0.2)).Mul4(uneven)
	far := mgl64.Vec3{654321.987, 5400000.3, -1e4}
	for name, c := range map[string]struct {
		grid   Grid
		affine mgl64.Mat4
		unit   float64
	}{
		"uneven":     {Grid{Spacing: mgl64.Vec3{0.5, -1, 2}}, uneven, 1},
		"sheared":    {Grid{Affine: sheared}, sheared, 1},
		"far":        {Grid{Origin: far, Spacing: mgl64.Vec3{0.5, -1, 2}}, mgl64.Translate3D(far.Elem()).Mul4(uneven), 1},
		"nanometres": {Grid{Spacing: mgl64.Vec3{0.5e-9, -1e-9, 2e-9}}, mgl64.Scale3D(1e-9, 1e-9, 1e-9).Mul4(uneven), 1e-9},
	} {
		centre, start := mgl64.TransformCoordinate(mgl64.Vec3{14.5, 9.5, 5.5}, c.affine), mgl64.Vec3{4 * c.unit, 0, 0}
		field := cudamem.Host(worldRotation(size, c.affine, centre, axis)).Reshape(size)
		l := must(r.scene.AddLines(LinesOptions{}))
		ok(l.UpdateStreamlines(r.stream, field, Streamlines{
			Grid: c.grid, Seeds: Seeds{Points: cudamem.Host([]mgl64.Vec3{centre.Add(start)})}, Step: float32(c.unit / 4),
		}))
		strip, worst := r.strips(l)[0], 0.0
		for k, v := range strip {
			want := centre.Add(mgl64.QuatRotate(float64(k)/16, axis).Rotate(start))
			worst = max(worst, inWorld(l, v).Sub(want).Len(), math.Abs(float64(v[3])-4*c.unit))
		}
		r.near(name+": the vertex count", float64(len(strip)), 129, 0)
		r.near(name+": the worst miss in position or speed", worst/c.unit, 0, 0.002)
		volume := must(r.scene.AddVolume(VolumeOptions{Size: size, Model: narrow(c.affine)}))
		ok(l.UpdateArrows(r.stream, field, Arrows{Grid: volume.Grid()}))
		got, _ := l.Bounds()
		want, _ := volume.Bounds()
		r.near(name+": the distance from a volume's bounds", widen3(got.Min.Sub(want.Min)).Len()+widen3(got.Max.Sub(want.Max)).Len(), 0, 1e-4*c.unit)
		ok(l.Close(), volume.Close())
	}
}

func planesTakeTwoComponents(r *rig) {
	size, grid := cudamem.Size{W: 48, H: 12}, Grid{Origin: mgl64.Vec3{0.005, 0.02, 7}, Spacing: mgl64.Vec3{0.01, 0.04}}
	field := cudamem.Host(slices.Repeat([]mgl32.Vec2{{3, 4}}, size.Len())).Reshape(size)
	l := must(r.scene.AddLines(LinesOptions{}))
	ok(l.UpdateArrows(r.stream, field, Arrows{Grid: grid}))
	arrows := r.strips(l)
	r.near("the number of arrows", float64(len(arrows)), 12*12, 0)
	for i, arrow := range arrows {
		seed, half := mgl64.Vec3{0.02 + 0.04*float64(i%12), 0.02 + 0.04*float64(i/12), 7}, mgl64.Vec3{0.6, 0.8, 0}.Mul(0.016)
		r.near("an arrow's miss", inWorld(l, arrow[0]).Sub(seed.Sub(half)).Len()+inWorld(l, arrow[2]).Sub(seed.Add(half)).Len(), 0, 1e-6)
	}
	ok(l.UpdateStreamlines(r.stream, field, Streamlines{Grid: grid, Seeds: Seeds{Points: cudamem.Host([]mgl32.Vec2{{0.1, 0.1}})}, Steps: 10}))
	end := r.strips(l)[0][10]
	r.near("a streamline's miss after ten half voxels", inWorld(l, end).Sub(mgl64.Vec3{0.13, 0.14, 7}).Len(), 0, 1e-6)
	r.near("its speed", float64(end[3]), 5, 1e-5)

	for name, c := range map[string]struct {
		grid Grid
		want error
	}{
		"a tilted plane": {Grid{Affine: mgl64.HomogRotate3DX(1)}, cudamem.ErrElement},
		"both ways":      {Grid{Affine: mgl64.Ident4(), Spacing: grid.Spacing}, cudamem.ErrInvalid},
		"NaN":            {Grid{Spacing: mgl64.Vec3{math.NaN()}}, ErrMatrix},
		"a flat affine":  {Grid{Affine: mgl64.Scale3D(1, 1, 0)}, ErrMatrix},
	} {
		if err := l.UpdateArrows(r.stream, field, Arrows{Grid: c.grid}); !errors.Is(err, c.want) || l.vertices.Count != 11 {
			r.Errorf("%s gives %v and leaves %d vertices", name, err, l.vertices.Count)
		}
	}
}
