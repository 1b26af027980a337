package main

import (
	"encoding/json"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
	"github.com/go-cugl/cugl/live"
)

func publisher(t *testing.T, name string, opts live.Options) *live.Publisher {
	p := devicetest.Must(live.New(name, opts))
	t.Cleanup(func() { devicetest.Check(t, p.Close()) })
	return p
}

func box[T any](w, h, d int, values ...T) cudamem.View[T] {
	return cudamem.Host(values).Reshape(cudamem.Size{W: w, H: h, D: d})
}

// scrambled is voxels without symmetry, so that a picture shows any that are misplaced.
func scrambled(count int) []byte {
	voxels := make([]byte, count)
	for i := range voxels {
		voxels[i] = byte(i * i % 251)
	}
	return voxels
}

func TestAttachDrawsWhatRenderDoes(t *testing.T) {
	livetest.PrivateFolder(t)
	voxels := scrambled(9 * 7 * 5)
	file := writeNRRD(t, "dimension: 3\nsizes: 9 7 5\nspacings: 1 2 3", voxels)
	flags := strings.Fields("--size 96x64 --mode composite --slice z=2 --clip x=80% --colormap magma --background navy --overlay axes")
	frame := live.Frame{Arrays: []live.Array{{Name: "a", Data: box(9, 7, 5, voxels...), Spacing: [3]float64{1, 2, 3}}}}
	devicetest.Each(t, func(t *testing.T, _ *cudamem.Device, s *cudamem.Stream) {
		devicetest.Check(t, publisher(t, "scan", live.Options{}).PublishFrame(s, frame))
		maintest.Each(t, func(t *testing.T, env maintest.Env) {
			want := env.Picture(t, append([]string{"render", file}, flags...)...)
			devicetest.Equal(t, env.With("DISPLAY=").Picture(t, append([]string{"attach", "scan"}, flags...)...).Pix, want.Pix)
		})
	})
}

func TestAttachShowsImagesAndPoints(t *testing.T) {
	livetest.PrivateFolder(t)
	p := publisher(t, "flat", live.Options{})
	red, green, blue, white, black := color.RGBA{255, 0, 0, 255}, color.RGBA{0, 255, 0, 255}, color.RGBA{0, 0, 255, 255}, color.RGBA{255, 255, 255, 255}, color.RGBA{A: 255}
	draw := func(data cudamem.Memory, flags string) []color.RGBA {
		devicetest.Check(t, p.Publish(nil, data))
		img := noDisplay.Picture(t, strings.Fields("attach flat --size 200x200 --nearest --colormap gray "+flags)...)
		// Top left, top right, bottom left, bottom right, and the share that is not the background.
		covered := maintest.Share(img, func(r, g, b int) bool { return r+g+b > 0 })
		return []color.RGBA{img.RGBAAt(50, 50), img.RGBAAt(150, 50), img.RGBAAt(50, 150), img.RGBAAt(150, 150), {A: uint8(255 * covered)}}
	}
	devicetest.Equal(t, draw(box(2, 2, 0, [][3]uint8{{255}, {1: 255}, {2: 255}, {255, 255, 255}}...), "")[:4], []color.RGBA{red, green, blue, white})
	devicetest.Equal(t, draw(box(2, 2, 0, [][3]float64{{1}, {1: 1}, {2: 1}, {1, 1, 1}}...), "")[:4], []color.RGBA{red, green, blue, white})
	devicetest.Equal(t, draw(box(2, 2, 0, 9.0, 5, 0, 5), "--range 5:9")[:4], []color.RGBA{black, black, white, black})

	var sheet [][4]float32 // dense on the left, where the values are high, and a corner on the right
	for i := range 100 * 100 {
		sheet = append(sheet, [4]float32{float32(i%100) / 250, float32(i/100) / 100, 0, 1})
	}
	got := draw(cudamem.Host(append(sheet, [4]float32{1, 1, 0, 0})), "--view +z --ortho --background black")
	if got[0].R < 60 || got[2].R < 60 || got[0].R != got[0].B || got[1] != black || got[3] != black {
		t.Errorf("the points' corners are %v", got)
	}
}

func TestAttachLists(t *testing.T) {
	livetest.PrivateFolder(t)
	if r := noDisplay.Run(t, "attach"); r.Exit != 0 || r.Stdout != "" || !strings.Contains(r.Stderr, "nothing is published") {
		t.Errorf("%+v", r)
	}
	devicetest.Check(t, publisher(t, "sim", live.Options{}).PublishFrame(nil, live.Frame{Step: 12, Time: 0.5, Arrays: []live.Array{
		{Name: "density", Data: box(2, 1, 2, 1.0, 2, 3, 4)},
		{Name: "tracers", Data: cudamem.Host(make([][3]float32, 7))},
	}}))
	want := fmt.Sprintf("NAME PID FRAMES STEP TIME MEMORY ARRAYS sim %d 1 12 0.5 host density: volume, float64 (2, 1, 2) tracers: points, float32 (7, 3)", os.Getpid())
	devicetest.Equal(t, strings.Fields(noDisplay.Run(t, "attach").Stdout), strings.Fields(want))
	var all []struct {
		Name   string
		Arrays []struct{ Shape []int }
	}
	devicetest.Check(t, json.Unmarshal([]byte(noDisplay.Run(t, "attach", "--json").Stdout), &all))
	devicetest.Equal(t, []string{fmt.Sprint(all)}, []string{"[{sim [{[2 1 2]} {[7 3]}]}]"})
}

func TestAttachRefusals(t *testing.T) {
	livetest.PrivateFolder(t)
	out, open := filepath.Join(t.TempDir(), "out"), t.TempDir()
	devicetest.Check(t, os.Chmod(open, 0o755),
		publisher(t, "odd", live.Options{}).Publish(nil, cudamem.Host(make([][5]float32, 7))),
		publisher(t, "cube", live.Options{}).Publish(nil, box(2, 2, 2, make([]float32, 8)...)))
	publisher(t, "idle", live.Options{})
	for _, c := range []struct {
		exit            int
		env, args, word string
	}{
		{2, "", "../x -o OUT.png", "1 to 63"},
		{2, "", "-o OUT.png", "needs the NAME"},
		{2, "", "cube --json", "no NAME"},
		{2, "", "cube -o OUT.mp4", "--record"},
		{2, "", "cube -o OUT%d.png", "--record"},
		{2, "", "cube --record OUT.png", "%04d"},
		{2, "", "cube -o OUT.png --record OUT.mp4", "contradict"},
		{2, "", "cube --record OUT.mp4 --serve :0", "second viewer"},
		{2, "", "cube --fps 5", "--record"},
		{2, "", "cube -o OUT.png --timeout 5", "unit"},
		{2, "", "cube -o OUT.png --slice z=2", "0 to 1"},
		{1, "", "cube", "no display"},
		{1, "", "odd -o OUT.png", "odd: (7, 5) cannot be shown"},
		{1, "", "odd --record OUT%d.png", "odd: (7, 5) cannot be shown"},
		{1, "", "absent -o OUT.png --timeout 50ms", "no program has published absent"},
		{1, "", "idle -o OUT.png --timeout 500ms", "no frame"},
		{1, "CUGL_LIVE_DIR=" + open, "cube -o OUT.png", "mode 700"},
	} {
		r := noDisplay.With(strings.Fields(c.env)...).Run(t, strings.Fields("attach "+strings.ReplaceAll(c.args, "OUT", out))...)
		if r.Exit != c.exit || r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, c.word) {
			t.Errorf("cugl attach %s: got %+v, want exit %d and one line with %q", c.args, r, c.exit, c.word)
		}
	}
	if left := devicetest.Must(os.ReadDir(filepath.Dir(out))); len(left) > 0 {
		t.Errorf("the failures left %v", left)
	}
}

func TestAttachRecordsEveryStepInAFixedRange(t *testing.T) {
	livetest.PrivateFolder(t)
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		folder := t.TempDir()
		wait := env.Start(t, "attach", "sim", "--record", filepath.Join(folder, "%02d.png"), "--size", "40x40", "--colormap", "gray", "--nearest", "--range", "0:255")
		p := publisher(t, "sim", live.Options{Wait: true})
		for step := range 12 {
			devicetest.Check(t, p.Publish(nil, box(2, 2, 0, 0, float32(255*(1+step)), float32(20*step), 0)))
		}
		devicetest.Check(t, p.Close())
		if r := wait(); r.Exit != 0 || !strings.Contains(r.Stderr, "recorded 12 frames\n") {
			t.Fatalf("%+v", r)
		}
		for step := range 12 {
			if got := maintest.ReadPNG(t, filepath.Join(folder, fmt.Sprintf("%02d.png", step))).RGBAAt(10, 10).R; !near(got, byte(20*step), 2) {
				t.Errorf("step %d has the grey %d", step, got)
			}
		}
	})
}

func TestAttachFindsSavedLayersByName(t *testing.T) {
	livetest.PrivateFolder(t)
	folder := t.TempDir()
	state := filepath.Join(folder, "view.json")
	devicetest.Check(t, os.WriteFile(state, []byte(`{"version": 1, "layers": [
		{"name": "b", "kind": "image", "colors": "gray", "range": [0, 51]},
		{"name": "a", "kind": "image", "colors": "gray", "range": [0, 255]}]}`), 0o600))
	wait := noDisplay.Start(t, "attach", "sim", "--record", filepath.Join(folder, "%d.png"), "--size", "40x40", "--state", state, "--no-overlay")
	p := publisher(t, "sim", live.Options{Wait: true})
	steps := []struct {
		name string
		side int
		grey byte
	}{{"a", 2, 40}, {"a", 7, 40}, {"b", 5, 200}, {"a", 6, 40}, {"b", 9, 200}}
	for _, s := range steps {
		data := box(s.side, s.side, 0, slices.Repeat([]float32{40}, s.side*s.side)...)
		devicetest.Check(t, p.PublishFrame(nil, live.Frame{Arrays: []live.Array{{Name: s.name, Data: data}}}))
	}
	devicetest.Check(t, p.Close())
	if r := wait(); r.Exit != 0 {
		t.Fatalf("%+v", r)
	}
	for i, s := range steps {
		if got := maintest.ReadPNG(t, filepath.Join(folder, fmt.Sprintf("%d.png", i))).RGBAAt(20, 20); !near(got.R, s.grey, 2) || got.R != got.B {
			t.Errorf("step %d shows %s as %v, want the grey %d", i, s.name, got, s.grey)
		}
	}
}

func TestAttachFinishesAVideoAtCtrlC(t *testing.T) {
	gltest.NeedProgram(t, "ffprobe")
	livetest.PrivateFolder(t)
	out := filepath.Join(t.TempDir(), "run.mp4")
	process, wait := noDisplay.Process(t, "attach", "sim", "--record", out, "--size", "32x32")
	p := publisher(t, "sim", live.Options{Wait: true})
	for step := range 5 {
		devicetest.Check(t, p.Publish(nil, box(2, 2, 0, 0, 1, 2, float32(step))))
	}
	devicetest.Check(t, process.Signal(os.Interrupt))
	r := wait()
	frames, err := exec.Command("ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=nb_read_frames", "-of", "csv=p=0", out).Output()
	if r.Exit != 0 || err != nil || strings.TrimSpace(string(frames)) != "5" {
		t.Errorf("%+v; the video has %s frames: %v", r, frames, err)
	}
}

func TestAttachOutlivesItsProducers(t *testing.T) {
	livetest.PrivateFolder(t)
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		url, interrupt := env.With("DISPLAY=").Serve(t, "attach", "sim", "--serve", ":0", "--size", "40x40", "--no-overlay", "--nearest")
		page := devicetest.Must(remotetest.Dial(url))
		defer page.Close()
		expect := func(status string, want color.RGBA) {
			devicetest.Must(page.Topic("info", func(info remotetest.Topic) bool { return strings.Contains(string(info.Value), strconv.Quote(status)) }))
			devicetest.Must(page.Picture(func(p remotetest.Picture) bool {
				return want.A == 0 || p.Lossless && devicetest.Must(p.Decode()).RGBAAt(4, 4) == want
			}))
		}
		expect("waiting for sim", color.RGBA{})
		// The second image is smaller, so it fills the picture only if the camera follows.
		for i, side := range []int{50, 2} {
			p, shade := publisher(t, "sim", live.Options{}), color.RGBA{uint8(100 * i), 200, 50, 255}
			pixels := box(side, side, 0, slices.Repeat([]color.RGBA{shade}, side*side)...)
			devicetest.Check(t, p.PublishFrame(nil, live.Frame{Step: side, Time: 0.25, Arrays: []live.Array{{Name: "a", Data: pixels}}}))
			status := fmt.Sprintf("sim, step %d, time 0.25", side)
			expect(status, shade)
			devicetest.Check(t, p.Close())
			expect(status+": the producer is gone, and this is its last frame", shade)
		}
		if r := interrupt(); r.Exit != 0 || strings.Count(r.Stderr, "the producer is gone") != 2 {
			t.Errorf("%+v", r)
		}
	})
}

func TestAttachInAWindow(t *testing.T) {
	gltest.NeedDisplay(t)
	livetest.PrivateFolder(t)
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		state := filepath.Join(t.TempDir(), "state.json")
		ended := make(chan maintest.Result, 1)
		wait := env.Start(t, "attach", "sim", "--frames", "8", "--size", "64x64", "--save-state", state)
		go func() { ended <- wait() }()
		p, top := publisher(t, "sim", live.Options{}), float32(1)
		livetest.Eventually(t, "the window to close", func() bool {
			devicetest.Check(t, p.Publish(nil, box(2, 1, 2, 0, top, top/2, 0)))
			top += 1000
			return len(ended) > 0
		})
		if r := <-ended; r.Exit != 0 {
			t.Fatalf("%+v", r)
		}
		var saved struct {
			Layers []struct {
				Name, Kind string
				Range      [2]float32
			}
		}
		devicetest.Check(t, json.Unmarshal(devicetest.Must(os.ReadFile(state)), &saved))
		if l := saved.Layers; len(l) != 1 || l[0].Name != "sim" || l[0].Kind != "volume" || l[0].Range[1] < 1 {
			t.Errorf("the window ended with %+v", l)
		}
	})
}

// TestAttachToTheDemos records each from its start, and wants a picture that moves.
func TestAttachToTheDemos(t *testing.T) {
	demo := func(file string) string { return livetest.Source("demos/attach/" + file) }
	for name, command := range map[string]func(t *testing.T) []string{
		"attractor/numpy": func(t *testing.T) []string {
			return append(livetest.Python(t, "numpy"), demo("attractor.py"), "--numpy")
		},
		"attractor/cupy": func(t *testing.T) []string { return append(livetest.Python(t, "cupy"), demo("attractor.py")) },
		"reaction/torch": func(t *testing.T) []string { return append(livetest.Python(t, "torch"), demo("reaction.py")) },
		"spinodal/c++": func(t *testing.T) []string {
			return []string{livetest.Build(t, livetest.NVCC(t), "-arch=native", demo("spinodal.cu"), "-ldl")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			if !strings.HasSuffix(name, "numpy") {
				devicetest.NeedCUDA(t)
			}
			names, folder, words := livetest.PrivateFolder(t), t.TempDir(), command(t)
			producer := exec.CommandContext(t.Context(), words[0], words[1:]...)
			producer.Stderr = os.Stderr
			devicetest.Check(t, producer.Start())
			r := noDisplay.Run(t, "attach", filepath.Dir(name), "--record", filepath.Join(folder, "%d.png"), "--frames", "6",
				"--size", "160x120", "--background", "black", "--timeout", "1m")
			devicetest.Check(t, producer.Process.Signal(syscall.SIGKILL))
			if _ = producer.Wait(); r.Exit != 0 {
				t.Fatalf("%+v", r)
			}
			first, last := maintest.ReadPNG(t, filepath.Join(folder, "0.png")), maintest.ReadPNG(t, filepath.Join(folder, "5.png"))
			if covered := maintest.Share(last, func(r, g, b int) bool { return r+g+b > 30 }); covered < 0.01 || maintest.Changed(first, last) == 0 {
				t.Errorf("the last picture is covered to %.3f, and changed to %.3f", covered, maintest.Changed(first, last))
			}
			if r := noDisplay.Run(t, "attach"); r.Stdout != "" || len(devicetest.Must(os.ReadDir(names))) > 0 {
				t.Errorf("the killed producer is left behind: %+v", r)
			}
		})
	}
}
