package scene

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/scene/internal/field"
	"github.com/go-cugl/cugl/volume"
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

func TestPaging(t *testing.T) {
	each(t, pagedPicturesAreTheWholeOnes, pagedTypesAndLabels, pagedChannelsMix, progressivePagesSharpen, aLongAxisIsPaged, pagedVolumesRefuse,
		aDamagedChunkLeavesTheRest, aThoroughFitIsTheWholeOne)
}

// paged has room for under a sixth of each sample's bricks, with their aprons.
func (r *rig) paged(labels bool, samples ...sample) twins {
	w := twins{rig: r}
	for _, s := range samples {
		file := s.open(r.T)
		w.whole = append(w.whole, must(r.scene.PageVolume(r.stream, file, PageOptions{Labels: labels})))
		w.parted = append(w.parted, must(r.scene.PageVolume(r.stream, file, PageOptions{Labels: labels, Memory: (partsSize.Len() - 1) * min(s.t.Size(), 4)})))
		if w.whole[0].IsPaged() || !w.parted[0].IsPaged() || w.parted[0].Size() != partsSize {
			panic("the wrong volume is paged")
		}
	}
	return w
}

func pagedPicturesAreTheWholeOnes(r *rig) {
	w := r.paged(false, wordSample(r.T, 1))
	w.agreeInEveryStyle("words", "outside", "inside")
	w.agreeOnSlices("words", Style{})
	w.setStyle(Style{})
	w.agree("words", "parallel", "along z")
	if got, want := w.parted[0].Shown(), w.whole[0].Shown(); got.Range != want.Range || !slices.Equal(got.Opacity, want.Opacity) {
		r.Errorf("the paged volume is fitted to %v and %v, and the whole one to %v and %v", got.Range, got.Opacity, want.Range, want.Opacity)
	}
	for _, alpha := range []float32{1, 0.5} {
		wall := r.addWall(mgl32.Vec4{0, 1, 0, alpha})
		w.agree("with a wall", "outside")
		ok(wall.Close())
	}

	w.setStyle(Style{Mode: Hidden})
	wall := r.addWall(mgl32.Vec4{})
	ok(wall.Update(r.stream, Vertices{Positions: cudamem.Host([]mgl32.Vec3{{20, 20, 20}, {40, 22, 30}, {22, 40, 25}})}, nil))
	var pictures []pixels
	for _, v := range []*Volume{w.whole[0], w.parted[0]} {
		v.SetName("painter")
		ok(wall.SetStyle(MeshStyle{ColorBy: "painter"}))
		pictures = append(pictures, r.draw(partsShots()["outside"]))
		v.SetName("")
	}
	r.alike("a mesh in its colours", pictures[1], pictures[0], 2)
}

func pagedTypesAndLabels(r *rig) {
	for name, s := range otherSamples(r.T) {
		w := r.paged(false, s)
		for _, mode := range []Mode{Composite, MIP, Average, Iso} {
			w.setStyle(Style{Mode: mode})
			w.agree(name+", "+mode.String(), "outside")
		}
		w.close()
	}
	w := r.paged(true, labelSample(r.T))
	w.agree("labels", "outside", "inside")
	if got, want := w.parted[0].Labels(), w.whole[0].Labels(); !slices.Equal(got, want) || len(got) < 4 {
		r.Errorf("the paged labels are %v, want %v", got, want)
	}
	w.setStyle(Style{LabelOpacity: 0.4})
	w.agree("translucent labels", "outside")
	w.agreeOnSlices("labels", Style{Outline: true})
}

func pagedChannelsMix(r *rig) {
	ok(r.scene.SetCaching(false))
	w := r.paged(false, wordSample(r.T, 1), wordSample(r.T, 5))
	for _, mode := range []Mode{Composite, MIP} {
		w.setStyle(Style{Mode: mode})
		w.agree("two in the mode "+mode.String(), "outside", "inside")
	}
}

// sharpen draws until a progressive picture is final.
func (r *rig) sharpen(s shot) (first, last pixels) {
	r.scene.SetProgressive(true)
	defer r.scene.SetProgressive(false)
	first = r.draw(s)
	for last, deadline := first, time.Now().Add(time.Minute); ; last = r.draw(s) {
		if r.scene.Converged() {
			return first, last
		} else if time.Now().After(deadline) {
			panic("the picture does not converge")
		}
		time.Sleep(time.Millisecond)
	}
}

func progressivePagesSharpen(r *rig) {
	w := r.paged(false, wordSample(r.T, 1))
	w.setStyle(Style{Range: [2]float64{0, 4000}, Unlit: true})
	// The bricks that this small part needs fit in the pool.
	near := shot{mgl32.Ident4(), mgl32.Ortho(18, 22, 18, 22, -60, 10), 16, 16}
	w.show(false)
	want := r.draw(near)
	w.show(true)
	first, last := r.sharpen(near)
	if mean, _ := difference(first, want); first.covered() == 0 || mean < 1 {
		r.Errorf("the first picture covers %d pixels, and differs from the last by %v; want a coarse one", first.covered(), mean)
	}
	r.alike("the sharpened picture", last, want, 2)

	// Those of the whole volume do not, so it settles for a coarser level.
	far := partsShots()["along z"]
	_, last = r.sharpen(far)
	w.show(false)
	if mean, _ := difference(last, r.draw(far)); mean > 12 || mean == 0 {
		r.Errorf("the picture that fits in the pool differs from the true one by %v", mean)
	}
	w.show(true)
	r.scene.SetProgressive(true)
	r.sharpen(far)
	r.scene.SetProgressive(true)
	devicetest.NoAllocations(r, func() error { return r.scene.Draw(r.stream, far.view, far.projection) })
}

func aLongAxisIsPaged(r *rig) {
	size := cudamem.Size{W: r.context.Device().Properties().MaxArray3D.W + 1000, H: 3, D: 2}
	path := filepath.Join(r.TempDir(), "long.raw")
	ok(os.WriteFile(path, tabulate(size, func(x, y, _ int) uint8 { return uint8(x%7*30 + y) }), 0o600))
	file := must(volume.Open(path, volume.Options{Dims: [3]int{size.W, size.H, size.D}, Type: volume.Uint8}))
	defer func() { ok(file.Close()) }()
	v := must(r.scene.PageVolume(r.stream, file, PageOptions{}))
	ok(v.SetStyle(Style{Mode: MIP, Range: [2]float64{0, 255}, Colors: grayRamp}))
	from := size.W - 40
	s := shot{mgl32.Ident4(), mgl32.Ortho(float32(from)-0.5, float32(size.W)-0.5, -0.5, 2.5, -5, 5), 40, 3}
	r.match("its far end", s, 3, r.draw(s).red, func(x, y int) float64 { return float64((from+x)%7*30 + y) })
	ok(v.Close())
}

func pagedVolumesRefuse(r *rig) {
	s := wordSample(r.T, 1)
	w := r.paged(false, s)
	v, shot := w.parted[0], partsShots()["outside"]
	devicetest.Refused(r, v.Update(r.stream, s.memory), errors.ErrUnsupported, "paged")
	devicetest.Refused(r, devicetest.Err(r.scene.AddIsosurface(IsosurfaceOptions{Volume: v})), errors.ErrUnsupported, "isosurface")
	devicetest.Refused(r, devicetest.Err(r.scene.PageVolume(r.stream, s.open(r.T), PageOptions{Memory: 1000})), cudamem.ErrOutOfMemory, "paging needs")
	ok(r.scene.SetLighting(Lighting{Mode: Traced}))
	w.show(true)
	devicetest.Refused(r, r.scene.Draw(r.stream, shot.view, shot.projection), errors.ErrUnsupported, "traced light")
	r.sharpen(shot)
	devicetest.Refused(r, r.scene.Shortfall(), errors.ErrUnsupported, "traced light")

	ok(r.scene.SetLighting(Lighting{}))
	plain := r.draw(shot)
	ok(r.scene.SetLighting(Lighting{Mode: Shadows}))
	shadowed := r.draw(shot)
	w.show(false)
	want := r.draw(shot)
	without, _ := difference(plain, want)
	if with, _ := difference(shadowed, want); with > 0.9*without {
		r.Errorf("the overview's shadows leave a mean difference of %v, and no shadows %v", with, without)
	}
	ok(v.Resize(partsSize, Uint16), v.Update(r.stream, s.memory))
}

func aDamagedChunkLeavesTheRest(r *rig) {
	path := filepath.Join(r.TempDir(), "fog.zarr")
	ok(volume.WriteZarr(r.Context(), path, volume.Header{Dims: [3]int{256, 16, 16}, Type: volume.Uint8}, func(_ int, box volume.Box, data []byte) error {
		for i := range data {
			data[i] = uint8(100 + 50*((box.Min[0]+i%(box.Max[0]-box.Min[0]))%2)) // coarser levels have 125
		}
		return nil
	}, volume.WriteOptions{Chunk: 16}))
	chunks := must(filepath.Glob(filepath.Join(path, "0", "*", "*", "14")))
	ok(os.WriteFile(chunks[0], []byte("not zstd"), 0o600))
	v := must(r.scene.PageVolume(r.stream, r.open(path), PageOptions{Always: true}))
	ok(v.SetStyle(Style{Mode: MIP, Colors: grayRamp}))
	s := shot{mgl32.Ident4(), mgl32.Ortho(159.5, 223.5, -0.5, 15.5, -20, 5), 64, 16}
	_, picture := r.sharpen(s)
	devicetest.Refused(r, r.scene.Shortfall(), volume.ErrCorrupt, "14")
	if sound, damaged := [2]float64{picture.red(0, 8), picture.red(1, 8)}, picture.red(60, 8); sound != [2]float64{0, 255} || math.Abs(damaged-127) > 3 {
		r.Errorf("the sound part shows %v and the damaged one %v, want its voxels and a coarser level", sound, damaged)
	}
	if hit, _, err := v.At(r.stream, mgl64.Vec3{230, 8, 8}); err != nil || !math.IsNaN(hit.Value) {
		r.Errorf("a damaged voxel is %v (%v)", hit.Value, err)
	}
	devicetest.Refused(r, r.scene.Draw(r.stream, s.view, s.projection), volume.ErrCorrupt, "14")
}

func aThoroughFitIsTheWholeOne(r *rig) {
	defer func(most int) { field.MaxStreamed = most }(field.MaxStreamed)
	field.MaxStreamed = 1000
	file := wordSample(r.T, 1).open(r.T)
	fitted := func(opts PageOptions) [2]float64 {
		v := must(r.scene.PageVolume(r.stream, file, opts))
		defer func() { ok(v.Close()) }()
		r.draw(partsShots()["outside"])
		return v.Range()
	}
	want, quick := fitted(PageOptions{}), fitted(PageOptions{Memory: 2*partsSize.Len() - 2})
	if got := fitted(PageOptions{Memory: 2*partsSize.Len() - 2, Thorough: true}); got != want || quick == want {
		r.Errorf("the thorough range is %v and the overview's %v; want only the first to be %v", got, quick, want)
	}
}
