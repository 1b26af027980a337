// Package maintest tests a main package from outside, by starting its test
// binary again as the program. That needs no Go on the machine.
package maintest

import (
	"bufio"
	"context"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
)

const (
	marker   = "CUGL_TEST_AS_MAIN"
	ulimit   = "CUGL_TEST_ULIMIT="
	under    = "CUGL_TEST_UNDER="
	patience = 3 * time.Minute
)

// Main is the body of TestMain. It starts a display for the tests if there is none.
func Main(m *testing.M, main func()) {
	if os.Getenv(marker) != "" {
		main()
		os.Exit(0)
	}
	os.Exit(gltest.RunWithDisplay(m))
}

// Env holds settings, as NAME=VALUE, on top of the test's own environment.
type Env []string

// Each runs test as a subtest on the CPU, on the staged route from a card, and on
// the best route from a card.
func Each(t *testing.T, test func(t *testing.T, env Env)) {
	t.Helper()
	for _, setup := range [][3]string{{"cpu", "cpu", ""}, {"cuda-staged", "cuda", "staged"}, {"cuda", "cuda", ""}} {
		devicetest.Subtest(t, setup[0], func(t *testing.T) {
			if setup[1] == "cuda" {
				devicetest.NeedCUDA(t)
			}
			test(t, Env{"CUGL_DEVICE=" + setup[1], "CUGL_ROUTE=" + setup[2]})
		})
	}
}

// With adds settings.
func (e Env) With(settings ...string) Env { return append(e[:len(e):len(e)], settings...) }

// Limited starts the program under ulimit -v or -d.
func (e Env) Limited(flag string, mebibytes int) Env {
	return e.With(fmt.Sprint(ulimit, flag, " ", mebibytes<<10))
}

// Under has a launcher such as mpirun start the program.
func (e Env) Under(words ...string) Env { return e.With(under + strings.Join(words, "\n")) }

// Result is what a program left when it ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Start starts the program, and returns the function that waits for it.
func (e Env) Start(t testing.TB, args ...string) (wait func() Result) {
	t.Helper()
	_, wait = e.Process(t, args...)
	return wait
}

// Process is Start for a program that is to get signals.
func (e Env) Process(t testing.TB, args ...string) (process *os.Process, wait func() Result) {
	t.Helper()
	return e.process(t, io.Discard, args)
}

// Serve starts a program that prints a URL first. interrupt sends Ctrl-C and waits.
func (e Env) Serve(t testing.TB, args ...string) (url string, interrupt func() Result) {
	t.Helper()
	url, process, wait := e.ServeProcess(t, args...)
	return url, func() Result {
		devicetest.Check(t, process.Signal(os.Interrupt))
		return wait()
	}
}

// ServeProcess is Serve for a program that is to get other signals.
func (e Env) ServeProcess(t testing.TB, args ...string) (url string, process *os.Process, wait func() Result) {
	t.Helper()
	printed, out := io.Pipe()
	process, result := e.process(t, out, args)
	ended := make(chan Result, 1)
	go func() { ended <- result(); _ = out.Close() }()
	url, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatalf("%q: %+v", args, <-ended)
	}
	go func() { _, _ = io.Copy(io.Discard, printed) }()
	return strings.TrimSpace(url), process, func() Result { return <-ended }
}

func (e Env) process(t testing.TB, echo io.Writer, args []string) (process *os.Process, wait func() Result) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	words := append([]string{devicetest.Must(os.Executable())}, args...)
	for _, setting := range e {
		if limit, is := strings.CutPrefix(setting, ulimit); is {
			words = append([]string{"sh", "-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, words...)
		} else if launcher, is := strings.CutPrefix(setting, under); is {
			words = append(strings.Split(launcher, "\n"), words...)
		}
	}
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	if len(words) > 1+len(args) { // a launcher that is killed leaves what it has started
		command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	}
	command.Env = append(os.Environ(), e.With(marker+"=1")...)
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = io.MultiWriter(&stdout, echo), &stderr
	devicetest.Check(t, command.Start())
	return command.Process, func() Result {
		_ = command.Wait() // the exit code tells
		return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
	}
}

// Run runs the program to its end.
func (e Env) Run(t testing.TB, args ...string) Result {
	t.Helper()
	return e.Start(t, args...)()
}

// Picture runs the program with -o, and returns what it drew.
func (e Env) Picture(t testing.TB, args ...string) *image.RGBA {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.png")
	if r := e.Run(t, append(args[:len(args):len(args)], "-o", path)...); r.Exit != 0 {
		t.Fatalf("%q: %+v", args, r)
	}
	return ReadPNG(t, path)
}

// ReadPNG reads a picture.
func ReadPNG(t testing.TB, path string) *image.RGBA {
	t.Helper()
	file, err := os.Open(path)
	devicetest.Check(t, err)
	decoded, err := png.Decode(file)
	devicetest.Check(t, err, file.Close())
	img := image.NewRGBA(decoded.Bounds())
	draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
	return img
}

// Share is the fraction of the pixels that match.
func Share(img *image.RGBA, match func(r, g, b int) bool) float64 {
	count := 0
	for p := img.Pix; len(p) > 0; p = p[4:] {
		if match(int(p[0]), int(p[1]), int(p[2])) {
			count++
		}
	}
	return float64(4*count) / float64(len(img.Pix))
}

// Changed is the fraction of the pixels in which a channel differs by more than
// 16, or 1 if the sizes differ.
func Changed(a, b *image.RGBA) float64 {
	if a.Rect != b.Rect {
		return 1
	}
	count := 0
	for i := 0; i < len(a.Pix); i += 4 {
		for channel := i; channel < i+3; channel++ {
			if max(a.Pix[channel], b.Pix[channel])-min(a.Pix[channel], b.Pix[channel]) > 16 {
				count++
				break
			}
		}
	}
	return float64(4*count) / float64(len(a.Pix))
}
