package main

import (
	"encoding/json"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/live"
)

// stepColor lets a picture be read as the step that it shows.
func stepColor(step int) color.RGBA { return color.RGBA{uint8(step), uint8(step >> 8), 200, 255} }

func publishStep(p *live.Publisher, step int, others ...live.Array) error {
	shade := live.Array{Name: "shade", Data: box(2, 2, 0, slices.Repeat([]color.RGBA{stepColor(step)}, 4)...)}
	return p.PublishFrame(nil, live.Frame{Step: step, Arrays: append(others, shade)})
}

// publishSteps runs a producer in the background, and counts the calls that have returned.
func publishSteps(t *testing.T, p *live.Publisher, last int, others ...live.Array) *atomic.Int64 {
	var done atomic.Int64
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for step := 1; step <= last && publishStep(p, step, others...) == nil; step++ {
			done.Add(1)
			time.Sleep(time.Millisecond)
		}
		_ = p.Close()
	}()
	t.Cleanup(func() { _ = p.Close(); <-ended })
	return &done
}

// attachedPage is a browser's view of the name sim.
type attachedPage struct {
	*remotetest.Client
	t *testing.T
}

func attachPage(t *testing.T) attachedPage { return attachPageWith(t, noDisplay) }

func attachPageWith(t *testing.T, env maintest.Env) attachedPage {
	livetest.PrivateFolder(t)
	url, _ := env.Serve(t, "attach", "sim", "--serve", ":0", "--size", "40x40", "--no-overlay", "--nearest")
	page := attachedPage{devicetest.Must(remotetest.Dial(url)), t}
	t.Cleanup(page.Close)
	return page
}

func (p attachedPage) do(action string) {
	devicetest.Must(p.Send(map[string]any{"type": "do", "action": action}))
}

// status waits for one that is wanted.
func (p attachedPage) status(paused bool, wanted func(string) bool) string {
	p.t.Helper()
	var info struct {
		Paused bool
		Status string
	}
	if _, err := p.Topic("info", func(topic remotetest.Topic) bool {
		return json.Unmarshal(topic.Value, &info) == nil && info.Paused == paused && wanted(info.Status)
	}); err != nil {
		p.t.Fatalf("%v; the last was %+v", err, info)
	}
	return info.Status
}

// expect waits until the status names a step with a remark, and the picture is that step's.
func (p attachedPage) expect(paused bool, step int, remark string) {
	p.t.Helper()
	p.status(paused, func(status string) bool { return status == fmt.Sprint("sim, step ", step, remark) })
	devicetest.Must(p.Picture(func(p remotetest.Picture) bool {
		return p.Lossless && devicetest.Must(p.Decode()).RGBAAt(20, 20) == stepColor(step)
	}))
}

// pause gives the step that the first paused status names.
func (p attachedPage) pause() (step int) {
	p.t.Helper()
	p.status(false, func(status string) bool { return strings.HasPrefix(status, "sim, step") })
	p.do("pause")
	devicetest.Must(fmt.Sscanf(p.status(true, func(string) bool { return true }), "sim, step %d", &step))
	return step
}

func TestAttachPausesAtTheStepThatItNames(t *testing.T) {
	page := attachPage(t)
	publishSteps(t, publisher(t, "sim", live.Options{}), 1<<16-1)
	for range 3 {
		page.expect(true, page.pause(), "")
		page.do("play")
		time.Sleep(statusInterval / 2)
	}
}

func TestAttachStepsAWaitingProducerByOne(t *testing.T) {
	page := attachPage(t)
	done := publishSteps(t, publisher(t, "sim", live.Options{Wait: true}), 1<<16-1)
	first := page.pause()
	for step := first; step < first+4; step++ {
		page.expect(true, step, "")
		if ahead := int(done.Load()); ahead > step {
			t.Fatalf("at step %d the producer has gone on from step %d", step, ahead)
		}
		page.do("step")
	}
}

func TestAttachFollowsProducersWhilePaused(t *testing.T) {
	page := attachPage(t)
	p := publisher(t, "sim", live.Options{})
	publish := func(first, last int) {
		for step := first; step <= last; step++ {
			devicetest.Check(t, publishStep(p, step))
		}
	}
	publish(1, 1)
	page.expect(true, page.pause(), "")
	publish(2, 50)
	page.do("step")
	page.expect(true, 50, "")

	page.do("step") // which waits for a frame
	time.Sleep(statusInterval)
	publish(51, 51)
	page.expect(true, 51, "")

	publish(52, 60)
	devicetest.Check(t, p.Close())
	page.expect(true, 51, ": the producer is gone, and one more step shows its last frame")
	page.do("step")
	page.expect(true, 60, ": the producer is gone, and this is its last frame")

	const returned = ": a new producer is running, and this frame is from an earlier one"
	p = publisher(t, "sim", live.Options{})
	publish(100, 110)
	page.expect(true, 60, returned)
	devicetest.Check(t, p.Close())
	page.expect(true, 60, ": the producer is gone, and one more step shows its last frame")
	p = publisher(t, "sim", live.Options{})
	publish(200, 205)
	page.expect(true, 60, returned)
	page.do("play")
	page.expect(false, 205, "")
}

// recordSteps runs a recorder of the name sim, and gives the steps that its pictures show.
func recordSteps(t *testing.T, flags ...string) (steps []int, r maintest.Result) {
	folder := t.TempDir()
	r = noDisplay.Run(t, append([]string{"attach", "sim", "--record", filepath.Join(folder, "%03d.png"), "--size", "16x16", "--no-overlay"}, flags...)...)
	for _, file := range devicetest.Must(filepath.Glob(folder + "/*.png")) {
		steps = append(steps, int(maintest.ReadPNG(t, file).RGBAAt(8, 8).R))
	}
	return steps, r
}

func TestAttachKeepsAWaitingProducerForTheRecorder(t *testing.T) {
	livetest.PrivateFolder(t)
	done := publishSteps(t, publisher(t, "sim", live.Options{Wait: true}), 5)
	snapshot := noDisplay.Picture(t, "attach", "sim", "--size", "16x16", "--no-overlay")
	devicetest.Equal(t, []any{snapshot.RGBAAt(8, 8), done.Load()}, []any{stepColor(1), int64(0)})
	steps, r := recordSteps(t)
	if devicetest.Equal(t, steps, []int{1, 2, 3, 4, 5}); r.Exit != 0 || !strings.Contains(r.Stderr, "recorded 5 frames\n") {
		t.Errorf("%+v", r)
	}
}

func TestAttachKeepsAWaitingProducerWhenARecorderFails(t *testing.T) {
	livetest.PrivateFolder(t)
	cube := live.Array{Name: "cube", Data: box(2, 2, 2, make([]float32, 8)...)}
	done := publishSteps(t, publisher(t, "sim", live.Options{Wait: true}), 3, cube)
	if _, r := recordSteps(t, "--slice", "z=9"); r.Exit != 2 || done.Load() != 0 {
		t.Errorf("%d steps were lost to %+v", done.Load(), r)
	}
	if _, r := recordSteps(t, "--frames", "1"); r.Exit != 0 {
		t.Fatalf("%+v", r)
	}
	livetest.Eventually(t, "a recording that is complete to free the producer", func() bool { return done.Load() == 3 })
}

func TestAttachCountsTheFramesBeforeARecording(t *testing.T) {
	livetest.PrivateFolder(t)
	p := publisher(t, "sim", live.Options{})
	for step := 1; step <= 30; step++ {
		devicetest.Check(t, publishStep(p, step))
	}
	steps, r := recordSteps(t, "--frames", "1")
	if devicetest.Equal(t, steps, []int{30}); !strings.Contains(r.Stderr, "missed 29 before them;") {
		t.Errorf("%+v", r)
	}
}

func TestAttachSavesWhatItCanShow(t *testing.T) {
	livetest.PrivateFolder(t)
	odd := live.Array{Name: "odd", Data: cudamem.Host(make([][5]float32, 7))}
	p := publisher(t, "sim", live.Options{Wait: true})
	go func() {
		_ = publishStep(p, 1, odd)
		_ = p.PublishFrame(nil, live.Frame{Arrays: []live.Array{odd}})
		_ = publishStep(p, 3, odd)
		_ = publishStep(p, 4, odd, live.Array{Name: "thin", Data: box(2, 2, 1, make([]float32, 4)...)})
		_ = p.Close()
	}()
	devicetest.Equal(t, []color.RGBA{noDisplay.Picture(t, "attach", "sim", "--size", "16x16", "--no-overlay").RGBAAt(8, 8)}, []color.RGBA{stepColor(1)})
	steps, r := recordSteps(t, "--background", "black", "--slice", "z=9")
	if r.Exit != 0 || len(steps) != 4 || strings.Count(r.Stderr, "odd: (7, 5) cannot be shown") != 1 || !strings.Contains(r.Stderr, "thin: ") {
		t.Fatalf("it recorded %v: %+v", steps, r)
	}
	devicetest.Equal(t, steps[:3], []int{1, 0, 3})
}

// startPython runs a script that publishes sim, until the test ends.
func startPython(t *testing.T, script string) *os.Process {
	livetest.PrivateFolder(t)
	python := livetest.Python(t, "numpy")
	producer := exec.CommandContext(t.Context(), python[0], append(python[1:], "-c", "import numpy, signal, cugl_live\n"+script+"\nsignal.pause()")...)
	producer.Stderr = os.Stderr
	devicetest.Check(t, producer.Start())
	t.Cleanup(func() { _ = producer.Wait() })
	livetest.Eventually(t, "the frame", func() bool {
		all := devicetest.Must(subscribe.List(livetest.Patience))
		return len(all) == 1 && all[0].Newest.Count > 0
	})
	return producer.Process
}

func TestAttachShowsNoMaskedCell(t *testing.T) {
	black, white, navy := color.RGBA{A: 255}, color.RGBA{255, 255, 255, 255}, color.RGBA{0, 0, 128, 255}
	for name, array := range map[string]string{
		"integers": "[[0, 7], [7, -9999]], mask=[[0, 0], [0, 1]]",
		"bools":    "[[0, 1], [1, 1]], bool, mask=[[0, 0], [0, 1]]",
		"colours":  "numpy.array([[255, 255], [0, 255]], 'u1')[..., None].repeat(3, 2), mask=[0] * 5 + [1] + [0] * 6",
	} {
		t.Run(name, func(t *testing.T) {
			startPython(t, "cugl_live.publish('sim', numpy.ma.array("+array+"))")
			img := noDisplay.Picture(t, strings.Fields("attach sim --size 40x40 --nearest --no-overlay --colormap gray --background navy")...)
			devicetest.Equal(t, []color.RGBA{img.RGBAAt(10, 10), img.RGBAAt(30, 10), img.RGBAAt(10, 30), img.RGBAAt(30, 30)}, []color.RGBA{white, navy, black, white})
		})
	}
}

func TestAttachSaysWhyAProducerGivesNothing(t *testing.T) {
	producer := startPython(t, "cugl_live.publish('sim', numpy.eye(2))")
	expect := func(why string) {
		t.Helper()
		r := noDisplay.Run(t, "attach", "sim", "-o", filepath.Join(t.TempDir(), "out.png"), "--timeout", "1500ms")
		if r.Exit != 1 || !strings.Contains(r.Stderr, "sim gave no frame in 1.5s: "+why) {
			t.Errorf("want %q, got %+v", why, r)
		}
	}
	folder := devicetest.Must(wire.OpenFolder())
	defer folder.Close()
	for range wire.MaxViewers {
		socket, _, err := folder.Dial(wire.Address{Name: "sim"})
		devicetest.Check(t, err)
		defer socket.Close()
	}
	expect("the producer already has 16 viewers")
	devicetest.Check(t, producer.Signal(syscall.SIGSTOP))
	expect("the producer is stopped")
}
