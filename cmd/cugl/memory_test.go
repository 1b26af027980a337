package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
)

// ringsFile has 216,000 bytes of voxels.
func ringsFile(t *testing.T, period float64) string {
	voxels := make([]byte, 60*60*60)
	for i := range voxels {
		r := math.Hypot(math.Hypot(float64(i%60-20), float64(i/60%60-28)), float64(i/3600-30))
		voxels[i] = byte(max(1-r/24, 0) * (150 + 100*math.Sin(r/period)))
	}
	return writeNRRD(t, "dimension: 3\nsizes: 60 60 60", voxels)
}

func TestAPagedFileGivesThePictureOfAWholeOne(t *testing.T) {
	t.Parallel()
	one, other := ringsFile(t, 1), ringsFile(t, 2)
	for memory, args := range map[string][]string{"200K": {one}, "0.2 MiB": {one, "--panes", "x,3d"}, "400k": {one, other}} {
		args = append([]string{"render", "--size", "96x72"}, args...)
		got, want := noDisplay.Picture(t, append(args, "--memory", memory)...), noDisplay.Picture(t, args...)
		for i := range want.Pix {
			if math.Abs(float64(got.Pix[i])-float64(want.Pix[i])) > 2 || i == 0 && drawnShare(want) < 0.05 {
				t.Fatalf("%v: byte %d is %d, want %d", args, i, got.Pix[i], want.Pix[i])
			}
		}
	}
}

func TestPagingSaysWhatStopsIt(t *testing.T) {
	t.Parallel()
	source, dir := ringsFile(t, 1), t.TempDir()
	store, out := filepath.Join(dir, "rings.zarr"), filepath.Join(dir, "out.png")
	if r := noDisplay.Run(t, "convert", source, "-o", store); r.Exit != 0 {
		t.Fatalf("%+v", r)
	}
	devicetest.Check(t, os.WriteFile(devicetest.Must(filepath.Glob(filepath.Join(store, "0", "*", "*", "0")))[0], []byte("damaged"), 0o600))
	for says, args := range map[string][]string{
		"K, M, G or T": {source, "--memory", "512"}, "paging needs": {source, "--memory", "10K"},
		"traced light": {source, "--memory", "200K", "--light", "traced"}, "rings.zarr": {store, "--memory", "200K"},
	} {
		r := noDisplay.Run(t, append([]string{"render", "--size", "32x32", "-o", out}, args...)...)
		if _, err := os.Stat(out); r.Exit == 0 || !strings.Contains(r.Stderr, says) || err == nil {
			t.Errorf("%v: got %+v, want a failure with %q and no picture", args, r, says)
		}
	}
}
