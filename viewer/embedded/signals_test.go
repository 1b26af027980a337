package embedded

import (
	"errors"
	"flag"
	"fmt"
	"image/color"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/testkit/maintest"
)

// signalledProgram is a user's program that gets a signal in its third update.
func signalledProgram() {
	opts := Options{Width: 16, Height: 16, Frames: 1 << 30, Background: color.White}
	opts.BindFlags(flag.CommandLine)
	number := flag.Int("signal", 0, "")
	stuck, handles := flag.Bool("stuck", false, ""), flag.Bool("handles", false, "")
	flag.Parse()
	v, err := openViewer(opts)
	if err != nil {
		log.Fatal(err)
	}
	own := make(chan os.Signal, 1)
	if *handles {
		signal.Notify(own, syscall.Signal(*number))
	}
	send := func() error { return syscall.Kill(os.Getpid(), syscall.Signal(*number)) }
	err = v.Run(func(f *Frame) error {
		if f.Index != 2 {
			return nil
		}
		err := send()
		if *stuck {
			for range 200 {
				time.Sleep(100 * time.Millisecond)
				_ = send()
			}
			os.Exit(1)
		}
		if *handles {
			<-own
			v.Stop()
		}
		return err
	})
	fmt.Println("Run gave", err, errors.Is(err, ErrInterrupted))
}

func TestSignalsSaveTheOutput(t *testing.T) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP) // under nohup, the program would inherit ignoring it
	defer signal.Stop(hangups)
	for args, want := range map[string]string{
		"-signal 1 -serve :0": "<nil> false\n",
		"-signal 2 -serve :0": "<nil> false\n",
		"-signal 15":          "of 1073741824 true\n",
		"-signal 15 -handles": "<nil> false\n",
	} {
		out := filepath.Join(t.TempDir(), "out.png")
		r := maintest.Env{}.Run(t, append(strings.Fields(args), "-o", out)...)
		if r.Exit != 0 || !strings.HasSuffix(r.Stdout, want) || maintest.Share(maintest.ReadPNG(t, out), isWhite) != 1 {
			t.Errorf("%s: %+v", args, r)
		}
	}
}

func TestSignalsKillAProgramThatIsStuckOrHasNoOutput(t *testing.T) {
	for _, args := range [][]string{{"-stuck", "-o", filepath.Join(t.TempDir(), "out.png")}, {"-serve", ":0"}} {
		if r := (maintest.Env{}).Run(t, append(args, "-signal", "15")...); r.Exit != -1 || strings.Contains(r.Stdout, "Run gave") {
			t.Errorf("%v: %+v", args, r)
		}
	}
}

func TestOutputCannotReplaceTheState(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.png")
	check(t, os.WriteFile(path, []byte(`{"version": 1}`), 0o666))
	_, err := openViewer(Options{State: path, Output: path})
	refused(t, err, ErrOptions, "replace")
}

func TestFailingTimelineEndsOnlyARunThatNobodyWatches(t *testing.T) {
	gone := errors.New("the file is gone")
	for serve, want := range map[string]error{"": gone, ":0": nil} {
		var notices strings.Builder
		v := open(t, Options{Frames: 5, Serve: serve, Notices: &notices, Links: &notices})
		check(t, v.SetTimeline(Timeline{Frames: 4, Rate: 60, Show: func(frame int) error { return map[int]error{2: gone}[frame] }}))
		if err := v.Run(nil); !errors.Is(err, want) || want == nil && strings.Count(notices.String(), "Holding frame 1: the file is gone") != 1 {
			t.Errorf("serving %q: %v, after %q", serve, err, &notices)
		}
		check(t, v.Close())
	}
}
