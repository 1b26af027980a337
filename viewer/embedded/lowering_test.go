package embedded

import (
	"image"
	"io"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
)

// everyDeviceIsSlow must come before the viewer starts.
func everyDeviceIsSlow(t *testing.T) {
	usual := hurriedRays
	hurriedRays = time.Nanosecond
	t.Cleanup(func() { hurriedRays = usual })
}

func TestADragIsLoweredAndEndsInFull(t *testing.T) {
	everyDeviceIsSlow(t)
	s := startSession(t, Options{}, false)
	home := s.settle()
	same := func(now *shot) bool { return maintest.Changed(now.RGBA, home.RGBA) == 0 }
	s.await("mousedown --window 0 3 mousemove --window %1 90 60", func(now *shot) bool { return now.camera != home.camera })
	lowered := s.await("mousemove --window %1 80 60", func(now *shot) bool { return now.camera.Target.Sub(home.camera.Target).Len() < 1e-3 })
	x, y := lowered.centre()
	if wantX, wantY := home.centre(); same(lowered) || !(max(x-wantX, wantX-x, y-wantY, wantY-y) < 8) {
		t.Errorf("the dragged brick is at %.1f, %.1f, want it coarse at %.1f, %.1f", x, y, wantX, wantY)
	}
	s.await("mouseup --window 0 3", same)
}

func TestThePageGetsTheFullPicture(t *testing.T) {
	everyDeviceIsSlow(t)
	p := servePage(t, Options{Width: 160, Height: 120}, false)
	p.send(`{"type": "resend"}`)
	p.rest()
	next := func(match func(*image.RGBA) bool) {
		t.Helper()
		devicetest.Must(p.Picture(func(now remotetest.Picture) bool {
			return now.Seq >= p.seq && now.Lossless && match(devicetest.Must(now.Decode()))
		}))
	}
	rendered := func() *image.RGBA {
		var want image.NRGBA
		v := devicetest.Must(openViewer(Options{Capture: &want, Notices: io.Discard, State: writeState(t, devicetest.Must(p.Topic("state", nil)).Value)}))
		devicetest.Must(addRamp(v, 0))
		check(t, v.AddSlider(Slider{Name: "gain", Value: new(float32), Max: 4}), v.Run(nil), v.Close())
		return (*image.RGBA)(&want)
	}

	draws := p.draws.Load()
	p.send(`{"type": "wheel", "x": 0.5, "y": 0.5, "steps": -2}`)
	want := rendered()
	next(func(got *image.RGBA) bool { return maintest.Changed(got, want) == 0 })
	if draws = p.draws.Load() - draws; draws != 2 {
		t.Errorf("a turn of the wheel drew %d frames, want a lowered one and a full one", draws)
	}

	// The page asks for its picture again to save it, here in the middle of a drag.
	p.send(`{"type": "pointer", "kind": "down", "x": 0.5, "y": 0.5, "held": 1}`, `{"type": "pointer", "kind": "move", "x": 0.6, "y": 0.5, "held": 1}`,
		`{"type": "resend"}`, `{"type": "pointer", "kind": "move", "x": 0.7, "y": 0.6, "held": 1}`)
	devicetest.Equal(t, p.rest().Pix, rendered().Pix)
}
