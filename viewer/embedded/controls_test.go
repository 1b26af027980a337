package embedded

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
)

// solver is a program with a control of every kind.
type solver struct {
	gain        float32
	gravity     bool
	scheme      int
	label, note string
	drag        *Series
	calls       []string
}

func (s *solver) called(name string) func() error {
	return func() error { s.calls = append(s.calls, name); return nil }
}

func (s *solver) declare(v *Viewer) (err error) {
	err = errors.Join(
		v.AddSlider(Slider{Name: "Gain", Value: &s.gain, Max: 10, Step: 0.5, Changed: s.called("Gain")}),
		v.AddCheckbox(Checkbox{Name: "Gravity", Value: &s.gravity, Changed: s.called("Gravity")}),
		v.AddChoice(Choice{Name: "Scheme", Value: &s.scheme, Options: []string{"mm", "Mm", "WENO"}, Changed: s.called("Scheme")}),
		v.AddText(Text{Name: "Label", Value: &s.label, Check: func(text string) error {
			if strings.Contains(text, "/") {
				return errors.New("it cannot have a slash")
			}
			return nil
		}}),
		v.AddButton(Button{Name: "Reset", Press: s.called("Reset")}),
		v.AddText(Text{Name: "Note", Value: &s.note, ReadOnly: true}))
	if err == nil {
		s.drag, err = v.AddPlot(Plot{Name: "Drag", Units: "N"})
	}
	return err
}

func (s *solver) values() string {
	return fmt.Sprintf("%v %v %v %s", s.gain, s.gravity, s.scheme, s.label)
}

func openSolver(t *testing.T, opts Options) (*Viewer, *solver) {
	v, s := open(t, opts), new(solver)
	check(t, s.declare(v))
	return v, s
}

func (v *Viewer) setParameters(values string) error {
	return v.command(`{"action": "state", "state": {"parameters": {` + values + `}}}`)
}

func TestStatesAndUndoKeepControls(t *testing.T) {
	v, s := openSolver(t, Options{})
	check(t, v.setParameters(`"Gain": 2, "Gravity": true, "Scheme": "Mm", "Label": "<é>", "Drag": true`))
	same(t, []any{s.values(), s.calls}, []any{"2 true 1 <é>", []string{"Gain", "Gravity", "Scheme"}})
	same(t, stateOf(v).Parameters, map[string]any{"Gain": 2.0, "Gravity": true, "Scheme": "Mm", "Label": "<é>", "Drag": true})
	state := devicetest.Must(v.State())

	s.calls = nil
	check(t, v.setParameters(`"Gain": 2, "Scheme": "weno"`), v.press("^z", false), v.press("^z", false))
	same(t, []any{s.values(), s.calls}, []any{"0 false 0 ", []string{"Scheme", "Scheme", "Gain", "Gravity", "Scheme"}})
	check(t, v.SetState(state))
	same(t, s.values(), "2 true 1 <é>")

	// What no state could give is left out, so that the rest can be saved and opened.
	s.gain, s.scheme, s.label = float32(math.NaN()), 7, "two\nlines"
	same(t, stateOf(v).Parameters, map[string]any{"Gravity": true, "Drag": true})
}

func TestBadValuesOfControlsChangeNothing(t *testing.T) {
	v, s := openSolver(t, Options{})
	for values, want := range map[string]string{
		`"Gravity": 1`: "Gravity: want true or false", `"Scheme": "x"`: "choose from mm, Mm, WENO", `"Scheme": 1`: "want an option's name",
		`"Label": "a/b"`: "Label: it cannot have a slash", `"Label": "a\nb"`: "one line", `"Label": []`: "want a number, a string",
		`"Note": "x"`: "no value to set", `"Reset": true`: "no value to set", `"gain": 1`: `no control "gain"`,
	} {
		refused(t, v.SetState([]byte(`{"parameters": {"Gain": 3, `+values+`}}`)), ErrState, want)
	}
	if err := v.command(`{"action": "press", "name": "Gain"}`); err == nil {
		t.Error("a slider was pressed")
	}
	same(t, []any{s.values(), len(s.calls)}, []any{"0 false 0 ", 0})
}

func TestBadDeclarations(t *testing.T) {
	v, s := openSolver(t, Options{})
	press, lines := s.called(""), "a\nb"
	for want, err := range map[string]error{
		"a name of its own": v.AddButton(Button{Name: "Gain", Press: press}),
		"in UTF-8":          v.AddButton(Button{Name: "\xff", Press: press}),
		"needs a Press":     v.AddButton(Button{Name: "a"}),
		"needs a Value":     v.AddCheckbox(Checkbox{Name: "a"}),
		"1 to 1000 Options": v.AddChoice(Choice{Name: "a", Value: new(0)}),
		`option 1, "x"`:     v.AddChoice(Choice{Name: "a", Value: new(0), Options: []string{"x", "x"}}),
		"from 0 to 0":       v.AddChoice(Choice{Name: "a", Value: new(1), Options: []string{"x"}}),
		"one line":          v.AddText(Text{Name: "a", Value: &lines}),
		"never be called":   v.AddText(Text{Name: "a", Value: &lines, ReadOnly: true, Changed: press}),
		"Min and Max":       devicetest.Err(v.AddPlot(Plot{Name: "a", Min: 1})),
		"above 0":           devicetest.Err(v.AddPlot(Plot{Name: "a", Max: 1, Log: true})),
		"Span":              devicetest.Err(v.AddPlot(Plot{Name: "a", Span: math.NaN()})),
		"one character":     v.OnKey("Ctrl+F", "Find", press),
		"for the help":      v.OnKey("j", "", press),
		"shows the help":    v.OverrideKey("h", "Heat", press),
		"OverrideKey":       v.OnKey("S", "Stir", press),
		"such as j u 5":     v.OnKey("r", "Reset", press),
	} {
		refused(t, err, ErrOptions, want)
	}
	same(t, []int{len(v.control.Controls()), len(v.control.Bindings())}, []int{7, 0})
}

func TestControlsComeAndGo(t *testing.T) {
	v, s := openSolver(t, Options{LateLayers: true})
	check(t, v.setParameters(`"Gravity": true`), v.setParameters(`"Gain": 2`))
	same(t, []bool{v.RemoveControl("Gain"), v.RemoveControl("Gain"), v.RemoveControl("Drag")}, []bool{true, false, true})
	s.drag.Add(1, 1)
	if v.setParameters(`"Gain": 1`) == nil {
		t.Error("a page has set a control that is gone")
	}
	other := float32(5)
	check(t, v.AddSlider(Slider{Name: "Gain", Value: &other, Max: 9}), v.press("^z", false))
	same(t, []any{s.values(), other}, []any{"2 false 0 ", float32(5)})

	// A state waits for them, and a callback may change the list.
	var late, unfit bool
	check(t, v.SetState([]byte(`{"version": 1, "parameters": {"Late": true, "Unfit": 3}}`)))
	same(t, stateOf(v).Parameters["Late"], any(true))
	check(t, v.AddCheckbox(Checkbox{Name: "Unfit", Value: &unfit}), v.AddCheckbox(Checkbox{Name: "Late", Value: &late, Changed: func() error {
		v.RemoveControl("Late")
		return v.AddButton(Button{Name: "Fail", Press: func() error { return io.ErrClosedPipe }})
	}}))
	same(t, []any{late, unfit, v.hud.notice}, []any{true, false, "The view state's parameters.Unfit: want true or false, not 3"})
	refused(t, v.command(`{"action": "press", "name": "Fail"}`), io.ErrClosedPipe, "Fail")
}

func TestTheProgramsKeys(t *testing.T) {
	v, s := openSolver(t, Options{})
	check(t, v.OnKey("j", "Old", s.called("old")), v.OnKey("j", "Stir", s.called("j")), v.OnKey("Enter", "Go", s.called("Enter")),
		v.OverrideKey("q", "Quench", s.called("q")), v.OverrideKey("r", "Restart", s.called("r")), v.OverrideKey("b", "Boil", s.called("b")))
	for _, key := range []string{"j", "J", "Enter", "q", "b"} {
		check(t, v.press(key, true))
	}
	same(t, []any{s.calls, v.quit, v.shows(ColorBar)}, []any{[]string{"j", "Enter", "q", "b"}, false, false})
	rows := v.helpRows()
	same(t, rows[:2], [][2]string{{"j", "Stir"}, {"Enter", "Go"}})
	if slices.Contains(rows, [2]string{"r", "Reset the camera"}) || !strings.Contains(fmt.Sprint(rows), "(not b here)") {
		t.Errorf("the help has keys that were taken: %q", rows)
	}
	check(t, v.OnKey("b", "", nil), v.press("b", true))
	same(t, v.shows(ColorBar), true)
}

func TestAPlotInASavedPicture(t *testing.T) {
	var img image.NRGBA
	v := devicetest.Must(openViewer(Options{Width: 480, Height: 300, Capture: &img, Notices: io.Discard}))
	defer func() { check(t, v.Close()) }()
	s := new(solver)
	check(t, s.declare(v))
	for x := range 5000 {
		s.drag.Add(float64(x), -math.Abs(float64(x-1250))) // its peak is a quarter of the way along
	}
	line := func() (cover image.Rectangle, peak int) {
		check(t, v.Run(nil))
		for i := 0; i < len(img.Pix); i += 4 {
			if x, y := i/4%480, i/4/480; int(img.Pix[i+2]) > int(img.Pix[i])+80 {
				if cover.Empty() {
					peak = x
				}
				cover = cover.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		return cover, peak
	}
	if cover, _ := line(); !cover.Empty() {
		t.Errorf("it shows unasked, at %v", cover)
	}
	check(t, v.SetState([]byte(`{"parameters": {"Drag": true}}`)))
	if cover, peak := line(); cover.Dx() < 100 || !cover.In(image.Rect(270, 0, 480, 115)) || math.Abs(float64(peak-cover.Min.X)/float64(cover.Dx())-0.25) > 0.03 {
		t.Errorf("the line covers %v, with its peak at %d", cover, peak)
	}
}
