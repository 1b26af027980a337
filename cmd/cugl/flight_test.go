package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/videotest"
)

func TestRenderPlaysAFlight(t *testing.T) {
	t.Parallel()
	state := writeFile(t, "flight.json", `{"version": 1, "background": "blue", "keyframes": [
		{"time": 0, "background": "black"}, {"time": 2, "background": "#c80000", "turn": [360, 0]}]}`)
	file, flags, saved := plainFile(t), "--size 32x32 --state "+state, filepath.Join(t.TempDir(), "again.json")
	frames := renderFrames(t, 5, flags+" --fps 2 --save-state "+saved, file)
	again := renderFrames(t, 3, "--frames 3 --state "+saved, file)
	for i, frame := range frames {
		if got := frame.RGBAAt(0, 0); int(got.R) != 50*i || i%2 == 0 && string(frame.Pix) != string(again[i/2].Pix) {
			t.Errorf("frame %d has the background %v, or differs once the state is saved", i, got)
		}
	}
	out := filepath.Join(t.TempDir(), "one.png")
	if renderTo(t, out, flags, file); maintest.ReadPNG(t, out).RGBAAt(0, 0).B != 255 {
		t.Error("one picture does not show the state's own view")
	}
	if r := noDisplay.Run(t, "render", file, "--state", state, "--turntable", "-o", out+"%d.png"); r.Exit != 2 || !strings.Contains(r.Stderr, "keyframes") {
		t.Errorf("%+v", r)
	}

	folder := t.TempDir()
	if r := noDisplay.Run(t, "view", file, "--serve", ":0", "--size", "32x32", "--state", state, "--frames", "2", "--fps", "100", "-o", folder+"/%d.png"); r.Exit != 0 {
		t.Fatalf("%+v", r)
	}
	devicetest.Equal(t, videotest.Names(folder), []string{"0.png", "1.png"})
	if got := maintest.ReadPNG(t, folder+"/1.png").RGBAAt(0, 0); got.R != 1 || got.B != 0 {
		t.Errorf("after a two-hundredth of the flight, view shows %v", got)
	}
}
