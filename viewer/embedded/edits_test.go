package embedded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

// command does what a page would send.
func (v *Viewer) command(text string) error {
	var c control.Command
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		return err
	}
	return v.do(c)
}

func TestAnyEditsCanBeUndoneAndRedone(t *testing.T) {
	keys := strings.Split("x,Y,z,o,r,b,g,ArrowRight,End,v,m,M,e,E,c,p,+,-,[,],1,2,3,ArrowUp,PageDown", ",")
	commands := []string{
		`{"action": "orbit", "by": [0.3, 0.1]}`, `{"action": "zoom", "steps": 2, "by": [0.1, 0]}`, `{"action": "revert"}`,
		`{"action": "state", "state": {"background": "teal", "parameters": {"Gain": 3}, "layers": [{"crop": {"max": [1, 0.5, 1]}}, {"unlit": true}]}}`,
		`{"action": "aim-light", "by": [0.2, -0.4]}`, `{"action": "light", "values": {"samples": 2, "ambient": 0}}`,
		`{"action": "adjust", "layer": 3, "values": {"radius": 0.5, "shape": "sprites"}}`,
	}
	withGallery(t, Options{}, func(g *gallery) {
		random := rand.New(rand.NewPCG(14, 1))
		state := func() string { return string(devicetest.Must(g.State())) }
		check(t, g.Run(nil))
		first, style := slices.Clone(g.img.Pix), g.volume.Style()
		var states []string
		for range 150 {
			before, i := state(), random.IntN(len(keys)+len(commands))
			var err error
			if i < len(keys) {
				err = g.press(keys[i], false)
			} else {
				err = g.command(commands[i-len(keys)])
			}
			if state() != before && err != nil {
				t.Fatalf("%v, but the state has changed", err)
			}
			states = append(states, before)
		}
		// An edit may have no effect that a state shows, so equal neighbours count as one.
		states = slices.Compact(append(states, state()))
		travel := func(key string) (passed []string) {
			for passed = []string{state()}; g.press(key, false) == nil; {
				passed = append(passed, state())
			}
			return slices.Compact(passed)
		}
		back := travel("^z")
		slices.Reverse(back)
		if len(states) < 100 || !slices.Equal(back, states) {
			t.Fatalf("undoing passed %d states, which are not the %d that there were", len(back), len(states))
		}
		check(t, g.Run(nil))
		if style.Crop = g.volume.Style().Crop; !bytes.Equal(g.img.Pix, first) || fmt.Sprint(g.volume.Style()) != fmt.Sprint(style) {
			t.Errorf("the picture differs, or the style is %+v", g.volume.Style())
		}
		if !slices.Equal(travel("^y"), states) {
			t.Error("redoing passed other states")
		}
	})
}

func TestTheHistoryFollowsLayersAndGestures(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		width := func(gesture string, width int) error {
			return g.command(fmt.Sprintf(`{"action": "adjust", "layer": %d, "gesture": %q, "values": {"width": %d}}`, g.lines.ID(), gesture, width))
		}
		check(t, g.Set(g.lines, map[string]any{"width": 2}), width("a", 3), width("a", 4), width("b", 5), width("b", 6),
			g.command(fmt.Sprintf(`{"action": "adjust", "layer": %d, "values": {"unlit": true}}`, g.points.ID())), g.points.Close())
		for _, want := range []float32{4, 2} {
			check(t, g.press("^z", false))
			same(t, g.lines.Style().Width, want)
		}
		if g.press("^z", false) == nil {
			t.Error("what the program set was undone")
		}
	})
}

func TestUndoingAFitGivesTheOldRange(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		check(t, g.Run(nil))
		first := g.volume.Range()
		check(t, g.press("End", false), g.press("a", false), g.Run(nil))
		same(t, g.volume.Range()[0] >= 2000, true)
		check(t, g.press("^z", false), g.Run(nil))
		same(t, g.volume.Range(), first)
	})
}

func TestSet(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		g.volume.SetName("Scan.nii.gz")
		g.mesh.SetName("points")
		for name, want := range map[string]scene.Layer{"Scan.nii.gz": g.volume, " scan ": g.volume, "0": g.volume, "3": g.mesh, "LINES": g.lines} {
			same(t, devicetest.Must(g.Layer(name)) == want, true)
		}
		refused(t, devicetest.Err(g.Layer("6")), ErrNoLayer, `"Scan.nii.gz" (0), "isosurface" (1)`)
		if _, err := g.Layer("points"); err == nil || !strings.Contains(err.Error(), "2 layers are called") {
			t.Errorf("two layers of one name give %v", err)
		}

		check(t, g.Set(g.volume, map[string]any{"Range": "300:400", "mode": scene.MIP, "nearest": "on", "preset": "fire", "opacity": scene.Curve{{At: 0.5, Opacity: 1}}}))
		want := scene.Style{Mode: scene.MIP, Range: [2]float64{300, 400}, Nearest: true, Opacity: scene.Curve{{At: 0.5, Opacity: 1}}}
		want.Colors, want.Unlit = devicetest.Must(scene.Preset("fire")).Colors, devicetest.Must(scene.Preset("fire")).Unlit
		same(t, fmt.Sprint(g.volume.Style()), fmt.Sprint(want))
		for name, words := range map[string]string{"step": "step: 9 must be from 0.05 to 4", "unlit": "unlit: want true or false", "radius": "choose from visible, title, units, mode, range"} {
			refused(t, g.Set(g.volume, map[string]any{"mode": "iso", name: 9}), ErrState, words)
			same(t, g.volume.Style().Mode, scene.MIP)
		}
		check(t, g.lines.Close())
		refused(t, g.Set(g.lines, nil), ErrNoLayer)
	})
}

func TestASliceThatTheProgramHoldsStaysItsOwn(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		check(t, g.press("1", false))
		own := devicetest.Must(g.Scene().AddSlice(g.volume, g.volume.AxisPlane(2, 1)))
		check(t, g.press("1", false), g.press("ArrowUp", false))
		same(t, []any{own.Visible(), own.Plane().Point.Z()}, []any{true, float32(2)})
		check(t, g.press("^z", false), g.press("^z", false))
		same(t, []any{own.Plane().Point.Z(), len(stateOf(g.Viewer).Layers[0].Slices)}, []any{float32(1), 2})
	})
}

// addLines adds a layer of lines for each name.
func addLines(v *Viewer, names ...string) (all []*scene.Lines) {
	for _, name := range names {
		all = append(all, devicetest.Must(v.Scene().AddLines(scene.LinesOptions{})))
		all[len(all)-1].SetName(name)
	}
	return all
}

func widths(all []*scene.Lines) (widths []float32) {
	for _, l := range all {
		widths = append(widths, l.Style().Width)
	}
	return widths
}

func TestStatesMatchByNameThenByPosition(t *testing.T) {
	v := open(t, Options{})
	// The state's layers are 1, 2 and 3 wide.
	for _, c := range []struct {
		state, scene string
		want         []float32
	}{
		{"a b c", "c a b", []float32{3, 1, 2}},
		{"a b c", "x y z w", []float32{1, 2, 3, 0}},
		{"a b c", "c y a", []float32{3, 2, 1}},
		{"a b c", "b c x", []float32{2, 3, 1}},
		{"a a c", "c a a", []float32{3, 2, 1}},
		{"a b c", "b b x", []float32{1, 2, 3}},
	} {
		all, names := addLines(v, strings.Fields(c.scene)...), strings.Fields(c.state)
		check(t, v.SetState(fmt.Appendf(nil, `{"layers": [{"name": %q, "width": 1}, {"name": %q, "width": 2}, {"name": %q, "width": 3, "selected": true}]}`, names[0], names[1], names[2])))
		if got := widths(all); !slices.Equal(got, c.want) || !stateOf(v).Layers[slices.Index(c.want, 3)].Selected {
			t.Errorf("%s on %s gives %v, want %v with the third selected", c.state, c.scene, got, c.want)
		}
		for _, l := range all {
			check(t, l.Close())
		}
	}
}

func TestAStateWaitsForLateLayers(t *testing.T) {
	v := open(t, Options{LateLayers: true})
	all := addLines(v, "b")
	refused(t, v.SetState([]byte(`{"layers": [{}, {"name": "a", "kind": "lines", "width": -1}]}`)), ErrState, "layers[1].width")
	check(t, v.SetState([]byte(`{"layers": [{"name": "a", "width": 1, "selected": true}, {"name": "b", "width": 2}, {"name": "c", "width": 3, "color": [1, 0, 0, 1]}]}`)))
	same(t, len(stateOf(v).Layers), 3) // so that saving it again loses nothing
	devicetest.NoAllocations(t, func() error { v.aim(); return nil })

	all = append(all, addLines(v, "c", "other", "a")...)
	check(t, v.Set(all[1], map[string]any{"width": 9}), v.Run(nil))
	same(t, []any{widths(all), all[1].Style().Color, stateOf(v).Layers[3].Selected}, []any{[]float32{2, 9, 0, 1}, mgl32.Vec4{1, 0, 0, 1}, true})
	same(t, len(stateOf(v).Layers), 4)
}

func TestACustomLayerIsSavedAndLoaded(t *testing.T) {
	add := func(v *Viewer, speed *float64, form *int) {
		devicetest.Must(v.Scene().AddCustom(scene.CustomOptions{Kind: "planet", Draw: func(*scene.Frame) error { return nil }, Properties: []scene.Property{
			scene.NumberProperty("speed", "Speed", speed, 0, 5), scene.ChoiceProperty("form", "Form", form, "ball", "Ring"),
		}}))
	}
	v, speed, form := open(t, Options{}), 2.5, 1
	add(v, &speed, &form)
	state := devicetest.Must(v.State())
	speed, form = 0, 0
	check(t, v.SetState(state))
	same(t, []any{speed, form}, []any{2.5, 1})
	if err := v.SetState([]byte(`{"layers": [{"form": "ball", "speed": 6}]}`)); !errors.Is(err, ErrState) || form != 1 {
		t.Errorf("a bad speed gives %v, and the form %d", err, form)
	}
}

func TestTheReadoutNamesEveryKindOfHit(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		hit := scene.Hit{Layer: g.mesh, World: mgl32.Vec3{1, 2, 3}, Value: 4}
		hit.Index.X = 7
		same(t, describeHit(hit), "mesh vertex 7 at (1, 2, 3) = 4")
		hit.Layer = g.picture
		same(t, describeHit(hit), "image (7, 0) = 4")
	})
}
