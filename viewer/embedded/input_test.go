package embedded

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/render/window"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

// shot is a frame as the window showed it.
type shot struct {
	*image.RGBA
	camera          render.Camera
	number, updates int
	pointer         Pointer
	dragged         mgl32.Vec2
	state           saved
	value           string
	scenes          int // how many of the frames drew the scene
	panel           overlay.Panel
}

// session runs a viewer on a goroutine of its own, and records what it shows.
type session struct {
	surface
	t       *testing.T
	viewer  *Viewer
	title   string
	updates int
	scenes  int
	reader  onScreen
	drops   chan []string
	dragged mgl32.Vec2 // the pointer's whole motion while down
	latest  atomic.Pointer[shot]
	done    chan struct{}
}

func (s *session) Swap() error {
	img, err := s.reader.read(s.FramebufferSize())
	if err != nil {
		return err
	}
	v := s.viewer
	s.latest.Store(&shot{img, *v.Camera(), s.latest.Load().number + 1, s.updates, v.frame.Pointer, s.dragged, stateOf(v), v.hud.value, s.scenes, panelOf(v)})
	return s.surface.Swap()
}

func (s *session) begin(width, height int, background mgl32.Vec4) error {
	s.scenes++
	return s.surface.begin(width, height, background)
}

// Wait adds drops, which xdotool cannot make.
func (s *session) Wait(timeout time.Duration) ([]window.Event, error) {
	select {
	case paths := <-s.drops:
		return []window.Event{{Kind: window.Drop, Paths: paths}}, nil
	default:
		return s.surface.Wait(timeout)
	}
}

// startSession shows the brick, with no captions.
func startSession(t *testing.T, opts Options, animated bool) *session {
	return startWith(t, opts, animated, func(v *Viewer) error {
		v.announced, v.hud.noValue = true, true
		_, _, err := addBrick(v)
		return err
	})
}

func startWith(t *testing.T, opts Options, animated bool, fill func(*Viewer) error) *session {
	gltest.OwnDisplay(t)
	s := &session{t: t, drops: make(chan []string, 1), title: fmt.Sprintf("cugl-input-%d", os.Getpid()), done: make(chan struct{})}
	s.latest.Store(new(shot))
	opened := make(chan error)
	go func() {
		defer close(s.done)
		opts.Title, opts.Width, opts.Height, opts.Notices = s.title, cmp.Or(opts.Width, 160), cmp.Or(opts.Height, 120), io.Discard
		v, err := openViewer(opts)
		if err == nil {
			s.viewer, s.surface, v.surface = v, v.surface, s
		}
		if opened <- err; err != nil {
			return
		}
		var update func(*Frame) error
		if animated {
			update = func(f *Frame) error {
				s.updates++
				if f.Pointer.Down {
					s.dragged = s.dragged.Add(f.Pointer.WorldMotion)
				}
				return nil
			}
		}
		if err := cmp.Or(fill(v), v.Run(update), v.Close()); err != nil {
			t.Error(err)
		}
	}()
	check(t, <-opened)
	t.Cleanup(func() {
		s.viewer.Stop()
		<-s.done
	})
	s.await("windowraise windowfocus mousemove --window %1 80 60", func(*shot) bool { return true })
	return s
}

// send takes xdotool's words. %1 is the window, and "--window 0" asks for real input, not synthetic.
func (s *session) send(input string) {
	s.t.Helper()
	gltest.Xdotool(s.t, strings.Fields("search --sync --name "+s.title+" "+input)...)
}

// await sends input and waits for a frame that matches.
func (s *session) await(input string, match func(*shot) bool) *shot {
	s.t.Helper()
	s.send(input)
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		latest := s.latest.Load()
		if latest.number > 0 && match(latest) {
			return latest
		}
		if time.Since(start) > 20*time.Second {
			if latest.number == 0 {
				s.t.Fatal("nothing was drawn")
			}
			x, y := latest.centre()
			s.t.Fatalf("%s: frame %d of %v has the brick at %.1f, %.1f the value %q and the state %+v", input, latest.number, latest.Rect, x, y, latest.value, latest.state)
		}
	}
}

// settle waits until no more frames come.
func (s *session) settle() *shot {
	s.t.Helper()
	for range 60 {
		before := s.latest.Load()
		if time.Sleep(300 * time.Millisecond); s.latest.Load() == before {
			return before
		}
	}
	s.t.Fatal("it keeps drawing")
	return nil
}

func (s *session) quitWith(key string) {
	s.t.Helper()
	s.send("key --window 0 " + key)
	select {
	case <-s.done:
	case <-time.After(20 * time.Second):
		s.t.Fatalf("%s did not quit", key)
	}
}

// centre is the middle of the brick in the picture.
func (s *shot) centre() (x, y float64) {
	var count float64
	for i := 0; i < len(s.Pix); i += 4 {
		if s.Pix[i] > 128 {
			x, y, count = x+float64(i%s.Stride/4), y+float64(i/s.Stride), count+1
		}
	}
	return x / count, y / count
}

func dragBy(button, dx, dy int) string {
	return fmt.Sprintf("mousemove --window %%1 80 60 mousedown --window 0 %d mousemove --window %%1 %d %d mouseup --window 0 %[1]d", button, 80+dx, 60+dy)
}

func TestMouseMovesTheCamera(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		s := startSession(t, Options{}, false)
		home := s.settle()
		reset := func() {
			t.Helper()
			s.await("key --window 0 r", func(now *shot) bool { return now.camera == home.camera && maintest.Changed(now.RGBA, home.RGBA) == 0 })
		}
		// A late exposure may still cost a frame or two.
		s.send(strings.Repeat("mousemove --window %1 20 20 sleep 0.03 mousemove --window %1 30 20 sleep 0.03 ", 4))
		if now := s.settle(); now.number > home.number+2 {
			t.Errorf("a still scene drew %d frames for a hovering cursor", now.number-home.number)
		}

		// The near side follows the cursor right and down, so the eye goes left and up.
		s.await(dragBy(1, 30, 15), func(now *shot) bool {
			eye := home.camera.View().Mul4x1(now.camera.Eye().Vec4(1))
			return eye.X() < -1 && eye.Y() > 1 && now.camera.Target == home.camera.Target && maintest.Changed(now.RGBA, home.RGBA) > 0.02
		})
		reset()

		zoomOut := "click --window 0 5 click --window 0 5 click --window 0 5"
		small := s.await(zoomOut, func(now *shot) bool { return now.camera.Distance > 1.5*home.camera.Distance })
		if ratio := maintest.Share(small.RGBA, isWhite) / maintest.Share(home.RGBA, isWhite); ratio < 0.3 || ratio > 0.55 {
			t.Errorf("three steps out left %.2f of the area", ratio)
		}
		x, y := small.centre()
		for _, pan := range []string{dragBy(3, 8, -4), dragBy(2, 8, -4), "keydown --window 0 shift " + dragBy(1, 8, -4) + " keyup --window 0 shift"} {
			x, y = x+8, y-4
			s.await(pan, func(now *shot) bool {
				nowX, nowY := now.centre()
				return math.Hypot(nowX-x, nowY-y) < 3 && now.camera.Orientation == home.camera.Orientation
			})
		}
		reset()

		s.await("windowsize 200 300", func(now *shot) bool {
			x, y := now.centre()
			return now.Rect.Size() == image.Pt(200, 300) && math.Hypot(x-100, y-150) < 10
		})
		s.quitWith("q")
	})
}

func TestSpacePauses(t *testing.T) {
	s := startSession(t, Options{}, true)
	running := s.await("windowfocus", func(now *shot) bool { return now.updates > 3 })
	// The drag's frame shows that the key before it has arrived.
	paused := s.await("key --window 0 space "+dragBy(1, 0, 20), func(now *shot) bool { return now.camera != running.camera })
	s.settle()
	if moved := s.await(dragBy(1, 30, 0), func(now *shot) bool { return now.camera != paused.camera }); moved.updates != paused.updates {
		t.Errorf("%d updates while paused", moved.updates-paused.updates)
	}
	s.await("key --window 0 space", func(now *shot) bool { return now.updates > paused.updates+3 })
	s.quitWith("Escape")
}

// minimised has no size until it has been waited on three times.
type minimised struct {
	surface
	waits int
}

func (m *minimised) Wait(timeout time.Duration) ([]window.Event, error) {
	if timeout > 0 {
		m.waits++
	}
	return nil, nil
}

func (m *minimised) FramebufferSize() (width, height int) {
	if m.waits < 3 {
		return 0, 0
	}
	return m.surface.FramebufferSize()
}

func TestNoFramesWhileMinimised(t *testing.T) {
	v := open(t, Options{Frames: 2})
	m := &minimised{surface: v.surface}
	v.surface = m
	var waits []int
	check(t, v.Run(func(*Frame) error { waits = append(waits, m.waits); return nil }))
	devicetest.Equal(t, waits, []int{3, 3})
}
