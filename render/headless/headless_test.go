package headless

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/glctx"
)

func TestCandidates(t *testing.T) {
	devices := []device{
		{index: 0, software: true}, {index: 1}, {index: 2, cuda: true, ordinal: 1}, {index: 3, cuda: true, ordinal: 0},
	}
	for _, tc := range []struct {
		opts     Options
		override string
		want     []int
	}{
		{Options{}, "", []int{3, 2, 1, 0, -1}},
		{Options{}, "cuda:1", []int{2, 3, 1, 0, -1}},
		{Options{CUDA: true}, "cuda:1", []int{3}},
		{Options{CUDA: true, Ordinal: 2}, "", nil},
	} {
		var got []int
		for _, d := range candidates(devices, tc.opts, tc.override) {
			got = append(got, d.index)
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%+v with %q: %v, want %v", tc.opts, tc.override, got, tc.want)
		}
	}
}

func mustOpen(t *testing.T, opts Options) *Context {
	t.Helper()
	c, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEachCardGivesItsRenderer(t *testing.T) {
	if err := loadEGL(); err != nil {
		t.Fatal(err)
	}
	cards := slices.DeleteFunc(queryDevices(), func(d device) bool { return !d.cuda })
	if os.Getenv("CUGL_REQUIRE_CUDA") == "1" && len(cards) == 0 {
		t.Errorf("CUDA sees none of %v", queryDevices())
	}
	for _, d := range cards {
		c := mustOpen(t, Options{CUDA: true, Ordinal: d.ordinal})
		t.Logf("%v: %s, %s", d, c.record.Renderer, c.record.Version)
		if !strings.Contains(c.record.Vendor, "NVIDIA") {
			t.Errorf("%v is made by %s", d, c.record.Vendor)
		}
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	}
	if _, err := New(Options{CUDA: true, Ordinal: 999}); !errors.Is(err, ErrUnavailable) {
		t.Errorf("an absent card: %v", err)
	}
}

func TestClosingOneLeavesAnother(t *testing.T) {
	first := mustOpen(t, Options{})
	gl.ClearDepth(0.25)
	second := mustOpen(t, Options{})
	if err := errors.Join(first.MakeCurrent(), second.Close(), second.Close(), first.record.Check()); err != nil {
		t.Fatal(err)
	}
	if depth := first.record.Floats(gl.DEPTH_CLEAR_VALUE)[0]; depth != 0.25 {
		t.Errorf("the first context's clear depth is %v", depth)
	}
	if err := second.MakeCurrent(); !errors.Is(err, glctx.ErrClosed) {
		t.Errorf("a closed context: %v", err)
	}
	elsewhere := make(chan error)
	go func() { elsewhere <- first.Close() }()
	if err := <-elsewhere; !errors.Is(err, glctx.ErrWrongThread) {
		t.Errorf("on another goroutine: %v", err)
	}
	if err := first.Close(); err != nil {
		t.Error(err)
	}
	if _, err := glctx.Current(); !errors.Is(err, glctx.ErrNoContext) {
		t.Errorf("after Close: %v", err)
	}
}

// Drivers tend to hand a destroyed context's handle to the next.
func TestContextDestroyedBehindOurBack(t *testing.T) {
	keeper := mustOpen(t, Options{})
	defer keeper.Close()
	for range 5 {
		old := mustOpen(t, Options{})
		if err := old.egl.destroy(); err != nil {
			t.Fatal(err)
		}
		fresh := mustOpen(t, Options{})
		if err := old.record.Check(); fresh.record == old.record || !errors.Is(err, glctx.ErrWrongContext) {
			t.Errorf("the old record passes for the new context: %v", err)
		}
		if err := fresh.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestNoDriverSaysWhatToInstall(t *testing.T) {
	const noVendors = "/nonexistent.json"
	if os.Getenv("__EGL_VENDOR_LIBRARY_FILENAMES") != noVendors {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "__EGL_VENDOR_LIBRARY_FILENAMES="+noVendors)
		if out, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	if _, err := New(Options{}); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "install Mesa") {
		t.Errorf("got %v", err)
	}
}
