package main

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/live"
)

// looksAlike allows for a few pixels on edges.
func looksAlike(t *testing.T, what string, got, want *image.RGBA) {
	t.Helper()
	wrong := 0
	for i := range want.Pix {
		if math.Abs(float64(got.Pix[i])-float64(want.Pix[i])) > 4 {
			wrong++
		}
	}
	if wrong > len(want.Pix)/1000 || drawnShare(want) < 0.01 {
		t.Errorf("%s: %d of %d bytes differ, and %.3f of the picture is drawn", what, wrong, len(want.Pix), drawnShare(want))
	}
}

func TestFarFromTheOriginLooksTheSame(t *testing.T) {
	t.Parallel()
	voxels := scrambled(16 * 20 * 12)
	const header = "dimension: 3\nsizes: 16 20 12\nspace: RAS\nspace directions: (0.1,0,0) (0,0.1,0) (0,0,0.1)\nspace origin: "
	near, far := writeNRRD(t, header+"(0,0,0)", voxels), writeNRRD(t, header+"(654321.07,5400000.13,812.5)", voxels)
	state := filepath.Join(t.TempDir(), "far.json")
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		for _, flags := range []string{"--clip y=11", "--slice y=12 --view +y --ortho", "--slice y=13 --slice 1,2,3=0.4", "--iso 120 --clip 1,1,0=0.6"} {
			draw := func(args ...string) *image.RGBA {
				return env.With("DISPLAY=").Picture(t, append([]string{"render", "--size", "96x72"}, args...)...)
			}
			got := draw(append(strings.Fields(flags), far, "--save-state", state)...)
			looksAlike(t, flags, got, draw(append(strings.Fields(flags), near)...))
			if !slices.Equal(draw(far, "--state", state).Pix, got.Pix) {
				t.Errorf("%s: the saved state gives another picture", flags)
			}
		}
	})
}

func TestFarPublishedPointsLookTheSame(t *testing.T) {
	livetest.PrivateFolder(t)
	p := publisher(t, "survey", live.Options{})
	draw := func(north float64) *image.RGBA {
		points := make([][3]float64, 3000)
		for i := range points {
			points[i] = [3]float64{math.Sin(float64(i)), north + math.Cos(float64(i)*1.3), float64(i) / 3000}
		}
		devicetest.Check(t, p.Publish(nil, cudamem.Host(points)))
		return noDisplay.Picture(t, "attach", "survey", "--size", "160x120")
	}
	looksAlike(t, "points", draw(5400000.3), draw(0))
}

func TestSampleCasesLookRight(t *testing.T) {
	t.Parallel()
	draw := func(file, flags string) *image.RGBA {
		return noDisplay.Picture(t, append([]string{"render", devicetest.Shared(t, "cases/"+file), "--size", "256x192"}, strings.Fields(flags)...)...)
	}
	const slice = "--slice z=4 --view +z --ortho --range 0:6 --colormap hot"
	if smooth, cubes := drawnShare(draw("spm_nan.nii", slice)), drawnShare(draw("spm_nan.nii", slice+" --nearest")); smooth != cubes || cubes == 0 {
		t.Errorf("the clusters cover %v of the picture, and %v as cubes", smooth, cubes)
	}
	looksAlike(t, "float64", draw("f64_offset.nrrd", ""), draw("f64_magnitude.nrrd", ""))
	beads := draw("beads.tif", "--mode mip --view +z --ortho")
	if lit := maintest.Share(beads, func(r, _, _ int) bool { return r > 40 }); lit == 0 || lit > 0.01 {
		t.Errorf("%v of the picture of beads is bright", lit)
	}
}

// The first frame is a hundredth as bright as the last.
func TestViewFitsTheWholeSeries(t *testing.T) {
	t.Parallel()
	gltest.OwnDisplay(t)
	voxels := make([]float32, 2*8*8*8)
	for i := range voxels {
		voxels[i] = float32(i%8) * float32(1+99*(i/512))
	}
	file := writeFile(t, "growing_8x8x8x2_float32.raw", string(devicetest.Must(binary.Append(nil, binary.LittleEndian, voxels))))
	img := maintest.Env{}.Picture(t, "view", file, "--size", "64x64", "--mode", "mip", "--view", "+z", "--ortho", "--no-overlay", "--frames", "1")
	if brightest := img.RGBAAt(62, 32).R; brightest < 2 || brightest > 3 {
		t.Errorf("the first frame's greatest value is %d of 255", brightest)
	}
}

func TestRecordingFollowsTheData(t *testing.T) {
	livetest.PrivateFolder(t)
	record := func(flags string, frame func(scale float32) cudamem.Memory) (first, last *image.RGBA) {
		folder, p := t.TempDir(), devicetest.Must(live.New("growing", live.Options{Wait: true}))
		wait := noDisplay.Start(t, append([]string{"attach", "growing", "--size", "320x240", "--frames", "3", "--record", filepath.Join(folder, "%d.png")}, strings.Fields(flags)...)...)
		for _, scale := range []float32{1, 1000, 1e-3} {
			devicetest.Check(t, p.Publish(nil, frame(scale)))
		}
		if r := wait(); r.Exit != 0 {
			t.Fatalf("%+v", r)
		}
		devicetest.Check(t, p.Close())
		read := func(i int) *image.RGBA { return maintest.ReadPNG(t, filepath.Join(folder, fmt.Sprint(i, ".png"))) }
		return read(0), read(2)
	}
	ramp := func(scale float32) cudamem.Memory {
		return box(2, 2, 2, 0, scale, 2*scale, 3*scale, 4*scale, 5*scale, 6*scale, 7*scale)
	}
	first, last := record("--no-overlay", ramp)
	looksAlike(t, "a volume", last, first)
	if withBar, _ := record("", ramp); drawnShare(withBar) <= drawnShare(first) {
		t.Error("a recording whose range follows the data has no colour bar")
	}
	first, last = record("", func(scale float32) cudamem.Memory {
		points := make([][3]float32, 3000)
		for i := range points {
			points[i] = [3]float32{scale * float32(i%15), scale * float32(i/15%20), scale * float32(i/300)}
		}
		return cudamem.Host(points)
	})
	looksAlike(t, "points", last, first)
}
