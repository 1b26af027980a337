package embedded

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/videotest"
)

func recorder(t *testing.T, opts Options) *Viewer {
	t.Helper()
	opts.Width, opts.Height, opts.Notices, opts.Links = 16, 16, io.Discard, io.Discard
	v, err := openViewer(opts)
	check(t, err)
	t.Cleanup(func() { check(t, v.Close()) })
	return v
}

// paint makes frame i's background 20 i.
func paint(v *Viewer, f *Frame) error {
	return v.SetState(fmt.Appendf(nil, `{"background": "#%02x%02[1]x%02[1]x"}`, 20*f.Index))
}

func TestVideoHasEveryUpdateAtItsRate(t *testing.T) {
	videotest.Each(t, func(t *testing.T, extension string) {
		out := filepath.Join(t.TempDir(), "run"+extension)
		v := recorder(t, Options{Output: out, Frames: 5, Rate: 4})
		check(t, v.Run(func(f *Frame) error {
			if f.Dt != 0.25 || f.Time != float64(f.Index)/4 {
				t.Errorf("%+v", f)
			}
			return paint(v, f)
		}))
		pixels := videotest.Corners(t, out)
		for i, p := range pixels {
			if math.Abs(float64(p[1])-float64(20*i)) > 3 {
				t.Errorf("frame %d is %v", i, p)
			}
		}
		if rate := videotest.Probe(out, "stream=r_frame_rate"); len(pixels) != 5 || rate != "4/1" {
			t.Errorf("%d frames at %s", len(pixels), rate)
		}
		refused(t, v.Run(nil), ErrOptions, "earlier Run")
	})
}

func TestRecordingThatIsCutShortKeepsBothFiles(t *testing.T) {
	gltest.NeedProgram(t, "ffmpeg")
	out := filepath.Join(t.TempDir(), "run.mp4")
	check(t, os.WriteFile(out, []byte("older"), 0o666))
	v := recorder(t, Options{Output: out})
	err := v.Run(func(f *Frame) error { return map[int]error{3: io.ErrUnexpectedEOF}[f.Index] })
	signalled := maintest.Env{}.Run(t, "-signal", "15", "-o", out).Stdout
	if !errors.Is(err, io.ErrUnexpectedEOF) || !strings.HasSuffix(signalled, " true\n") || string(devicetest.Must(os.ReadFile(out))) != "older" {
		t.Fatal(err, signalled)
	}
	for _, message := range []string{err.Error(), signalled} {
		if partial, frames := videotest.Kept(t, message); frames < 3 || len(videotest.Corners(t, partial)) != frames {
			t.Error(message)
		}
	}
	if r := (maintest.Env{}).Run(t, "-signal", "2", "-serve", ":0", "-o", out); !strings.HasSuffix(r.Stdout, "<nil> false\n") || len(videotest.Corners(t, out)) < 3 {
		t.Errorf("a signal did not finish a watched recording: %+v", r)
	}
}

func TestRecordingLengths(t *testing.T) {
	for want, prepare := range map[int]func(*Viewer) error{
		10: func(*Viewer) error { return nil },
		6: func(v *Viewer) error {
			return v.SetTimeline(Timeline{Frames: 3, Rate: 1, Show: func(int) error { return nil }})
		},
		4: func(v *Viewer) error {
			return v.SetState([]byte(`{"keyframes": [{"time": 0}, {"time": 1.5, "zoom": 2}]}`))
		},
	} {
		folder := t.TempDir()
		v := recorder(t, Options{Output: filepath.Join(folder, "f%02d.png"), Rate: 2})
		_, _, err := addBrick(v)
		check(t, err, prepare(v), v.Run(nil), v.Close())
		if names := videotest.Names(folder); len(names) != want || names[0] != "f00.png" {
			t.Errorf("got %v, want %d", names, want)
		}
	}
}

func TestNumberedPicturesMixWithNoOlderOnes(t *testing.T) {
	folder := t.TempDir()
	opts := Options{Output: filepath.Join(folder, "%d.png"), Frames: 4}
	run := func(stopAt int) error {
		v := recorder(t, opts)
		return errors.Join(v.Run(func(f *Frame) error {
			if f.Index == stopAt {
				v.Stop()
			}
			return paint(v, f)
		}), v.Close())
	}
	check(t, run(-1))
	if err := run(1); err == nil || !strings.Contains(err.Error(), "older sequence has left") {
		t.Errorf("stopping early gave %v", err)
	}
	opts.Frames = 3
	opts.BindFlags(flag.NewFlagSet("", flag.ContinueOnError))
	if _, err := openViewer(opts); err == nil || !strings.Contains(err.Error(), "3.png would be left over") || !strings.HasSuffix(err.Error(), " -o-overwrite") {
		t.Errorf("a shorter sequence gave %v", err)
	}
	opts.Overwrite = true
	check(t, run(1))
	devicetest.Equal(t, videotest.Names(folder), []string{"0.png", "1.png"})
	if got := maintest.ReadPNG(t, filepath.Join(folder, "1.png")).RGBAAt(0, 0); got.R != 20 {
		t.Errorf("picture 1 is %v", got)
	}
}

func TestBadRecordings(t *testing.T) {
	for word, opts := range map[string]Options{
		"even":      {Output: "a.mp4", Width: 33, Height: 32},
		"one place": {Output: "%d-%d.png"},
		".webm":     {Output: "a.avi"},
		"Rate":      {Output: "a.mp4", Rate: math.NaN()},
	} {
		_, err := openViewer(opts)
		refused(t, err, ErrOptions, word)
	}
}

func TestAProgramKeepsItsOwnFlags(t *testing.T) {
	var opts Options
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	opts.BindFlags(flags)
	own, _ := flags.Int("fps", 0, ""), flags.Bool("overwrite", false, "")
	if check(t, flags.Parse([]string{"-fps", "7", "-o-fps", "8", "-o-overwrite"})); *own != 7 || opts.Rate != 8 || !opts.Overwrite {
		t.Errorf("%d, %+v", *own, opts)
	}
}
