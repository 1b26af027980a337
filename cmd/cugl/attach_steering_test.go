package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
	"github.com/go-cugl/cugl/live"
)

func (p attachedPage) shows(topic, text string) {
	devicetest.Must(p.Topic(topic, func(got remotetest.Topic) bool { return strings.Contains(string(got.Value), text) }))
}

func TestAttachSteersEveryPiece(t *testing.T) { steersEveryPiece(t, noDisplay) }

func steersEveryPiece(t *testing.T, env maintest.Env) {
	for _, count := range []int{1, 2} {
		page := attachPageWith(t, env)
		var reached []func() bool
		var publishers []*live.Publisher
		for i := range count {
			p := publisher(t, "sim", live.Options{Piece: i, Pieces: count / 2 * 2})
			heat := devicetest.Must(p.Slider("<heat>", live.SliderOptions{Value: 0.25, Low: 0.1, High: 0.7}))
			wind, kick := devicetest.Must(p.Switch("wind", false)), devicetest.Must(p.Button("kick"))
			reached, publishers = append(reached, func() bool { return heat.Value() == 0.7 && wind.On() && kick.Pressed() }), append(publishers, p)
		}
		for step := 1; step <= 2; step++ {
			for _, p := range publishers {
				devicetest.Check(t, p.PublishFrame(nil, live.Frame{Step: 10 * step, Numbers: []live.Number{{Name: "wind", Value: 1.5 * float64(step)}},
					Arrays: []live.Array{{Name: "a", Kind: live.Points, Data: box(1, 0, 0, [3]float32{})}}}))
			}
			page.shows("plots", fmt.Sprintf(`"latest":"%v"`, 1.5*float64(step)))
		}
		page.shows("plots", `"x":["10","20"]`)
		page.shows("state", `0.25`)
		page.do("toggle-play")
		devicetest.Must(page.Send(map[string]any{"type": "do", "action": "parameters", "values": map[string]any{"<heat>": 0.7, "wind": true, "wind (plot)": true}}))
		devicetest.Must(page.Send(map[string]any{"type": "do", "action": "press", "name": "kick"}))
		for _, done := range reached {
			livetest.Eventually(t, "the values to reach the program", done)
		}
	}
}

func TestAttachStylesByTheProgramThenTheStateThenTheFlags(t *testing.T) {
	livetest.PrivateFolder(t)
	p := publisher(t, "sim", live.Options{})
	heat := devicetest.Must(p.Slider("heat", live.SliderOptions{Value: 1, High: 4}))
	devicetest.Check(t, p.PublishFrame(nil, live.Frame{Numbers: []live.Number{{Name: "mass", Value: 2}}, Arrays: []live.Array{
		{Name: "a", Data: box(2, 2, 0, 10.0, 10, 10, 10), Title: "\x1b[2J", Units: "K", Style: `{"colormap": "gray", "range": [0, 20]}`},
	}}))
	state := filepath.Join(t.TempDir(), "view.json")
	devicetest.Check(t, os.WriteFile(state, []byte(`{"version": 1, "parameters": {"heat": 3}, "layers": [{"name": "a", "range": [0, 50]}]}`), 0o600))
	for flags, want := range map[string]byte{"": 128, "--state " + state: 51, "--range 0:12.5 --state " + state: 204} {
		if got := noDisplay.Picture(t, strings.Fields("attach sim --size 40x40 --no-overlay "+flags)...).RGBAAt(20, 20); !near(got.R, want, 2) || got.R != got.B {
			t.Errorf("%q gives %v, want the grey %d", flags, got, want)
		}
	}
	if heat.Value() != 1 {
		t.Errorf("saving a picture set the program's slider to %v", heat.Value())
	}

	list := strings.Join(strings.Fields(noDisplay.Run(t, "attach").Stdout), " ")
	if want := `a: image, float64 (2, 2), "\x1b[2J", in "K" slider "heat" = 1, from 0 to 4 number "mass" = 2`; !strings.HasSuffix(list, want) {
		t.Errorf("got %s, want %s", list, want)
	}
	var all []struct {
		Arrays   []struct{ Style struct{ Colormap string } }
		Controls []struct{ Name, Kind string }
		Numbers  map[string]float64
	}
	devicetest.Check(t, json.Unmarshal([]byte(noDisplay.Run(t, "attach", "--json").Stdout), &all))
	devicetest.Equal(t, []string{fmt.Sprint(all)}, []string{"[{[{{gray}}] [{heat slider}] map[mass:2]}]"})
}
