package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
)

func obliqueFile(t *testing.T) string {
	voxels := scrambled(70 * 20 * 12)
	return writeNRRD(t, "dimension: 3\nsizes: 70 20 12\nspace: LPS\nspace units: \"mm\" \"mm\" \"mm\"\n"+
		"space directions: (0.6,0.8,0) (0,0,-3) (4,-3,0)\nspace origin: (10,-20,30)", voxels)
}

func TestAConvertedFileLooksTheSame(t *testing.T) {
	t.Parallel()
	source, out := obliqueFile(t), filepath.Join(t.TempDir(), "out.zarr")
	for _, flags := range [][]string{nil, {"--labels", "--spacing", "1,2,3"}} {
		if r := noDisplay.Run(t, append([]string{"convert", source, "-o", out, "--overwrite"}, flags...)...); r.Exit != 0 || r.Stdout+r.Stderr != "" {
			t.Fatalf("%v: %+v", flags, r)
		}
		looksAlike(t, strings.Join(flags, " "), noDisplay.Picture(t, "render", out, "--size", "96x72"),
			noDisplay.Picture(t, append([]string{"render", source, "--size", "96x72"}, flags...)...))
	}
}

func TestConvertSaysWhatStopsIt(t *testing.T) {
	t.Parallel()
	source, dir := obliqueFile(t), t.TempDir()
	old, out := filepath.Join(dir, "old.zarr"), filepath.Join(dir, "out.zarr")
	if r := noDisplay.Run(t, "convert", source, "-o", old); r.Exit != 0 {
		t.Fatalf("%+v", r)
	}
	fails := func(r maintest.Result, exit int, says string) {
		t.Helper()
		if r.Exit != exit || strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, says) {
			t.Errorf("got %+v, want exit %d and one line with %q", r, exit, says)
		}
		if left := devicetest.Must(os.ReadDir(dir)); len(left) != 1 || noDisplay.Run(t, "info", old).Exit != 0 {
			t.Errorf("%q left %v", says, left)
		}
	}
	fails(noDisplay.Run(t, "convert", source), 2, "-o OUT.zarr")
	fails(noDisplay.Run(t, "convert", source, "-o", old), 1, "--overwrite")
	fails(noDisplay.Run(t, "convert", writeFile(t, "a.obj", "v 0 0 0\n"), "-o", out), 2, "only volumes")
	fails(noDisplay.Limited("-f", 0).Run(t, "convert", source, "-o", old, "--overwrite"), 1, "cannot write "+old)

	endless := writeFile(t, "big_4096x4096x4096_uint8.raw", "")
	devicetest.Check(t, os.Truncate(endless, 1<<36))
	process, wait := noDisplay.Process(t, "convert", endless, "-o", out)
	for start := time.Now(); len(devicetest.Must(os.ReadDir(dir))) == 1 && time.Since(start) < time.Minute; {
		time.Sleep(5 * time.Millisecond)
	}
	devicetest.Check(t, process.Signal(os.Interrupt))
	fails(wait(), exitInterrupted, "was not written")
}
