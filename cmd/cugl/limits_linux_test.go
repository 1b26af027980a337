package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
)

// manyCores has Go, llvmpipe and malloc behave as they do on a large server.
var manyCores = noDisplay.With("CUGL_DEVICE=cpu", "GOMAXPROCS=128", "LP_NUM_THREADS=32", "MALLOC_ARENA_MAX=1024")

// whiteTopped is a sparse file of 1 GiB, whose last planes are 255.
func whiteTopped(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "big_1024x1024x256_float32.raw")
	file := devicetest.Must(os.Create(path))
	top := strings.Repeat("\x00\x00\x7f\x43", 16<<20)
	devicetest.Check(t, devicetest.Err(file.WriteAt([]byte(top), int64(1<<30-len(top)))), file.Close())
	return path
}

// whiteToppedStream has the same voxels gzipped, so that it cannot be read by box.
func whiteToppedStream(t *testing.T) string {
	planes := func(count int, voxel string) string {
		var plane strings.Builder
		w := gzip.NewWriter(&plane)
		devicetest.Check(t, devicetest.Err(io.WriteString(w, strings.Repeat(voxel, 1<<20))), w.Close())
		return strings.Repeat(plane.String(), count)
	}
	const header = "NRRD0004\ntype: float\nendian: little\nencoding: gzip\ndimension: 3\nsizes: 1024 1024 256\n\n"
	return writeFile(t, "big.nrrd", header+planes(240, "\x00\x00\x00\x00")+planes(16, "\x00\x00\x7f\x43"))
}

func TestMemoryLimitsPageOrReduceAVolume(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		env     maintest.Env
		file    string
		reduced bool
	}{
		{manyCores.Limited("-v", 2560), whiteTopped(t), false},
		{manyCores.Limited("-d", 1024), whiteTopped(t), false},
		{manyCores.Limited("-d", 1024), whiteToppedStream(t), true},
	} {
		out := filepath.Join(t.TempDir(), "out.png")
		r := c.env.Run(t, append([]string{"render", c.file, "-o", out}, strings.Fields(flatGray+"--view +z --range 0:255 --size 16x16")...)...)
		if r.Exit != 0 || strings.Contains(r.Stderr, "reduced by factors of") != c.reduced || maintest.ReadPNG(t, out).RGBAAt(8, 8).G != 255 {
			t.Errorf("%v: %+v", c, r)
		}
	}
}

// Around the least that will do, each run draws the whole volume or says in one line that memory is short.
func TestTightMemoryLimitsNeverCrash(t *testing.T) {
	t.Parallel()
	file, out := plainFile(t), filepath.Join(t.TempDir(), "out.png")
	check := func(flag string, mebibytes int, size string) (drawn bool) {
		r := noDisplay.With("CUGL_DEVICE=cpu").Limited(flag, mebibytes).Run(t, "render", file, "-o", out, "--size", size)
		notices := strings.Count(r.Stderr, "cugl: kernels on")
		refused := r.Exit == 1 && strings.Count(r.Stderr, "\n") == notices+1 && strings.Contains(r.Stderr, "ulimit "+flag)
		if drawn = r.Exit == 0 && strings.Count(r.Stderr, "\n") == notices; !drawn && !refused {
			t.Errorf("ulimit %s of %d MiB: %+v", flag, mebibytes, r)
		}
		return drawn
	}
	for flag, limits := range map[string][]int{"-v": {500, 1250, 1450, 1550, 1600, 1650, 1700, 3072}, "-d": {40, 150, 360, 1500}} {
		for i, limit := range limits {
			if drawn := check(flag, limit, "64x64"); i == 0 && drawn || i == len(limits)-1 && !drawn {
				t.Errorf("ulimit %s of %d MiB: drawn is %v", flag, limit, drawn)
			}
		}
	}
	if check("-v", 2500, "16000x16000") {
		t.Error("a picture larger than the limit was drawn")
	}
}
