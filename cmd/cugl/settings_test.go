package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
	"github.com/go-cugl/cugl/live"
)

func squaresFile(t *testing.T) string {
	return writeNRRD(t, "dimension: 3\nsizes: 9 7 5\nspacings: 1 2 3", scrambled(9*7*5))
}

func renderWith(t *testing.T, file, flags string) []byte {
	t.Helper()
	return noDisplay.Picture(t, append([]string{"render", file}, strings.Fields(flags)...)...).Pix
}

// The first release saved these states, from these flags. Never change the files.
func TestReleasedStatesGiveTheirPictures(t *testing.T) {
	t.Parallel()
	file := squaresFile(t)
	for name, flags := range map[string]string{
		"composite": "--preset fire --range 20:240 --clip 1,1,0=60% --background navy --overlay axes",
		"slices":    "--slice z=2 --slice x=50% --crop 1:8,:,: --colormap magma --range 0:200 --nearest --ortho --overlay colorbar",
		"surface":   "--iso 120 --view -y --background white",
	} {
		state := "testdata/released-" + name + ".json"
		if !strings.Contains(flags, "--view") { // that release fitted the box, and not what is visible
			var saved struct{ Camera json.RawMessage }
			devicetest.Check(t, json.Unmarshal(devicetest.Must(os.ReadFile(state)), &saved))
			flags += " --state " + writeFile(t, "camera.json", `{"version": 1, "camera": `+string(saved.Camera)+"}")
		}
		devicetest.Equal(t, renderWith(t, file, "--state "+state), renderWith(t, file, "--size 96x64 "+flags))
	}
}

// savedBy gives the camera and the layers that a command ends with.
func savedBy(t *testing.T, args string) (saved struct {
	Camera struct{ Ortho bool }
	Layers []map[string]any
}) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state.json")
	noDisplay.Picture(t, append(strings.Fields(args), "--size", "16x16", "--save-state", path)...)
	devicetest.Check(t, json.Unmarshal(devicetest.Must(os.ReadFile(path)), &saved))
	return saved
}

func TestFlagsAndSettingsOverrideAState(t *testing.T) {
	t.Parallel()
	start := "render " + squaresFile(t) + " --state testdata/released-slices.json "
	kept, off := savedBy(t, start+"--preset fire"), savedBy(t, start+"--ortho=false --nearest=false")
	devicetest.Equal(t, []any{kept.Camera.Ortho, kept.Layers[0]["nearest"], kept.Layers[0]["mode"], off.Camera.Ortho, off.Layers[0]["nearest"]},
		[]any{true, true, "hidden", false, false})

	layer := savedBy(t, start+"--set test.nrrd.range=300:400 --range 1:2 --set TEST.Jitter=on --set 0.step=0.25 --set 0.colors=auto --set 0.slices=none "+
		"--set 0.gradientopacity=0:2 --set 0.opacity=0:0,1:0.5 --set 0.crop=0:0.5,0:1,0:1 --set 0.clips=[{\"normal\":[0,1,0]}]").Layers[0]
	for name, want := range map[string]string{
		"range": "[300 400]", "jitter": "true", "step": "0.25", "colors": "<nil>", "slices": "[]", "mode": "composite", "gradientOpacity": "[0 2]",
		"opacity": "[[0 0] [1 0.5]]", "crop": "map[max:[0.5 1 1] min:[0 0 0]]", "clips": "[map[normal:[0 1 0] point:[0 0 0]]]",
	} {
		if got := fmt.Sprint(layer[name]); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestBadSettingsSayWhatThereIs(t *testing.T) {
	t.Parallel()
	file, out := plainFile(t), filepath.Join(t.TempDir(), "out.png")
	for setting, words := range map[string]string{
		"range=1:2":     "want LAYER.PROPERTY=VALUE",
		"0.rnage=1:2":   `no property "rnage"; choose from additive, byLength, clips, color`,
		"0.range=5":     "range: want LO:HI",
		"0.outline=on":  "applies only to label maps",
		"0.step=9":      "step: 9 must be from 0.05 to 4",
		"0.mode=xray":   "choose from composite, mip",
		"0.shape=ball":  "ellipsoids, flat, tubes, spheres",
		"0.radius=1":    `test.nrrd has no property "radius"; choose from visible, title`,
		"heat.unlit=on": `no layer "heat"; choose from "test.nrrd" (0)`,
	} {
		r := noDisplay.Run(t, "render", file, "-o", out, "--set", setting)
		if r.Exit != 2 || !strings.Contains(r.Stderr, words) || holdsData(out) {
			t.Errorf("%s: %+v", setting, r)
		}
	}
}

func TestSettingsAreCompleted(t *testing.T) {
	for typed, want := range map[string]string{
		"": "0. light.", "li": "light.", "light.s": "light.samples= light.sky=", "light.mode=t": "light.mode=traced",
		"heat": "heat.", "a.nii.ra": "a.nii.radius= a.nii.range=", "0.mode=mi": "0.mode=minip 0.mode=mip", "0.unlit=": "0.unlit=off 0.unlit=on", "0.no=": "",
	} {
		if offers, _ := completeSetting(nil, nil, typed); strings.Join(offers, " ") != want {
			t.Errorf("%q gives %q, want %q", typed, offers, want)
		}
	}
}

func TestAttachStylesAnArrayThatComesLater(t *testing.T) {
	livetest.PrivateFolder(t)
	p := publisher(t, "sim", live.Options{})
	heat, tracers := live.Array{Name: "heat", Data: box(2, 2, 2, 1.0, 2, 3, 4, 5, 6, 7, 8)}, live.Array{Name: "tracers", Data: cudamem.Host(make([][3]float32, 7))}
	devicetest.Check(t, p.PublishFrame(nil, live.Frame{Arrays: []live.Array{heat}}))
	const late = "attach sim --set heat.range=300:400 --set tracers.radius=0.2 --set tracers.color=#00ff00"
	if r := noDisplay.Run(t, strings.Fields(late+" -o "+filepath.Join(t.TempDir(), "out.png"))...); r.Exit != 2 || !strings.Contains(r.Stderr, `no layer "tracers"`) {
		t.Errorf("one picture cannot wait for a layer, but got %+v", r)
	}

	state := writeFile(t, "state.json", `{"version": 1, "layers": [{"name": "tracers", "kind": "points", "radius": 5, "shape": "sprites"}, {"name": "heat", "mode": "mip"}]}`)
	url, interrupt := noDisplay.Serve(t, strings.Fields(late+" --serve :0 --size 16x16 --state "+state)...)
	page := devicetest.Must(remotetest.Dial(url))
	defer page.Close()
	await := func(topic string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if last, err := page.Topic(topic, func(got remotetest.Topic) bool { return strings.Contains(string(got.Value), part) }); err != nil {
				t.Fatalf("want %s in %s", part, last.Value)
			}
		}
	}
	await("state", `"mode":"mip","range":[300,400]`)
	devicetest.Check(t, p.PublishFrame(nil, live.Frame{Arrays: []live.Array{heat, tracers}}))
	await("state", `"color":[0,1,0,1],"shape":"sprites","radius":0.2`)
	await("info", `"alert":false`)
	devicetest.Check(t, p.Close())
	await("info", `"alert":true`)
	if r := interrupt(); r.Exit != 0 || !strings.Contains(r.Stderr, "it applies once there is one") {
		t.Errorf("%+v", r)
	}
}

func TestFlagsThatWouldDoNothingAreRefused(t *testing.T) {
	t.Parallel()
	file, out := squaresFile(t), filepath.Join(t.TempDir(), "out%d.png")
	for flags, words := range map[string]string{
		"--labels --set 0.range=1:2 --turntable": "not to label maps",
		"--panes x,z --turntable":                "needs a 3d pane",
	} {
		if r := noDisplay.Run(t, append([]string{"render", file, "-o", out}, strings.Fields(flags)...)...); r.Exit != 2 || !strings.Contains(r.Stderr, words) {
			t.Errorf("%s: %+v", flags, r)
		}
	}
}
