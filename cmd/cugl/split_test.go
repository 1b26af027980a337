package main

import (
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-cugl/cugl/cmd/cugl/internal/cluster"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/rankstest"
	"github.com/go-cugl/cugl/viewer"
)

func TestDroppedFilesAreSplit(t *testing.T) {
	t.Setenv("CUGL_DEVICE", "cpu")
	first, second := ball(t, "a.nrrd", "", 3), ball(t, "b.nrrd", "", 7)
	isOpen := func(path string) bool {
		return slices.ContainsFunc(devicetest.Must(filepath.Glob("/proc/self/fd/*")), func(fd string) bool { to, _ := os.Readlink(fd); return to == path })
	}
	draw := func() []byte {
		var img image.NRGBA
		v := devicetest.Must(viewer.New(viewer.Options{Width: 32, Height: 32, Capture: &img, Notices: io.Discard}))
		defer v.Close()
		s := &stage{viewer: v, spare: new(show).spare}
		devicetest.Check(t, s.replace(first), v.Run(nil), s.replace(second))
		devicetest.Refused(t, s.replace("absent.nii"), os.ErrNotExist)
		if devicetest.Check(t, v.Run(nil)); isOpen(first) {
			t.Error("a rank still has the replaced file open")
		}
		return img.Pix
	}
	want, group, served := draw(), rankstest.New(2), make(chan error, 1)
	defer group[0].Abort()
	go func() { served <- cluster.New(group[1], 1).Serve() }()
	ranks = cluster.New(group[0], 0)
	defer func() { ranks = nil }()
	if got := draw(); !slices.EqualFunc(got, want, func(a, b byte) bool { return near(a, b, 2) }) || slices.Max(got[len(got)/2+64:][:3]) < 100 {
		t.Error("two ranks do not draw the ball that one does")
	}
	devicetest.Check(t, ranks.Dismiss(), <-served)
}
