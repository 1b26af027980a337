package embedded

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

func panelOf(v *Viewer) overlay.Panel {
	painted := v.panel.Panel
	painted.Places = slices.Clone(painted.Places)
	return painted
}

// placeOf finds the row of a control, an option or a layer.
func placeOf(n *overlay.Panel, name string) overlay.Place {
	for _, place := range n.Places {
		if d := place.Control; d == nil && place.Layer.Name() == name || d != nil && append([]string{d.Name}, d.Choices...)[place.Option] == name {
			return place
		}
	}
	return overlay.Place{}
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }

func moveTo(at image.Point) string { return fmt.Sprintf("mousemove --window %%1 %d %d ", at.X, at.Y) }

func TestThePanelInAWindow(t *testing.T) {
	p := new(solver)
	s := startWith(t, Options{Width: 640, Height: 480}, false, func(v *Viewer) error {
		v.announced = true
		addLines(v, "first", "second")
		_, _, err := addBrick(v)
		return cmp.Or(err, p.declare(v), v.OnKey("j", "Stir", func() error { p.gain = 1; return nil }))
	})
	first := s.settle()
	click := func(r image.Rectangle) string { return moveTo(middle(r)) + "click --window 0 1 " }
	has := func(name string, value any) func(*shot) bool {
		return func(now *shot) bool { return now.state.Parameters[name] == value }
	}
	place := func(name string) overlay.Place { return placeOf(&s.latest.Load().panel, name) }

	track := place("Gain").Track
	s.await(moveTo(track.Min)+"mousedown --window 0 1 "+moveTo(middle(track)), has("Gain", 5.0))
	s.await(moveTo(image.Pt(600, 300))+"mouseup --window 0 1", has("Gain", 10.0))
	s.await(keys("ctrl+z"), has("Gain", 0.0)) // the whole drag
	s.await(keys("j"), has("Gain", 1.0))
	s.await(click(place("Gain").Box)+keys("2 period 2 5 Return"), has("Gain", 2.25))
	s.await(click(place("Gravity").Room), has("Gravity", true))
	s.await(click(place("Label").Box)+keys("q space x z BackSpace Home r Return"), has("Label", "rq x")) // none is the viewer's
	s.await(click(place("Scheme").Box), func(now *shot) bool { return !placeOf(&now.panel, "WENO").Room.Empty() })
	s.await(click(place("WENO").Room), has("Scheme", "WENO"))
	s.await(click(place("second").Room), func(now *shot) bool { return now.state.Layers[1].Selected })
	s.await(click(place("first").Box), func(now *shot) bool { return !now.state.Layers[0].Visible })
	s.await(keys("F2 End Left Down space"), func(now *shot) bool { return has("Gain", 9.5)(now) && has("Gravity", false)(now) })
	s.await(keys("Down Left Escape"), has("Scheme", "Mm"))
	last := s.await(click(first.panel.Header), func(now *shot) bool { return !now.panel.Open })
	same(t, last.camera, first.camera)
	s.await(moveTo(middle(first.panel.List))+"mousedown --window 0 1 "+moveTo(image.Pt(300, 200))+"mouseup --window 0 1",
		func(now *shot) bool { return now.camera != first.camera })
}

// desk is a window whose events the test makes up, each followed by a frame.
type desk struct {
	*Viewer
	solver
	t   *testing.T
	img image.NRGBA
}

func openDesk(t *testing.T, height int) *desk {
	gltest.OwnDisplay(t)
	d := &desk{t: t}
	d.Viewer = devicetest.Must(openViewer(Options{Width: 600, Height: height, Window: true, Frames: 1, Capture: &d.img, Notices: io.Discard}))
	t.Cleanup(func() { check(t, d.Close()) })
	check(t, d.solver.declare(d.Viewer), d.Run(nil))
	return d
}

func (d *desk) send(events ...event.Event) {
	for i := range events {
		d.handle(&events[i])
		check(d.t, d.Run(nil))
	}
}

func (d *desk) mouseAt(kind event.Kind, at image.Point, held event.Button) {
	d.send(event.Event{Kind: kind, X: float64(at.X), Y: float64(at.Y), Held: held, DY: -100})
}

func (d *desk) typeIn(text string, then ...event.Key) {
	for _, r := range text {
		d.send(event.Event{Kind: event.Text, Rune: r})
	}
	for _, key := range then {
		d.send(event.Event{Kind: event.KeyDown, Key: key})
	}
}

func TestALongPanelScrolls(t *testing.T) {
	d := openDesk(t, 300)
	n := &d.panel.Panel
	for i := range 40 {
		check(t, d.AddButton(Button{Name: fmt.Sprint(i), Press: d.called(fmt.Sprint(i))}))
	}
	check(t, d.Run(nil))
	shows := func(name string) bool { return placeOf(n, name).Room.In(n.List) }
	same(t, []bool{shows("Gain"), shows("39"), n.Room.Max.Y < 300}, []bool{true, false, true})
	d.mouseAt(event.Scroll, middle(n.List), 0)
	at := middle(placeOf(n, "39").Room)
	d.mouseAt(event.MouseDown, at, event.Left)
	d.mouseAt(event.MouseUp, at, 0)
	d.mouseAt(event.MouseDown, at, event.Left)
	d.mouseAt(event.MouseUp, image.Pt(500, 9), 0) // which is no click
	same(t, d.calls, []string{"39"})

	d.mouseAt(event.MouseDown, middle(n.Thumb), event.Left)
	d.mouseAt(event.MouseMove, image.Pt(400, 0), event.Left)
	d.mouseAt(event.MouseUp, image.Pt(400, 0), 0)
	same(t, n.Scroll, 0)
	d.typeIn("", event.KeyF1+1, event.KeyArrowUp, event.KeyArrowUp, event.KeyEnter)
	same(t, []any{shows("38"), d.calls}, []any{true, []string{"39", "38"}})
}

func TestThePanelRefusesWhatWasTyped(t *testing.T) {
	d := openDesk(t, 300)
	d.typeIn("", event.KeyF1+1)
	for text, want := range map[string]string{"11": "Gain: 11 must be from 0 to 10", "nan": `Gain: want a number, not "nan"`} {
		d.typeIn("", event.KeyEnter)
		d.typeIn(text, event.KeyEnter)
		same(t, d.hud.notice, want)
	}
	d.typeIn("", event.KeyEnter)
	d.typeIn("3", event.KeyEscape, event.KeyEnter)
	d.typeIn("4")
	d.RemoveControl("Gain")
	d.typeIn("", event.KeyEnter)
	same(t, []any{d.values(), d.quit}, []any{"0 false 0 ", false})
}

func TestThePanelIsNotSavedAndFollowsTheProgram(t *testing.T) {
	d := openDesk(t, 400)
	if d.panel.List.Empty() || !bytes.Equal(d.img.Pix[4:], d.img.Pix[:len(d.img.Pix)-4]) {
		t.Errorf("the panel is at %v, and the picture should be blank", d.panel.Room)
	}
	for _, change := range []func(){func() { d.gain = float32(math.NaN()) }, func() { d.note = "x" }, func() { d.drag.Add(0, 1) }, func() { d.RemoveControl("Reset") }} {
		check(t, d.Run(nil))
		d.watchControls()
		same(t, d.captionsDue(), false)
		change()
		d.watchControls()
		same(t, []bool{d.captionsDue(), d.pictureDue()}, []bool{true, false})
	}
}

func TestThePanelGrowsWithTheScale(t *testing.T) {
	d := openDesk(t, 400)
	plain, painter := placeOf(&d.panel.Panel, "Gain").Room, d.hud.painter
	painter.Begin(1200, 800, 2, d.background())
	d.panel.Paint(painter, 0)
	same(t, placeOf(&d.panel.Panel, "Gain").Room, image.Rectangle{plain.Min.Mul(2), plain.Max.Mul(2)})
}

func TestPanelAndPlotsAllocateNothing(t *testing.T) {
	d := openDesk(t, 400)
	d.opts.Capture = nil // saving does allocate
	addLines(d.Viewer, "first", "second")
	residual := devicetest.Must(d.AddPlot(Plot{Name: "Residual", Log: true, InPicture: true}))
	d.note = "a note that is too long for one line of the panel, so that it wraps"
	x := 0.0
	update := func(*Frame) error {
		for range 50 {
			x++
			d.drag.Add(x, math.Sin(x))
			residual.Add(x, 1/x)
		}
		d.gain = float32(math.Mod(x/7, 10))
		return nil
	}
	devicetest.NoAllocations(t, func() error { return d.Run(update) })
}
