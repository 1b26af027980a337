package embedded

import (
	"image"
	"io"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/render"
)

func TestNilAndZeroViewers(t *testing.T) {
	for _, v := range []*Viewer{nil, {}} {
		v.Stop()
		v.SetStatus("status")
		v.SetAlert("alert")
		v.KeepInView()
		v.OnDrop(nil)
		v.Face(nil)
		v.AddGeometry(box, func(*Frame) error { return nil })
		v.Camera().Zoom(2)
		if v.Device() != nil || v.Context() != nil || v.Stream() != nil || v.Scene() != nil {
			t.Errorf("%v has parts", v)
		}
		for _, err := range []error{v.Run(nil), v.SetTitle(""), v.SetState(nil), v.SetPanes(""), v.SetCursor([3]float64{}), v.Set(nil, nil), devicetest.Err(v.Layer("0")),
			devicetest.Err(v.State()), v.AddSlider(Slider{}), v.SetTimeline(Timeline{})} {
			refused(t, err, render.ErrClosed)
		}
		check(t, v.Close())
	}
}

func TestClosingInAnUpdateEndsRun(t *testing.T) {
	v := open(t, Options{})
	defer time.AfterFunc(20*time.Second, v.Stop).Stop()
	start := time.Now()
	refused(t, v.Run(func(f *Frame) error { f.Unchanged(); return v.Close() }), render.ErrClosed)
	if time.Since(start) >= 20*time.Second {
		t.Error("Run went on until it was stopped")
	}
}

func TestStopInTheLastFrameSparesTheNextRun(t *testing.T) {
	v, updates := open(t, Options{}), 0
	update := func(*Frame) error { updates++; v.Stop(); return nil }
	check(t, v.Run(update), v.Run(update))
	same(t, updates, 2)
}

func TestAStillSceneCannotBePaused(t *testing.T) {
	v := open(t, Options{})
	for _, key := range []string{" ", "."} {
		check(t, v.press(key, false))
		same(t, v.control.Resting(), false)
	}
}

// unseen is a surface of which nothing can be seen.
type unseen struct{ surface }

func (unseen) FramebufferSize() (width, height int) { return 0, 0 }

func TestAMinimisedWindowsStateHasItsLastSize(t *testing.T) {
	v := open(t, Options{})
	check(t, v.surface.(*offScreen).framebuffer.Resize(30, 20), v.Run(nil))
	v.surface = unseen{v.surface}
	same(t, stateOf(v).Size, [2]int{30, 20})
}

func TestADragEndsWithItsPage(t *testing.T) {
	var img image.NRGBA
	v := devicetest.Must(openViewer(Options{Serve: ":0", Frames: 2, Width: 8, Height: 8, Capture: &img, Notices: io.Discard, Links: io.Discard}))
	defer v.Close()
	check(t, v.Run(nil), v.server.obey(1, []byte(`{"type": "pointer", "kind": "down", "x": 0.5, "y": 0.5, "held": 1}`)))
	var last Pointer
	check(t, v.Run(func(f *Frame) error { last = f.Pointer; return nil }))
	same(t, []any{last.Pixel, last.Down}, []any{mgl32.Vec2{4, 4}, false})
}
