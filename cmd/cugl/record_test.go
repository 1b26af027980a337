package main

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/videotest"
	"github.com/go-cugl/cugl/live"
	"github.com/go-cugl/cugl/viewer"
)

// recording is a run of attach --record over an older file, whose step n has the grey 10n.
type recording struct {
	*os.Process
	t            *testing.T
	wait         func() maintest.Result
	producer     *live.Publisher
	out, partial string
	state        string
	steps        int
}

func startRecording(t *testing.T, env maintest.Env, extension, size string) *recording {
	livetest.PrivateFolder(t)
	r := &recording{t: t, out: writeFile(t, "run"+extension, "older"), state: filepath.Join(t.TempDir(), "state.json")}
	r.partial = filepath.Join(filepath.Dir(r.out), "run.partial"+extension)
	r.Process, r.wait = env.Process(t, "attach", "sim", "--record", r.out, "--save-state", r.state,
		"--size", size, "--colormap", "gray", "--range", "0:255", "--nearest", "--no-overlay")
	r.producer = publisher(t, "sim", live.Options{Wait: true})
	return r
}

func (r *recording) publish(steps int) {
	for range steps {
		devicetest.Check(r.t, r.producer.Publish(nil, box(2, 2, 0, slices.Repeat([]float32{float32(10 * r.steps)}, 4)...)))
		r.steps++
	}
}

// settle waits until only the newest frame is missing from the disk, and returns ffmpeg's process.
func (r *recording) settle() int {
	livetest.Eventually(r.t, "the frames to reach the file", func() bool {
		return videotest.Probe(r.partial, "stream=nb_read_packets") == strconv.Itoa(r.steps-1)
	})
	return childOf(r.t, r.Pid)
}

func childOf(t *testing.T, parent int) int {
	for _, path := range devicetest.Must(filepath.Glob("/proc/[0-9]*/stat")) {
		var pid, ppid int
		var state string
		stat, _ := os.ReadFile(path) // it may have ended
		if _, err := fmt.Sscanf(string(stat), "%d (ffmpeg) %s %d", &pid, &state, &ppid); err == nil && ppid == parent {
			return pid
		}
	}
	t.Fatal("there is no ffmpeg")
	return 0
}

func (r *recording) wantSteps(path string, count int) {
	r.t.Helper()
	pixels := videotest.Corners(r.t, path)
	for i, pixel := range pixels {
		if !near(pixel[1], byte(10*i), 4) {
			r.t.Errorf("frame %d is %v", i, pixel)
		}
	}
	if len(pixels) != count {
		r.t.Errorf("%s has %d frames, want %d", path, len(pixels), count)
	}
	if path != r.out {
		wantContent(r.t, r.out, "older")
	}
}

func wantContent(t *testing.T, path, content string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != content {
		t.Errorf("%s has become %.40q: %v", path, got, err)
	}
}

func wantState(t *testing.T, path string) {
	t.Helper()
	if state, err := viewer.ReadState(path); !strings.Contains(string(state.JSON), `"kind"`) {
		t.Errorf("want a state with a layer, got %q: %v", state.JSON, err)
	}
}

// hearHangups undoes nohup for the programs that the test starts.
func hearHangups(t *testing.T) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(hangups) })
}

func TestSignalsToTheWholeJobFinishARecording(t *testing.T) {
	hearHangups(t)
	videotest.Each(t, func(t *testing.T, extension string) {
		for _, signals := range [][]syscall.Signal{{syscall.SIGTERM}, {syscall.SIGHUP, syscall.SIGTERM}} {
			r := startRecording(t, noDisplay, extension, "32x32")
			r.publish(6)
			ffmpeg := r.settle()
			for _, s := range signals {
				devicetest.Check(t, syscall.Kill(ffmpeg, s))
			}
			r.publish(1)
			for _, s := range signals {
				devicetest.Check(t, r.Signal(s))
			}
			if result := r.wait(); result.Exit != 0 || !strings.Contains(result.Stderr, "recorded 7 frames\n") {
				t.Fatalf("%v: %+v", signals, result)
			}
			r.wantSteps(r.out, 7)
			wantState(t, r.state)
			devicetest.Equal(t, videotest.Names(filepath.Dir(r.out)), []string{"run" + extension})
		}
	})
}

func TestKillingAWholeJobLeavesAllButTheNewestFrame(t *testing.T) {
	videotest.Each(t, func(t *testing.T, extension string) {
		r := startRecording(t, noDisplay, extension, "32x32")
		r.publish(6)
		devicetest.Check(t, syscall.Kill(r.settle(), syscall.SIGKILL), r.Kill())
		r.wait()
		r.wantSteps(r.partial, 5)
	})
}

func TestFFmpegsDeathIsToldWithATrueCount(t *testing.T) {
	videotest.Each(t, func(t *testing.T, extension string) {
		r := startRecording(t, noDisplay, extension, "32x32")
		r.publish(6)
		devicetest.Check(t, syscall.Kill(r.settle(), syscall.SIGKILL))
		r.publish(1)
		devicetest.Check(t, r.producer.Close())
		result := r.wait()
		if result.Exit != 1 || !strings.HasSuffix(result.Stderr, "ffmpeg: signal: killed; "+r.partial+" holds 5 frames\n") || strings.Contains(result.Stderr, "recorded") {
			t.Errorf("%+v", result)
		}
		r.wantSteps(r.partial, 5)
		wantState(t, r.state)
	})
}

func TestFullDiskEndsARecordingWithATrueCount(t *testing.T) {
	gltest.NeedProgram(t, "ffmpeg")
	r := startRecording(t, noDisplay.With("PATH="+videotest.Cramped(t, 3000, "")), ".mp4", "32x32")
	r.publish(25)
	devicetest.Check(t, r.producer.Close())
	result := r.wait()
	if result.Exit != 1 || strings.Contains(result.Stderr, "recorded") {
		t.Errorf("%+v", result)
	}
	r.wantSteps(videotest.Kept(t, result.Stderr))
}

func TestSecondSignalEndsAStuckRecording(t *testing.T) {
	gltest.NeedProgram(t, "ffmpeg")
	r := startRecording(t, noDisplay, ".mp4", "256x256") // a frame is more than a pipe holds
	r.publish(3)
	ffmpeg := r.settle()
	devicetest.Check(t, syscall.Kill(ffmpeg, syscall.SIGSTOP))
	r.publish(1)
	ended := make(chan maintest.Result, 1)
	go func() { ended <- r.wait() }()
	livetest.Eventually(t, "the process to end", func() bool {
		_ = r.Signal(syscall.SIGTERM) // it may just have ended
		time.Sleep(100 * time.Millisecond)
		return len(ended) > 0
	})
	if result := <-ended; result.Exit != 128+int(syscall.SIGTERM) {
		t.Errorf("%+v", result)
	}
	// Left alone in the middle of a frame, ffmpeg writes out the one before.
	_ = syscall.Kill(ffmpeg, syscall.SIGCONT) // the system may have done so
	livetest.Eventually(t, "ffmpeg to finish", func() bool { return videotest.Probe(r.partial, "stream=nb_read_packets") == "3" })
	r.wantSteps(r.partial, 3)
}

// stopRender signals an endless turntable once the file at sign has that many bytes.
func stopRender(t *testing.T, s syscall.Signal, out, sign string, size int64, flags ...string) maintest.Result {
	t.Helper()
	process, wait := noDisplay.Process(t, append([]string{"render", plainFile(t), "--turntable", "--frames", "9999999", "--size", "32x32", "-o", out}, flags...)...)
	livetest.Eventually(t, sign, func() bool {
		info, err := os.Stat(filepath.Join(filepath.Dir(out), sign))
		return err == nil && info.Size() >= size
	})
	devicetest.Check(t, process.Signal(s))
	r := wait()
	if r.Exit != 130 || !strings.Contains(r.Stderr, "cugl: interrupted; ") {
		t.Fatalf("%+v", r)
	}
	return r
}

func TestInterruptLeavesWholePictures(t *testing.T) {
	t.Parallel()
	older := writeFile(t, "9999990.png", "older")
	folder := filepath.Dir(older)
	r := stopRender(t, syscall.SIGINT, filepath.Join(folder, "%d.png"), "2.png", 1)
	count := len(videotest.Names(folder)) - 1
	for i := range count {
		maintest.ReadPNG(t, filepath.Join(folder, fmt.Sprint(i, ".png")))
	}
	if !strings.HasSuffix(r.Stderr, fmt.Sprintf(" hold %d frames, and an older sequence has left %s\n", count, older)) {
		t.Errorf("%d pictures were left: %+v", count, r)
	}
}

func TestInterruptKeepsTheFramesAndTheOlderVideo(t *testing.T) {
	hearHangups(t)
	videotest.Each(t, func(t *testing.T, extension string) {
		out, state := writeFile(t, "out"+extension, "older"), filepath.Join(t.TempDir(), "state.json")
		s := map[string]syscall.Signal{".mp4": syscall.SIGTERM, ".webm": syscall.SIGHUP, ".mov": syscall.SIGINT}[extension]
		partial, frames := videotest.Kept(t, stopRender(t, s, out, "out.partial"+extension, 2000, "--save-state", state).Stderr)
		if got := len(videotest.Corners(t, partial)); got != frames {
			t.Errorf("%s has %d frames, not %d", partial, got, frames)
		}
		wantContent(t, out, "older")
		wantState(t, state)
	})
}

func TestHangupSavesAView(t *testing.T) {
	hearHangups(t)
	folder := t.TempDir()
	out, state := filepath.Join(folder, "out.png"), filepath.Join(folder, "state.json")
	page, process, wait := servedProcess(t, "view", plainFile(t), "--size", "32x32", "-o", out, "--save-state", state)
	page.Close()
	devicetest.Check(t, process.Signal(syscall.SIGHUP))
	if r := wait(); r.Exit != 0 || drawnShare(maintest.ReadPNG(t, out)) == 0 {
		t.Errorf("%+v", r)
	}
	wantState(t, state)
}

func TestAttachThatShowedNothingKeepsTheState(t *testing.T) {
	livetest.PrivateFolder(t)
	const content = `{"version": 1, "layers": [{"mode": "mip"}]}`
	state := writeFile(t, "state.json", content)
	_, interrupt := noDisplay.Serve(t, "attach", "absent", "--serve", ":0", "--state", state, "--save-state", state)
	if r := interrupt(); r.Exit != 0 || !strings.Contains(r.Stderr, "stays as it is") {
		t.Errorf("%+v", r)
	}
	wantContent(t, state, content)
}

func TestAPictureThatFailsEndsAnIdleRecording(t *testing.T) {
	livetest.PrivateFolder(t)
	folder := t.TempDir()
	wait := noDisplay.Start(t, "attach", "sim", "--record", filepath.Join(folder, "%d.png"), "--size", "16x16")
	p := publisher(t, "sim", live.Options{Wait: true})
	devicetest.Check(t, publishStep(p, 1), os.Mkdir(filepath.Join(folder, "2.png"), 0o777), publishStep(p, 2), publishStep(p, 3))
	if r := wait(); r.Exit != 1 || !strings.Contains(r.Stderr, "2.png: it is not a regular file") || !strings.HasSuffix(r.Stderr, "hold 2 frames\n") {
		t.Errorf("%+v", r)
	}
	devicetest.Equal(t, videotest.Names(folder), []string{"0.png", "1.png", "2.png"})
}
