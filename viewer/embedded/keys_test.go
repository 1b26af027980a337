package embedded

import (
	"errors"
	"image"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/render"
)

func keys(names string) string { return "key --window 0 --delay 30 " + names }

// startRamp ends up looking down z in parallel, with 20 pixels for each voxel.
func startRamp(t *testing.T, rate float64, more func(*Viewer)) *session {
	s := startWith(t, Options{}, false, func(v *Viewer) error {
		more(v)
		_, err := addRamp(v, rate)
		return err
	})
	s.await(keys("o z"), func(now *shot) bool { return near(now.pixelOf(mgl32.Vec2{-0.5, 5.5}), mgl32.Vec2{}, 0.1) })
	return s
}

func (s *session) awaitValue(input, want string) *shot {
	s.t.Helper()
	return s.await(input, func(now *shot) bool { return now.value == want })
}

func TestSlicesTimeAndTheValueUnderTheCursor(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		s := startRamp(t, 0, func(*Viewer) {})
		s.awaitValue(keys("m")+" mousemove --window %1 50 30", "ramp (2, 4, 3) = 342") // the greatest along the ray
		s.awaitValue(keys("3"), "ramp (2, 4, 2) = 242")
		s.awaitValue(keys("Down"), "ramp (2, 4, 1) = 142")
		s.awaitValue(keys("Prior"), "ramp (2, 4, 3) = 342")
		s.awaitValue("keydown --window 0 ctrl mousedown --window 0 5 mouseup --window 0 5 keyup --window 0 ctrl", "ramp (2, 4, 2) = 242")
		s.awaitValue(keys("Right"), "ramp (2, 4, 2) = 1242")
		s.awaitValue(keys("period"), "ramp (2, 4, 2) = 2242")
		s.awaitValue(keys("Home Left"), "ramp (2, 4, 2) = 2242")
		before := s.awaitValue(keys("Home"), "ramp (2, 4, 2) = 242")
		if now := s.awaitValue("mousemove --window %1 150 110", "ramp (7, 0, 2) = 207"); now.scenes != before.scenes {
			t.Errorf("hovering drew the scene %d times", now.scenes-before.scenes)
		}
		s.awaitValue("mousemove --window %1 400 400", "")
		s.await(keys("3"), func(now *shot) bool { return now.state.Layers[0].Mode == "mip" && len(now.state.Layers[0].Slices) == 0 })
	})
}

func TestKeysChangeTheStyle(t *testing.T) {
	s := startRamp(t, 0, func(v *Viewer) { v.announced, v.hud.noValue = true, true })
	home := s.settle()
	r := home.state.Layers[0].Range
	hasRange := func(low, high float64) func(*shot) bool {
		return func(now *shot) bool {
			got := now.state.Layers[0].Range
			return math.Abs(got[0]-low)+math.Abs(got[1]-high) < 1e-9
		}
	}
	width := r[1] - r[0]
	s.await(keys("minus"), hasRange(r[0]-width/8, r[1]+width/8))
	s.await(keys("plus bracketright"), hasRange(r[0]+width/25, r[1]+width/25))
	s.await(keys("a"), hasRange(r[0], r[1]))
	s.await(keys("c"), func(now *shot) bool {
		return now.state.Layers[0].Colors != nil && maintest.Changed(now.RGBA, home.RGBA) > 0.5
	})
	iso := s.await(keys("M"), func(now *shot) bool { return now.state.Layers[0].Mode == "iso" }).state.Layers[0].Iso
	s.await(keys("bracketleft"), func(now *shot) bool { return now.state.Layers[0].Iso < iso && hasRange(r[0], r[1])(now) })
	s.await(keys("p"), func(now *shot) bool { return now.state.Layers[0].Mode == "composite" })
	s.await(keys("v"), func(now *shot) bool { return !now.state.Layers[0].Visible })
	s.await(keys("g t"), func(now *shot) bool { return slices.Equal(now.state.Overlays, []string{"axes", "timing"}) })
	s.await(keys("t b"), func(now *shot) bool { return slices.Equal(now.state.Overlays, []string{"colorbar", "axes"}) })
	s.await(keys("X"), func(now *shot) bool {
		return now.camera.Eye().Sub(now.camera.Target).Normalize().ApproxEqualThreshold(mgl32.Vec3{-1, 0, 0}, 1e-3)
	})
}

func TestUndoInTheWindow(t *testing.T) {
	s := startRamp(t, 0, func(v *Viewer) { v.announced, v.hud.noValue = true, true })
	home := s.settle()
	hasMode := func(mode string, camera render.Camera) func(*shot) bool {
		return func(now *shot) bool { return now.state.Layers[0].Mode == mode && now.camera == camera }
	}
	s.await(keys("m")+" mousemove --window %1 80 60 mousedown --window 0 1 mousemove --window %1 90 60 sleep 0.1 mousemove --window %1 110 70 mouseup --window 0 1",
		func(now *shot) bool { return now.camera != home.camera })
	turned := s.settle().camera
	s.await(keys("ctrl+z"), hasMode("mip", home.camera))
	s.await(keys("ctrl+z"), hasMode("composite", home.camera))
	s.await(keys("ctrl+shift+z"), hasMode("mip", home.camera))
	s.await(keys("ctrl+y"), hasMode("mip", turned))
}

func TestHelpAndSavingLeaveThePictureAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("cugl-001.png", []byte("older"), 0o666))
	s := startRamp(t, 0, func(v *Viewer) { v.announced, v.hud.noValue = true, true })
	plain := s.settle()
	s.await(keys("h"), func(now *shot) bool { return maintest.Changed(now.RGBA, plain.RGBA) > 0.2 })
	s.await(keys("s w"), func(*shot) bool { _, err := os.Stat("cugl-001.json"); return err == nil })
	// Esc closes the help rather than the window, and the notice goes by itself.
	s.await(keys("Escape"), func(now *shot) bool { return maintest.Changed(now.RGBA, plain.RGBA) == 0 })
	if maintest.Changed(maintest.ReadPNG(t, "cugl-002.png"), plain.RGBA) != 0 || string(devicetest.Must(os.ReadFile("cugl-001.png"))) != "older" {
		t.Error("the screenshot should be the plain picture, under a new name")
	}
	if state := string(devicetest.Must(os.ReadFile("cugl-001.json"))); !strings.Contains(state, `"ortho": true`) {
		t.Errorf("it saved %s", state)
	}
}

func TestTimelinePlaysAndPauses(t *testing.T) {
	s := startRamp(t, 20, func(v *Viewer) { v.announced, v.hud.noValue = true, true })
	for _, frame := range []int{1, 2, 0} {
		s.await("windowfocus", func(now *shot) bool { return now.state.Frame == frame })
	}
	s.await(keys("space g"), func(now *shot) bool { return len(now.state.Overlays) > 0 })
	paused := s.settle()
	s.await(keys("period"), func(now *shot) bool { return now.state.Frame == (paused.state.Frame+1)%3 })
	s.await(keys("space"), func(now *shot) bool { return now.scenes > paused.scenes+5 })
}

func TestWheelZoomsToTheCursor(t *testing.T) {
	s := startSession(t, Options{}, false)
	home := s.settle()
	// Any point at the target's depth keeps its pixel, if the cursor is on it.
	project := func(s *shot, p mgl32.Vec3) mgl32.Vec2 {
		at := mgl32.Project(p, s.camera.View(), s.camera.Projection(4.0/3), 0, 0, 160, 120)
		return mgl32.Vec2{at.X(), 120 - at.Y()}
	}
	depth := mgl32.Project(home.camera.Target, home.camera.View(), home.camera.Projection(4.0/3), 0, 0, 160, 120).Z()
	point := devicetest.Must(mgl32.UnProject(mgl32.Vec3{120, 90, depth}, home.camera.View(), home.camera.Projection(4.0/3), 0, 0, 160, 120))
	s.await("mousemove --window %1 120 30 click --window 0 4 click --window 0 4", func(now *shot) bool {
		return now.camera.Distance < 0.8*home.camera.Distance && near(project(now, point), mgl32.Vec2{120, 30}, 0.1)
	})
}

func TestDroppedFiles(t *testing.T) {
	opened := make(chan string, 2)
	s := startRamp(t, 0, func(v *Viewer) {
		v.announced, v.hud.noValue = true, true
		v.OnDrop(func(path string) error {
			opened <- path
			return errors.New("it is unreadable")
		})
	})
	drop := func(paths ...string) { s.drops <- paths; s.Wake() }
	plain := s.settle()
	drop("scan.nrrd")
	s.await("windowfocus", func(now *shot) bool { return maintest.Changed(now.RGBA, plain.RGBA) > 0 })
	drop(writeState(t, []byte(`{"version": 1, "layers": [{"mode": "average"}]}`)))
	s.await("windowfocus", func(now *shot) bool { return now.state.Layers[0].Mode == "average" })
	devicetest.Equal(t, []any{len(opened), <-opened}, []any{1, "scan.nrrd"})
}

func TestUnchangedUpdatesDrawNothing(t *testing.T) {
	v := open(t, Options{Frames: 2})
	draws, updates := 0, 0
	v.AddGeometry(v.Scene().Bounds(), func(*Frame) error { draws++; return nil })
	check(t, v.Run(func(f *Frame) error {
		if updates++; updates%3 != 0 {
			f.Unchanged()
		}
		return nil
	}))
	devicetest.Equal(t, []int{updates, draws}, []int{6, 2})
	if size := maintest.ReadPNG(t, v.opts.Output).Rect.Size(); size != image.Pt(64, 48) {
		t.Errorf("the picture is %v", size)
	}
}
