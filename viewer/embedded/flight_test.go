package embedded

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

func flier(t *testing.T, state string) (*Viewer, *scene.Volume) {
	t.Helper()
	v := open(t, Options{})
	brick, _, err := addBrick(v)
	check(t, err, v.Run(nil), v.SetState([]byte(state)))
	return v, brick
}

func seek(t *testing.T, v *Viewer, seconds float64) {
	t.Helper()
	check(t, v.SeekFlight(seconds), v.showFlight())
}

func TestFlightOrbits(t *testing.T) {
	// From +x to +y with z up, and then once round, ending four times as near.
	v, _ := flier(t, `{"keyframes": [
		{"time": 0, "camera": {"target": [0, 0, 0], "distance": 8, "orientation": [0.5, 0.5, 0.5, 0.5]}},
		{"time": 2, "camera": {"orientation": [0, 0.70710678, 0.70710678, 0]}},
		{"time": 4, "zoom": 1}, {"time": 6, "turn": [360, 0], "zoom": 4}]}`)
	for seconds, want := range map[float64]mgl32.Vec3{0: {8, 0, 0}, 1: {4 * math.Sqrt2, 4 * math.Sqrt2, 0}, 2: {0, 8, 0}, 3: {0, 8, 0}, 5: {0, -4, 0}, 6: {0, 2, 0}} {
		if seek(t, v, seconds); v.Camera().Eye().Sub(want).Len() > 1e-4 || v.Camera().View().At(1, 2) < 0.9999 {
			t.Errorf("at %v s the eye is at %v, want %v and upright", seconds, v.Camera().Eye(), want)
		}
	}
	if n := testing.AllocsPerRun(5, func() { _, _ = v.SeekFlight(1), v.showFlight() }); n != 0 {
		t.Errorf("moving the camera allocates %v times", n)
	}
}

func TestFlightPassesAKeyframeWithoutAJolt(t *testing.T) {
	v, _ := flier(t, `{"keyframes": [{"time": 0}, {"time": 1, "turn": [90, 10]}, {"time": 4, "turn": [60, 20]}]}`)
	var eyes [3]mgl32.Vec3
	for i := range eyes {
		seek(t, v, 1+0.002*float64(i-1))
		eyes[i] = v.Camera().Eye()
	}
	if in, out := eyes[1].Sub(eyes[0]), eyes[2].Sub(eyes[1]); in.Len() < 1e-3 || in.Sub(out).Len() > 0.05*in.Len() {
		t.Errorf("it arrives by %v and leaves by %v", in, out)
	}
}

func TestFlightBlendsAndSteps(t *testing.T) {
	v, brick := flier(t, `{}`)
	gain, changes := float32(0), 0
	check(t, v.AddSlider(Slider{Name: "gain", Value: &gain, Max: 8, Changed: func() error { changes++; return nil }}), v.SetState([]byte(`{"keyframes": [
		{"time": 1, "background": "black", "parameters": {"gain": 0}, "light": {"samples": 1},
		 "layers": [{"range": [0, 4], "mode": "mip", "colors": "gray", "crop": null, "opacity": [[0, 0], [1, 1]]}]},
		{"time": 2, "zoom": 2},
		{"time": 5, "background": "#804000", "parameters": {"gain": 8}, "light": {"samples": 6},
		 "layers": [{"range": [4, 8], "mode": "average", "colors": [[0.5, 1, 0, 0]], "crop": {"max": [1, 1, 0.6]}, "opacity": [[0.4, 0], [1, 0.2]]}]}]}`)))
	seek(t, v, 2)
	s := brick.Style()
	r, g, _, _ := v.control.Background.RGBA()
	if s.Range != [2]float64{1, 5} || s.Mode != scene.MIP || s.Crop.Max[2] != 0.9 || gain != 2 || changes != 1 || r>>8 != 0x20 || g>>8 != 0x10 || v.Scene().Lighting().Samples != 2 {
		t.Errorf("a quarter of the way: %+v, gain %v after %d changes, %v", s, gain, changes, v.control.Background)
	}
	devicetest.Equal(t, s.Opacity, scene.Curve{{At: 0.1}, {At: 1, Opacity: 0.8}})
	devicetest.Equal(t, []mgl32.Vec3{s.Colors[0].Color, s.Colors[len(s.Colors)-1].Color}, []mgl32.Vec3{{0.25, 0, 0}, {1, 0.75, 0.75}})
	if seek(t, v, 5); brick.Style().Mode != scene.Average {
		t.Errorf("at the end: %+v", brick.Style())
	}
	if seek(t, v, 0); brick.Style().Range != [2]float64{0, 4} {
		t.Errorf("before the first keyframe: %+v", brick.Style())
	}
}

func TestTheFirstUpdateHasTheFlightsControls(t *testing.T) {
	path := filepath.Join(t.TempDir(), "flight.json")
	check(t, os.WriteFile(path, []byte(`{"version": 1, "parameters": {"Gain": 7},
		"keyframes": [{"time": 0, "parameters": {"Gain": 2}}, {"time": 2, "parameters": {"Gain": 4}}]}`), 0o600))
	v := open(t, Options{State: path, Frames: 3, Rate: 1})
	gain, gains := float32(0), []float32{}
	_, _, err := addBrick(v)
	check(t, err, v.AddSlider(Slider{Name: "Gain", Value: &gain, Max: 8}), v.Run(func(*Frame) error { gains = append(gains, gain); return nil }))
	devicetest.Equal(t, gains, []float32{2, 3, 4})
}

func TestBadKeyframesChangeNothing(t *testing.T) {
	v, _ := flier(t, `{"keyframes": [{"time": 3}]}`)
	before := devicetest.Must(v.State())
	for list, words := range map[string]string{
		`{}`:                                    "keyframes",
		`[{}]`:                                  "keyframes[0].time",
		`[{"time": -1}]`:                        "keyframes[0].time",
		`[{"time": 1}, {"time": 1}]`:            "keyframes[1].time",
		`[{"time": 1, "size": [1, 1]}]`:         "size",
		`[{"time": 1, "zoom": 0}]`:              "keyframes[0].zoom",
		`[{"time": 1, "camera": {"fov": 500}}]`: "keyframes[0].camera.fov",
		`[{"time": 1, "layers": [{"mode": "x"}]}]`: "keyframes[0].layers[0].mode",
		`[{"time": 1, "parameters": {"x": 1}}]`:    "no control",
		`[{"time": 0, "layers": [{"log": true, "range": [1, 2]}]}, {"time": 1, "layers": [{"range": [-1, 2]}]}]`: "keyframes[1]",
		"[" + strings.Repeat(`{"time": 1},`, 1000) + "{}]":                                                       "1000",
	} {
		refused(t, v.SetState([]byte(`{"background": "red", "keyframes": `+list+"}")), ErrState, words)
	}
	devicetest.Equal(t, devicetest.Must(v.State()), before)
}

func TestKeysMakeAFlightThatIsSavedAndPlayed(t *testing.T) {
	v, brick := flier(t, `{}`)
	start := v.Camera().Eye()
	check(t, v.press("f", false), v.press("f", false), v.press("^z", false), v.press("x", false),
		v.Set(brick, map[string]any{"range": "0:3"}), v.press("f", false))
	end, path := v.Camera().Eye(), filepath.Join(t.TempDir(), "flight.json")
	check(t, v.press("F", false), v.Run(nil))
	if !v.control.Flying() || v.Camera().Eye().Sub(start).Len() > 1e-3 {
		t.Errorf("the flight starts at %v, want %v", v.Camera().Eye(), start)
	}
	if check(t, v.do(control.Command{Action: "zoom", Steps: 1})); v.control.Flying() {
		t.Error("the user could not take the camera")
	}
	check(t, v.saveState(path), v.Close())
	if saved := string(devicetest.Must(os.ReadFile(path))); strings.Count(saved, `"mode"`) != 1 {
		t.Errorf("the keyframes have what did not change: %s", saved)
	}

	v = open(t, Options{State: path, Frames: 4, Rate: 1})
	var eyes []mgl32.Vec3
	var tops []float64
	brick, _, err := addBrick(v)
	check(t, err, v.Run(func(*Frame) error { return nil }))
	v.SetFlying(true)
	check(t, v.Run(func(*Frame) error {
		eyes, tops = append(eyes, v.Camera().Eye()), append(tops, brick.Style().Range[1])
		return nil
	}))
	devicetest.Equal(t, tops, []float64{1, 2, 3, 3})
	if eyes[0].Sub(start).Len() > 1e-3 || eyes[2].Sub(end).Len() > 1e-3 || v.FlightLength() != 2 || v.control.Flying() {
		t.Errorf("it flew %v, want from %v to %v", eyes, start, end)
	}
}

func TestRelativeFlightIsTheSameAfterSaving(t *testing.T) {
	v, _ := flier(t, `{"keyframes": [{"time": 0}, {"time": 1, "turn": [90, 0], "zoom": 2}]}`)
	seek(t, v, 1)
	want := v.Camera().Eye()
	check(t, v.SetState(devicetest.Must(v.State())))
	if seek(t, v, 1); v.Camera().Eye().Sub(want).Len() > 1e-3 {
		t.Errorf("it ends at %v, want %v", v.Camera().Eye(), want)
	}
}
