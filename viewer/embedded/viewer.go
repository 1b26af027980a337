// Package embedded is the viewer without a window library. A program with its own
// window and loop makes one with [New], passes it input with [Viewer.Handle], and
// calls [Viewer.Draw] in each frame. docs/embedding.md has an example.
//
// Package viewer is this one with a GLFW window and [Viewer.Run] as the loop.
//
// A Viewer belongs to the goroutine that made it; only Stop and Interrupt work from others.
package embedded

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/panel"
)

// Viewer is a window, a page or a picture off screen, and all that draws into it.
type Viewer struct {
	opts       Options // the controller has the present Background and Overlays
	sized      bool    // whether the program or a state chose the size
	surface    surface
	context    *interop.Context
	stream     *cudamem.Stream
	scene      *scene.Scene
	geometry   []func(*Frame) error
	onDrop     func(path string) error
	onAdd      func(path string) error
	onPause    func() error
	onProgress func(share float64)
	server     *server // nil unless serving
	guest      *guest  // nil unless the program has the loop
	reel       reel
	outlines   outlines
	readback   readback
	lent       []byte // for a Capture

	control control.Controller
	panes   []pane       // as of the last aim
	drawing []scene.Pane // kept so that frames allocate nothing
	cuts    [3]cut
	grip    grip
	mouse   mouse
	gesture gesture
	hurry   hurry
	hud     hud
	panel   *panel.Panel
	startup []byte // the state that the first Run has yet to apply

	loop
	stopped           atomic.Bool
	deadline          atomic.Pointer[time.Time] // that Interrupt has set
	stops             atomic.Int64              // calls of Stop
	announced, closed bool
}

// Open is viewer.New with windows from another library. open may be nil if the options need no window.
func Open(opts Options, open Opener) (*Viewer, error) {
	return start(&Viewer{opts: opts}, open)
}

func start(v *Viewer, open Opener) (*Viewer, error) {
	if err := v.checkOptions(); err != nil {
		return nil, err
	}
	if err := v.open(open); err != nil {
		_ = v.Close() // the first failure is the one to report
		return nil, err
	}
	return v, nil
}

// checkOptions also fills in their defaults.
func (v *Viewer) checkOptions() error {
	if err := v.readStartup(); err != nil {
		return err
	}
	v.sized, v.opts = v.opts.Width != 0 || v.opts.Height != 0, v.opts.withDefaults()
	if err := v.opts.check(); err != nil {
		return err
	}
	return v.checkOutput()
}

func (v *Viewer) open(window Opener) (err error) {
	if err := v.opts.checkRoom(); err != nil {
		return err
	}
	if v.server, err = listen(v); err != nil {
		return err
	}
	if v.guest != nil {
		v.surface, v.context, err = v.guest, v.guest.Context, v.guest.open(v.opts.Samples)
	} else {
		v.surface, err = openSurface(v.opts, !v.sized, window)
	}
	if err == nil && v.context == nil {
		v.context, err = interop.NewContext(interop.Options{})
	}
	if err != nil {
		return err
	}
	if v.stream, err = v.Device().NewStream(); err != nil {
		return err
	}
	if v.scene, err = scene.New(v.context); err != nil {
		return err
	}
	v.takeControl()
	return v.server.attach()
}

// takeControl starts the state from the options.
func (v *Viewer) takeControl() {
	v.scene.SetHostDepth(false)
	v.hud.device = v.context.String()
	o := &v.opts
	v.control = control.New(
		control.Options{Scene: v.scene, Stream: v.stream, Flat: o.Flat, LateLayers: o.LateLayers, Notify: v.notify, Warn: v.warn},
		control.Picture{Size: [2]int{o.Width, o.Height}, Scale: o.firstScale(), Background: o.Background, Overlays: uint8(o.Overlays), LengthUnit: o.LengthUnit})
	v.control.Panes.Layout, _ = control.ParseLayout(o.Panes) // which check has tried
	v.panel = panel.New(&v.control, func(command control.Command) { v.report(v.do(command)) })
	v.control.FollowsScreen = o.Window || o.Serve != "" && !v.sized
}

func (v *Viewer) check() error {
	if v == nil || v.surface == nil || v.closed {
		return fmt.Errorf("viewer: %w", render.ErrClosed)
	}
	return nil
}

// Device is where kernels run.
func (v *Viewer) Device() *cudamem.Device { return zero.IfNil(v).context.Device() }

// Context is for registering and mapping the program's own OpenGL objects.
func (v *Viewer) Context() *interop.Context { return zero.IfNil(v).context }

// Stream is every frame's stream, for work before the first.
func (v *Viewer) Stream() *cudamem.Stream { return zero.IfNil(v).stream }

// Scene holds the layers that each frame draws.
func (v *Viewer) Scene() *scene.Scene { return zero.IfNil(v).scene }

// Camera may be changed at any time. It starts at a three-quarter view with +z
// up, or as [Options.Flat] says. Whenever its Distance is 0, as at first, the next
// frame that has something to show aims it so that this fills the picture.
func (v *Viewer) Camera() *render.Camera { return zero.IfNil(v).control.Camera() }

// KeepInView has the next frame fit the camera to the layers again, unless someone
// has panned or zoomed since it was last fitted. It is for layers that grow or move.
func (v *Viewer) KeepInView() { zero.IfNil(v).control.KeepInView() }

// AddGeometry has draw called in every frame, also while paused, to draw with
// OpenGL after the clear and before the scene. The depth that it writes hides
// what lies behind. bounds encloses it, for the camera.
func (v *Viewer) AddGeometry(bounds render.Bounds, draw func(*Frame) error) {
	v = zero.IfNil(v)
	v.control.Enclose(bounds)
	if draw != nil {
		v.geometry = append(v.geometry, draw)
		v.scene.SetHostDepth(true)
	}
}

// SetTitle renames the window and the page.
func (v *Viewer) SetTitle(title string) error {
	if err := v.check(); err != nil {
		return err
	}
	v.opts.Title = title
	v.control.PanelChanged()
	return v.surface.SetTitle(title)
}

// SetStatus shows a line in the window and the page until it is replaced. Saved
// pictures do not have it.
func (v *Viewer) SetStatus(text string) { zero.IfNil(v).setStatus(text, false) }

// SetAlert is SetStatus for a line that needs attention, as when the source of the data has gone.
func (v *Viewer) SetAlert(text string) { zero.IfNil(v).setStatus(text, text != "") }

func (v *Viewer) setStatus(text string, alert bool) {
	if v.setCaption(&v.hud.status, text); v.hud.alert != alert {
		v.hud.alert = alert
		v.control.PanelChanged()
	}
}

// OnDrop has open called, between frames, with a file that is dropped on the
// window. An error from it is shown there. The viewer itself takes a .json file,
// as a view state.
func (v *Viewer) OnDrop(open func(path string) error) { zero.IfNil(v).onDrop = open }

// OnPause has tend called as soon as the viewer is paused, and twenty times a second
// while it stays so. It is for what must go on without updates, such as keeping the
// status true. An error from it ends Run.
func (v *Viewer) OnPause(tend func() error) { zero.IfNil(v).onPause = tend }

// Close frees the viewer and all that was made on its device and contexts.
// Closing again does nothing.
func (v *Viewer) Close() error {
	if v == nil || v.closed {
		return nil
	}
	err := errors.Join(v.leaveLoop(), v.server.close(), v.hud.close(), v.outlines.target.Close(), v.readback.close(), v.scene.Close())
	if v.guest != nil && v.guest.Context != nil {
		err = errors.Join(err, v.stream.Close())
	} else {
		err = errors.Join(err, v.context.Close())
	}
	if v.surface != nil {
		err = errors.Join(err, v.surface.Close())
	}
	// On another goroutine nothing was freed, and the right one may try again.
	v.closed = !errors.Is(err, render.ErrWrongThread)
	if err != nil {
		return fmt.Errorf("viewer: close: %w", err)
	}
	return nil
}
