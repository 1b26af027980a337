package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-cugl/cugl/interop"
	"github.com/go-cugl/cugl/render/event"
)

// Host is what a program with its own window may tell a viewer. The zero value will do.
type Host struct {
	// Context is one that the program has already, and which stays open; default a new one.
	Context *interop.Context
	// Scale gives the screen's pixels for each of a 96 dpi screen's, which sizes the overlays; default 1.
	Scale func() float32
	// Wake is for a loop that sleeps between events. It is called, from any goroutine,
	// when a page or Stop needs a Draw. See also [Viewer.Due].
	Wake func()
}

// New makes a viewer in the OpenGL context that is current, for a program that has
// its own window and loop. The viewport takes the place of the options' Width and
// Height, and Window is implied. Close the viewer before that context is destroyed.
func New(opts Options, host Host) (*Viewer, error) {
	opts.Window = true
	return start(&Viewer{opts: opts, guest: &guest{Host: host}}, nil)
}

// Handle keeps an event for the next Draw. It needs no OpenGL context. X and Y are in
// pixels from the viewport's top left corner. Beside Kind and Mods, these fields are enough:
//
//	MouseMove           X, Y
//	MouseDown, MouseUp  Button
//	Scroll              DY
//	KeyDown             Key, Repeat
//	Text                Rune
//	Drop                Paths
//
// Keys that print, such as h, work through Text.
func (v *Viewer) Handle(e event.Event) {
	if v.check() == nil && v.guest != nil {
		v.guest.complete(&e)
		v.guest.pending = append(v.guest.pending, e)
	}
}

// Draw is one frame of [Viewer.Run], and never waits for input. It obeys the events
// and the pages, calls update unless it is paused, and covers the viewport of the bound
// framebuffer with the picture. OpenGL's state is left as it was. A program that
// changes its layers elsewhere passes nil.
//
// The program's own geometry goes into the picture through [Viewer.AddGeometry].
// What it draws after Draw lies on top, and is not in the page or the Output.
func (v *Viewer) Draw(update func(*Frame) error) error {
	if err := v.check(); err != nil {
		return err
	} else if v.guest == nil {
		return badOptions(errors.New("the viewer has the loop: call Run, not Draw"))
	}
	if err := v.visit(update); err != nil {
		return err
	}
	return v.guest.present()
}

// Done reports whether Run would have returned: the user has pressed q or Escape, Stop was
// called, [Options.Frames] are drawn, or a frame failed. The Output is then written,
// as it otherwise is by Close. A program may go on drawing regardless.
func (v *Viewer) Done() bool { return v.check() != nil || v.guest != nil && v.guest.done }

// Due is how long the next Draw can wait if there is no event and the program changes nothing.
func (v *Viewer) Due() time.Duration {
	if v.check() != nil || v.guest == nil || !v.guest.running || len(v.guest.pending)+len(v.deferred) > 0 {
		return 0
	}
	return max(v.patience(), 0)
}

// visit goes once round the loop, in the guest's own framebuffer.
func (v *Viewer) visit(update func(*Frame) error) (err error) {
	g := v.guest
	if err := cmp.Or(g.gl.Check(), g.measure()); err != nil {
		return fmt.Errorf("viewer: draw: %w", err)
	}
	defer g.gl.PlainTarget().Restore()
	if !g.running {
		v.opts.Width, v.opts.Height = g.framebuffer.Size()
		if err := v.begin(update); err != nil {
			return err
		}
		g.running = true
	}
	v.update, v.control.Live, v.hud.fleeting = update, update != nil, true
	if v.control.PictureChanged(); update == nil {
		v.control.DataChanged()
	}
	over, err := v.lap()
	if !over {
		return nil
	}
	err = v.endRecording(err)
	v.opts.Output, v.opts.Capture, v.opts.Frames, v.quit, g.done = "", nil, 0, false, true
	v.deadline.Store(nil)
	return err
}

// leaveLoop writes the Output of a loop that is still going.
func (v *Viewer) leaveLoop() error {
	g := v.guest
	switch {
	case g == nil || !g.running:
	case v.recording():
		return v.endRecording(nil)
	case v.opts.keepsFrame():
		if err := g.gl.Check(); err != nil {
			return err
		}
		defer g.gl.PlainTarget().Restore()
		return v.saveOnQuit()
	}
	return nil
}
