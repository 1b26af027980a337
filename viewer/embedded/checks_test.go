package embedded

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/scene"
)

const throughZero = "a logarithmic range must lie above 0"

func (v *Viewer) adjust(l scene.Layer, values string) error {
	return v.command(fmt.Sprintf(`{"action": "adjust", "layer": %d, "values": %s}`, l.ID(), values))
}

func TestLogarithmicRangesStayAboveZero(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		for _, l := range []scene.Layer{g.volume, g.points, g.mesh, g.lines, g.picture} {
			entry := func(fields string) error {
				return g.SetState(fmt.Appendf(nil, `{"layers": [{"name": %q, %s}]}`, l.Name(), fields))
			}
			check(t, g.Set(l, map[string]any{"range": "-1:5"}))
			before := string(devicetest.Must(g.State()))
			refused(t, g.Set(l, map[string]any{"log": "on", "colors": "hot"}), ErrState, "Range of "+l.Name(), throughZero, "-1")
			refused(t, entry(`"visible": false, "log": true, "range": [0, 9]`), ErrState, throughZero)
			same(t, string(devicetest.Must(g.State())), before)

			check(t, entry(`"log": true, "range": [1, 9]`))
			refused(t, g.Set(l, map[string]any{"range": "0:5"}), ErrState, throughZero)
			check(t, g.adjust(l, `{"range": [-2, 3], "log": false}`), g.press("^z", false), g.Run(nil))
			_, bounds := l.Legend(nil)
			same(t, []any{l.Logarithmic(), bounds}, []any{true, [2]float64{1, 9}})
		}
		refused(t, g.Set(g.volume, map[string]any{"window": "0:5"}), ErrState, "Range on slices", throughZero)
		refused(t, g.Set(g.volume, map[string]any{"preset": "ct-tissue"}), ErrState, throughZero)

		// The program makes the older range unfit to go back to.
		check(t, g.Set(g.lines, map[string]any{"log": false, "range": "0:1"}), g.adjust(g.lines, `{"range": [2, 3]}`), g.Set(g.lines, map[string]any{"log": true}))
		if err := g.press("^z", false); err == nil || !strings.Contains(err.Error(), throughZero) {
			t.Errorf("undoing gives %v", err)
		}
		same(t, g.lines.Style().Range, [2]float64{2, 3})

		check(t, g.Set(g.lines, map[string]any{"range": "1:100"}), g.command(fmt.Sprintf(`{"action": "range", "layer": %d, "by": [2, 0.5]}`, g.lines.ID())))
		same(t, g.hud.notice, "Range: 1 to 10000")
	})
}

func TestTheLogSwitchRefitsWhatWasOnlyFitted(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		check(t, g.Run(nil))
		linear, state := g.volume.Range(), devicetest.Must(g.State())
		same(t, linear[0], 0.0)
		for _, start := range []string{`{}`, string(state)} {
			check(t, g.SetState([]byte(start)), g.adjust(g.volume, `{"log": true}`), g.Run(nil))
			if r := g.volume.Range(); r[0] < 0.9 || r[0] > 10 || r[1] < 300 || len(g.volume.Style().Opacity) > 0 {
				t.Errorf("the values 0 to 357 have the range %v and the opacity %v", r, g.volume.Style().Opacity)
			}
			check(t, g.press("^z", false), g.Run(nil))
			same(t, g.volume.Range(), linear)
		}
		check(t, g.Set(g.volume, map[string]any{"range": "0:7"}))
		refused(t, g.Set(g.volume, map[string]any{"log": true}), ErrState, throughZero)
	})
}

func TestColorByNamesAVolume(t *testing.T) {
	withGallery(t, Options{}, func(g *gallery) {
		g.volume.SetName("Heat.nii")
		for _, c := range [][2]string{{"heat", "Heat.nii"}, {"None", ""}, {"0", "Heat.nii"}, {"", ""}} {
			check(t, g.Set(g.mesh, map[string]any{"colorBy": c[0]}))
			same(t, g.mesh.Style().ColorBy, c[1])
		}
		for _, name := range []string{"cold", "lines"} {
			refused(t, g.Set(g.surface, map[string]any{"colorBy": name}), ErrState, "colorBy", name, `choose from none, "Heat.nii"`)
		}
		check(t, g.SetState([]byte(`{"layers": [{"name": "another file"}, {"colorBy": "another file"}]}`)))
		same(t, g.surface.Style().ColorBy, "Heat.nii")
	})
	v := open(t, Options{LateLayers: true})
	mesh := devicetest.Must(v.Scene().AddMesh(scene.MeshOptions{}))
	check(t, v.Set(mesh, map[string]any{"colorBy": "later"}))
	same(t, mesh.Style().ColorBy, "later")
	refused(t, v.SetState([]byte(`{"layers": [{"name": "later", "kind": "volume", "log": true, "range": [0, 1]}]}`)), ErrState, throughZero)
}

func TestLabelsChangeOneAtATime(t *testing.T) {
	v := open(t, Options{})
	seg := devicetest.Must(v.Scene().AddVolume(scene.VolumeOptions{Size: cudamem.Size{W: 4, H: 1, D: 1}, Voxel: scene.Uint8, Labels: true}))
	seg.SetName("seg")
	check(t, seg.Update(v.Stream(), cudamem.Host([]uint8{1, 2, 3, 5})), v.Run(nil))
	for _, text := range []string{"3:off,2:off", "5:red", "5:name=Kidney, left", "2:on"} {
		check(t, v.Set(seg, map[string]any{"labels": text}))
	}
	refused(t, v.Set(seg, map[string]any{"labels": "1:off,5:opacity=2"}), ErrState, "label 5: 2 must be from 0 to 1")
	check(t, v.adjust(seg, `{"labels": {"3": null, "1": {"opacity": 0.5}}}`), v.press("^z", false))

	var state struct{ Layers []map[string]any }
	check(t, json.Unmarshal(devicetest.Must(v.State()), &state))
	same(t, string(devicetest.Must(json.Marshal(state.Layers[0]["labels"]))), `[{"hidden":true,"id":3},{"color":[1,0,0],"id":5,"name":"Kidney, left"}]`)
	same(t, strings.Join(slices.Sorted(maps.Keys(state.Layers[0])), " "),
		"clips crop kind labelOpacity labels mode name nearest outline sliceOpacity slices title unlit visible")
	check(t, v.press("m", false))
	// Older releases saved a label map as numbers.
	check(t, v.SetState([]byte(`{"version": 1, "layers": [{"kind": "volume", "mode": "mip", "range": [0, 5], "iso": 2, "colors": "hot"}]}`)), v.Run(nil))

	same(t, describeHit(scene.Hit{Layer: seg, Index: cudamem.Point{X: 3}, Value: 5}), "seg (3, 0, 0) = Kidney, left (label 5)")
	same(t, describeHit(scene.Hit{Layer: seg, Value: math.MaxUint32}), "seg (0, 0, 0) = label 4294967295")
	refused(t, v.Set(devicetest.Must(addRamp(v, 0)), map[string]any{"labels": "1:off"}), ErrState, "ramp is no label map")
}

func TestFieldPropertiesAreSavedAndUndone(t *testing.T) {
	styles := func(g *gallery) string {
		v := g.volume.Style()
		return fmt.Sprint(v.Log, v.Window, v.SliceOpacity, v.Additive, g.volume.Title(), "|", g.volume.Units(), "|",
			g.surface.Style().ColorBy, "|", g.mesh.Style().ColorBy, "|", g.points.Logarithmic())
	}
	const want = "true [2 90] 0.25 trueHeat|K|ramp|ramp|true"
	var state []byte
	withGallery(t, Options{}, func(g *gallery) {
		check(t, g.Run(nil))
		before := styles(g)
		check(t, g.adjust(g.volume, `{"log": true, "window": [2, 90], "sliceOpacity": 0.25, "additive": true, "title": "Heat", "units": "K"}`),
			g.adjust(g.surface, `{"colorBy": "ramp"}`), g.adjust(g.mesh, `{"colorBy": "ramp"}`), g.adjust(g.points, `{"log": true}`), g.Run(nil))
		same(t, styles(g), want)
		state = devicetest.Must(g.State())
		for range 4 {
			check(t, g.press("^z", false))
		}
		same(t, styles(g), before)
	})
	withGallery(t, Options{State: writeState(t, state)}, func(g *gallery) {
		check(t, g.Run(nil))
		same(t, styles(g), want)
	})
}

func TestNarrowRangesFarFromZeroKeepTheirDigits(t *testing.T) {
	v := open(t, Options{})
	far := devicetest.Must(v.Scene().AddVolume(scene.VolumeOptions{Size: cudamem.Size{W: 3, H: 1, D: 1}}))
	check(t, far.Update(v.Stream(), cudamem.Host([]float64{1e9, 1e9 + 0.5, 1e9 + 1})),
		v.Set(far, map[string]any{"range": [2]float64{1e9, 1e9 + 1}, "units": "[Pa]"}), v.Run(nil), v.command(`{"action": "range", "by": [0.5, 0]}`))
	same(t, v.hud.notice, "Range: 1000000000.25 to 1000000000.75")
	same(t, describeHit(scene.Hit{Layer: far, Value: 1e9 + 0.125}), "volume (0, 0, 0) = 1000000000.125 [Pa]")
	check(t, v.Set(far, map[string]any{"mode": "iso", "iso": 1e9 + 0.5}), v.command(`{"action": "range", "by": [1, 0.5]}`))
	same(t, v.hud.notice, "Iso value: 1000000000.75")
}
