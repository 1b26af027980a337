package scene

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/ranks"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/volume"
	"github.com/go-gl/mathgl/mgl32"
)

// The tests of paged and of split volumes share these. Both are held to the same volume in one piece.

var partsSize = cudamem.Size{W: 53, H: 45, D: 38}

// clumps is from 0 to 1: seeded clumps with fine grain, and empty space between.
func clumps(seed int) func(x, y, z int) float32 {
	return func(x, y, z int) (sum float32) {
		for i := range 7 {
			at := mgl32.Vec3{noise(seed, i, 1) * 53, noise(seed, i, 2) * 45, noise(seed, i, 3) * 38}
			sum += max(1-at.Sub(mgl32.Vec3{float32(x), float32(y), float32(z)}).Len()/(8+10*noise(seed, i, 4)), 0)
		}
		return min(sum*(0.9+0.2*noise(x, y, z)), 1)
	}
}

// sample is voxels, with a file of them.
type sample struct {
	memory cudamem.Memory
	box    func(volume.Box) cudamem.Memory
	path   string
	t      volume.Type
}

func newSample[T uint8 | int16 | uint16 | int32 | float32 | float64](t *testing.T, kind volume.Type, value func(x, y, z int) T) sample {
	data := tabulate(partsSize, value)
	s := sample{memory: cudamem.Host(data), path: filepath.Join(t.TempDir(), "voxels.raw"), t: kind}
	s.box = func(b volume.Box) cudamem.Memory {
		return cudamem.Host(tabulate(cudamem.Size{W: b.Max[0] - b.Min[0], H: b.Max[1] - b.Min[1], D: b.Max[2] - b.Min[2]},
			func(x, y, z int) T { return value(b.Min[0]+x, b.Min[1]+y, b.Min[2]+z) }))
	}
	ok(os.WriteFile(s.path, ranks.Slice(data), 0o600))
	return s
}

func (s sample) open(t *testing.T) *volume.File {
	file := must(volume.Open(s.path, volume.Options{Dims: [3]int{partsSize.W, partsSize.H, partsSize.D}, Type: s.t, Spacing: [3]float64{1, 1.1, 1.3}}))
	t.Cleanup(func() { ok(file.Close()) })
	return file
}

func wordSample(t *testing.T, seed int) sample {
	return newSample(t, volume.Uint16, func(x, y, z int) uint16 { return uint16(4000 * clumps(seed)(x, y, z)) })
}

func labelSample(t *testing.T) sample {
	return newSample(t, volume.Uint8, func(x, y, z int) uint8 {
		return uint8(flag(clumps(1)(x, y, z) > 0.3)) * uint8(1+x/20+3*(z/19))
	})
}

// otherSamples have the types that take other ways to the device.
func otherSamples(t *testing.T) map[string]sample {
	return map[string]sample{
		"int16":   newSample(t, volume.Int16, func(x, y, z int) int16 { return int16(3000*clumps(2)(x, y, z)) - 1000 }),
		"float64": newSample(t, volume.Float64, func(x, y, z int) float64 { return 1e9 + float64(clumps(3)(x, y, z)) }),
		"holes": newSample(t, volume.Float32, func(x, y, z int) float32 {
			if x+y > 40 && x+y < 50 && z > 9 {
				return nan
			}
			return clumps(4)(x, y, z)
		}),
	}
}

var partsStyles = map[string]Style{
	"lit": {}, "unlit": {Unlit: true}, "faint": {Unit: 4, Jitter: true}, "long steps": {Step: 0.9}, "blocks": {Nearest: true, Unlit: true},
	"log": {Log: true, Unit: 2}, "edges": {GradientOpacity: [2]float32{0.001, 0.05}},
	"cut":     {Crop: Box{Min: mgl32.Vec3{0.2, 0, 0.1}, Max: mgl32.Vec3{1, 0.8, 1}}, Clips: []Plane{{Point: mgl32.Vec3{30, 25, 25}, Normal: mgl32.Vec3{-1, 0.3, -1}}}},
	"maximum": {Mode: MIP}, "minimum": {Mode: MinIP, Crop: Box{Min: mgl32.Vec3{0, 0, 0.4}, Max: mgl32.Vec3{1, 1, 0.6}}}, "average": {Mode: Average},
	"iso": {Mode: Iso}, "iso of blocks": {Mode: Iso, Nearest: true},
}

func partsShots() map[string]shot {
	box := render.Bounds{Max: mgl32.Vec3{53, 49, 49}}
	return map[string]shot{
		"outside":  from(box, mgl32.Vec3{0.5, 0.4, 0.8}, false),
		"parallel": from(box, mgl32.Vec3{-0.7, -0.2, -0.6}, true),
		"inside":   {mgl32.LookAt(20, 22, 27, 50, 30, 10, 0, 1, 0), mgl32.Perspective(1.5, 1.25, 0.5, 200), 40, 32},
		// Its rays lie in the faces between voxels.
		"along z": {mgl32.Ident4(), mgl32.Ortho(0, 53, -0.55, 48.95, -60, 10), 53, 45},
	}
}

// twins are volumes in one piece, and the same in parts.
type twins struct {
	*rig
	whole, parted []*Volume
}

func (w twins) show(parted bool) {
	for i := range w.whole {
		w.whole[i].SetVisible(!parted)
		w.parted[i].SetVisible(parted)
	}
}

func (w twins) setStyle(style Style) {
	for i := range w.whole {
		ok(w.whole[i].SetStyle(style), w.parted[i].SetStyle(style))
	}
}

func (w twins) close() {
	for i := range w.whole {
		ok(w.whole[i].Close(), w.parted[i].Close())
	}
}

// agree compares pictures, depths and a few picks.
func (w twins) agree(what string, shots ...string) {
	w.Helper()
	for _, name := range shots {
		s := partsShots()[name]
		var pictures [2]pixels
		var depths [2][]float32
		var hits [2][3]Hit
		for i := range pictures {
			w.show(i == 1)
			pictures[i], depths[i] = w.draw(s), readDepths(s.w, s.h)
			for j := range hits[i] {
				hit, _, err := w.scene.Pick(w.stream, mgl32.Vec2{float32(14 + 6*j), float32(13 + 3*j)})
				ok(err)
				hits[i][j] = hit
			}
		}
		w.alike(what+", "+name, pictures[1], w.steadied(s, pictures[0], pictures[1]), 2)
		w.match(what+", "+name+": depth", s, 1e-4, func(x, y int) float64 { return float64(depths[1][y*s.w+x]) }, func(x, y int) float64 { return float64(depths[0][y*s.w+x]) })
		for j, want := range hits[0] {
			got := hits[1][j]
			if v, is := got.Layer.(*Volume); is && (got.Index != want.Index && got.World.Sub(want.World).Len() > 0.7 && got.Value != want.Value ||
				math.Abs(got.Value-w.valueAt(v, got.Index)) > 1e-4) || (got.Layer == nil) != (want.Layer == nil) {
				w.Errorf("%s, %s: picked %v at %v, want %v at %v", what, name, got.Value, got.Index, want.Value, want.Index)
			}
		}
	}
}

// steadied is the whole volumes' picture. Their light jumps where a gradient lies across the line of sight, so rounding
// can change such a pixel by many levels. Two of them may take what they give with the camera moved by one step of a card's filter.
func (w twins) steadied(s shot, whole, parted pixels) pixels {
	off := func(p pixels, i int) bool {
		_, most := difference(pixels{1, 1, p.rgba[i : i+1]}, pixels{1, 1, parted.rgba[i : i+1]})
		return most > 2
	}
	w.show(false)
	defer w.show(true)
	for try, changed := 0, 0; try < 6 && changed < 2; try++ {
		if _, most := difference(whole, parted); most <= 2 {
			break
		}
		var hair mgl32.Vec3
		hair[try/2] = float32(try%2*2-1) / 256
		moved := w.draw(shot{s.view.Mul4(mgl32.Translate3D(hair.Elem())), s.projection, s.w, s.h})
		for i := range whole.rgba {
			if changed < 2 && off(whole, i) && !off(moved, i) {
				changed++
				w.Logf("pixel %d of the whole volume goes from %v to %v for a hair", i, whole.rgba[i], moved.rgba[i])
				whole.rgba[i] = moved.rgba[i]
			}
		}
	}
	return whole
}

// valueAt reads the twin of a parted volume.
func (w twins) valueAt(parted *Volume, at cudamem.Point) float64 {
	for i, v := range w.parted {
		if v == parted {
			parted = w.whole[i]
		}
	}
	return must(parted.field.Voxel(w.stream, [3]int{at.X, at.Y, at.Z}))
}

var allShots = []string{"outside", "parallel", "inside", "along z"}

func (w twins) agreeInEveryStyle(what string, shots ...string) {
	for name, style := range partsStyles {
		w.setStyle(style)
		w.agree(fmt.Sprint(what, ", ", name), shots...)
	}
}

func (w twins) agreeOnSlices(what string, style Style) {
	style.Mode = Hidden
	w.setStyle(style)
	for _, v := range append(w.whole[:len(w.whole):len(w.whole)], w.parted...) {
		for _, plane := range []Plane{{Point: mgl32.Vec3{25, 25, 20}, Normal: mgl32.Vec3{0, 0, 1}}, {Point: mgl32.Vec3{25, 25, 20}, Normal: mgl32.Vec3{1, 0.4, 0.3}}} {
			slice := must(w.scene.AddSlice(v, plane))
			defer func() { ok(slice.Close()) }()
		}
	}
	w.agree(what+" on slices", "outside", "inside")
}

// addWall puts an opaque triangle through the volumes.
func (r *rig) addWall(color mgl32.Vec4) *Mesh {
	m := must(r.scene.AddMesh(MeshOptions{Style: MeshStyle{Coloring: Coloring{Color: color}}}))
	ok(m.Update(r.stream, Vertices{Positions: cudamem.Host([]mgl32.Vec3{{0, 5, 10}, {50, 10, 30}, {20, 45, 25}})}, nil))
	return m
}
