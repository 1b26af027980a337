package embedded

import (
	"errors"
	"image"
	"image/color"
	"io"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/videotest"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/event"
)

var blue, green = color.RGBA{B: 255, A: 255}, color.RGBA{G: 255, A: 255}

// hosted makes a viewer in the right half of a green framebuffer.
func hosted(t *testing.T, opts Options, host Host) (*Viewer, *render.Framebuffer) {
	t.Helper()
	target := devicetest.Must(render.NewFramebuffer(render.FramebufferOptions{Width: 128, Height: 48}))
	check(t, target.Bind(), target.Clear(mgl32.Vec4{0, 1, 0, 1}))
	gl.Viewport(64, 0, 64, 48)
	opts.Notices, opts.Links, opts.Background = io.Discard, io.Discard, blue
	v, err := New(opts, host)
	check(t, err)
	t.Cleanup(func() { check(t, v.Close()) })
	v.hud.noValue = true
	return v, target
}

func TestOwnLoopDrawsWhatRunDoes(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		var want image.NRGBA
		alone := devicetest.Must(openViewer(Options{Width: 64, Height: 48, Capture: &want, Background: blue, Overlays: Axes, Notices: io.Discard}))
		_, _, err := addBrick(alone)
		check(t, err, alone.Run(nil), alone.Close())

		gltest.Context(t)
		v, target := hosted(t, Options{Overlays: Axes, Frames: 100}, Host{})
		brick, values, err := addBrick(v)
		check(t, err, v.Draw(nil))
		img := devicetest.Must(target.ReadImage())
		for i := range 64 * 48 {
			x, y := i%64, i/64
			if img.RGBAAt(x, y) != green || img.RGBAAt(64+x, y) != color.RGBA(want.NRGBAAt(x, y)) {
				t.Fatalf("(%d, %d) is %v beside %v, want %v", x, y, img.RGBAAt(64+x, y), img.RGBAAt(x, y), want.NRGBAAt(x, y))
			}
		}
		check(t, values.Fill(v.Stream(), 0.5), brick.Update(v.Stream(), values), v.Draw(nil))
		if c := devicetest.Must(target.ReadImage()).RGBAAt(96, 24); c.R < 124 || c.R > 131 {
			t.Errorf("after the program changed the layer, its middle is %v", c)
		}
		if n := testing.AllocsPerRun(5, func() { err = v.Draw(nil) }); n != 0 || err != nil {
			t.Errorf("a warm Draw allocates %v times: %v", n, err)
		}
		refused(t, v.Run(nil), ErrOptions, "Draw")
	})
}

func TestOwnLoopLeavesTheHostsStateAndContext(t *testing.T) {
	gltest.Context(t)
	context := devicetest.Must(interop.NewContext(interop.Options{}))
	defer context.Close()
	out := filepath.Join(t.TempDir(), "out.png")
	v, _ := hosted(t, Options{Overlays: AllOverlays, Serve: ":0", Samples: 4, Output: out}, Host{Context: context})
	_, _, err := addBrick(v)
	gltest.SetOddState()
	gl.Viewport(3, 2, 64, 40)
	before := gltest.Snapshot()
	check(t, err, v.Draw(nil), v.Draw(func(*Frame) error { return nil }))
	before.CheckUnchanged(t)
	check(t, v.Close())
	before.CheckUnchanged(t)
	gltest.CheckNoError(t)
	if img := maintest.ReadPNG(t, out); img.Rect.Dx() != 64 || maintest.Share(img, isWhite) < 0.02 {
		t.Errorf("Close saved %v, of which %v is white", img.Rect, maintest.Share(img, isWhite))
	}
	_, err = context.Device().NewStream()
	check(t, err)
}

func TestOwnLoopTakesInput(t *testing.T) {
	gltest.Context(t)
	woken := 0
	v, _ := hosted(t, Options{}, Host{Wake: func() { woken++ }})
	_, _, err := addBrick(v)
	check(t, err, v.Draw(nil))
	if v.Due() < time.Second {
		t.Errorf("a still picture is due in %v", v.Due())
	}
	first := *v.Camera()
	want := first
	want.Orbit(-orbitPerSide/4, 0)
	send := func(events ...event.Event) {
		for _, e := range events {
			v.Handle(e)
		}
		devicetest.Equal(t, []time.Duration{v.Due()}, []time.Duration{0})
		check(t, v.Draw(nil))
	}
	send(event.Event{Kind: event.MouseMove, X: 20, Y: 20}, event.Event{Kind: event.MouseDown, Button: event.Left},
		event.Event{Kind: event.MouseMove, X: 32, Y: 20}, event.Event{Kind: event.MouseUp, Button: event.Left}, event.Event{Kind: event.MouseMove, X: 50, Y: 9})
	if v.Camera().Eye().Sub(want.Eye()).Len() > 1e-3 {
		t.Errorf("the drag left the eye at %v, want %v", v.Camera().Eye(), want.Eye())
	}
	if send(event.Event{Kind: event.KeyDown, Key: 'Z', Mods: event.Control}); *v.Camera() != first || v.Done() {
		t.Errorf("undoing left %v", v.Camera())
	}
	if send(event.Event{Kind: event.Text, Rune: 'q'}); !v.Done() {
		t.Error("q was not passed on")
	}
	if v.Stop(); woken != 1 {
		t.Errorf("Stop woke the host %d times", woken)
	}
}

// A viewport may change or vanish while it is recorded.
func TestOwnLoopRecords(t *testing.T) {
	gltest.Context(t)
	folder := t.TempDir()
	v, _ := hosted(t, Options{Output: filepath.Join(folder, "%d.png")}, Host{})
	_, _, err := addBrick(v)
	for _, width := range []int32{64, 0, 32} {
		gl.Viewport(0, 0, width, 48)
		err = errors.Join(err, v.Draw(nil))
	}
	check(t, err, v.Close())
	devicetest.Equal(t, videotest.Names(folder), []string{"0.png", "1.png"})
	if img := maintest.ReadPNG(t, filepath.Join(folder, "1.png")); img.Rect.Dx() != 64 || img.RGBAAt(0, 0) != blue || img.RGBAAt(32, 24).R < 240 {
		t.Errorf("the narrow frame is %v, from %v to %v", img.Rect, img.RGBAAt(0, 0), img.RGBAAt(32, 24))
	}
}

func TestOwnLoopNeedsAContext(t *testing.T) {
	_, err := New(Options{Serve: ":0"}, Host{})
	refused(t, err, render.ErrNoContext, "current")
}
