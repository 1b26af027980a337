package embedded

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/panel"
)

const (
	noticeTime = 3 * time.Second
	// probeWait limits how often the value under the cursor makes a frame wait for the device.
	probeWait = 50 * time.Millisecond
)

func (v *Viewer) setCaption(caption *string, text string) {
	if *caption != text {
		*caption = text
		v.control.PanelChanged()
	}
}

// notify shows a line for a few seconds, or longer if it is long.
func (v *Viewer) notify(text string) {
	v.setCaption(&v.hud.notice, text)
	v.hud.notices++
	v.hud.noticeEnds = time.Now().Add(max(noticeTime, time.Duration(len(text))*70*time.Millisecond))
	v.control.PanelChanged()
}

// warn is notify for what should also outlast the window.
func (v *Viewer) warn(text string) {
	v.notify(text)
	v.tell(text)
}

// captions are what only the window draws.
type captions struct {
	status, progress, notice, value string
	help                            bool
	panel                           panel.Revision
}

// captionsDue is whether the window shows other captions than it should.
func (v *Viewer) captionsDue() bool { return v.opts.Window && v.hud.captions != v.hud.drawn }

// watchControls finds what the program or the user has changed in the panel.
func (v *Viewer) watchControls() {
	if v.control.WatchControls(); v.opts.Window {
		v.hud.panel = v.panel.Revision()
	}
}

func (h *hud) patience() time.Duration {
	wait := idleWait
	if h.notice != "" {
		wait = time.Until(h.noticeEnds)
	}
	if h.probeWanted {
		wait = min(wait, time.Until(h.nextProbe))
	}
	return wait
}

func (v *Viewer) expireNotice() {
	if v.hud.notice != "" && !time.Now().Before(v.hud.noticeEnds) {
		v.setCaption(&v.hud.notice, "")
	}
}

// swapWithCaptions ends a frame whose picture is complete.
func (v *Viewer) swapWithCaptions() error {
	h := &v.hud
	h.kept = v.opts.Window && !h.fleeting && !v.mouse.dragging
	h.fleeting, h.probeWanted = false, h.probeWanted || v.mouse.inside
	if h.kept {
		if err := v.surface.keep(v.frame.Width, v.frame.Height); err != nil {
			return err
		}
	}
	return v.drawCaptions()
}

// showCaptions presents the last picture again, with the present captions.
func (v *Viewer) showCaptions() error {
	if err := v.surface.restore(v.frame.Width, v.frame.Height); err != nil {
		return err
	}
	return v.drawCaptions()
}

func (v *Viewer) drawCaptions() error {
	h := &v.hud
	v.watchControls()
	if h.drawn = h.captions; !v.opts.Window || h.captions == (captions{}) {
		return v.surface.Swap()
	}
	if err := v.beginPainting(); err != nil {
		return err
	}
	if p := v.paneOf(control.Whole); p != nil && v.shows(Axes) {
		h.painter.AvoidAxes(p.area)
	}
	v.panel.Paint(h.painter, h.cornerEnd)
	h.panel = v.panel.Revision() // painting may ask for more
	h.painter.Caption(h.status)
	h.painter.Caption(h.progress)
	h.painter.Caption(h.value)
	h.painter.Caption(h.notice)
	if h.help {
		h.painter.Help(v.helpRows())
	}
	if err := h.painter.Draw(); err != nil {
		return err
	}
	return v.surface.Swap()
}

// probe finds the value under a cursor that hovers.
func (v *Viewer) probe() error {
	h := &v.hud
	if !v.mouse.inside || v.mouse.dragging && !v.grip.onSlice() || h.noValue {
		h.probeWanted = false
		v.setCaption(&h.value, "")
	}
	if !h.probeWanted || time.Now().Before(h.nextProbe) {
		return nil
	}
	text, err := v.valuesAtPointer()
	h.probeWanted, h.nextProbe = false, time.Now().Add(probeWait)
	v.setCaption(&h.value, text)
	return err
}

// describeHit counts in a file's voxels, even if the volume was reduced.
func describeHit(hit scene.Hit) string {
	place := fmt.Sprintf("at (%.6g, %.6g, %.6g)", hit.World.X(), hit.World.Y(), hit.World.Z())
	_, bounds := hit.Layer.Legend(nil)
	switch at := hit.Index; l := hit.Layer.(type) {
	case *scene.Volume:
		k := l.Reductions()
		place, bounds = fmt.Sprintf("(%d, %d, %d)", k[0]*at.X, k[1]*at.Y, k[2]*at.Z), l.Range()
		if l.IsLabelMap() && !math.IsNaN(hit.Value) {
			return fmt.Sprintf("%s %s = %s", l.Name(), place, describeLabel(l.Label(int64(hit.Value))))
		}
	case *scene.Image:
		place = fmt.Sprintf("(%d, %d)", at.X, at.Y)
	case *scene.Points, *scene.Mesh, *scene.Lines, *scene.Glyphs:
		noun := "vertex"
		if _, is := l.(*scene.Glyphs); is {
			noun = "glyph"
		}
		if place = fmt.Sprintf("%s %d %s", noun, at.X, place); math.IsNaN(hit.Value) { // it has no value
			return l.Name() + " " + place
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s = %s %s", hit.Layer.Name(), place, control.FormatValue(hit.Value, 6, bounds), hit.Layer.Units()))
}

func describeLabel(l scene.Label) string {
	if l.Name == "" {
		return fmt.Sprint("label ", l.ID)
	}
	return fmt.Sprintf("%s (label %d)", l.Name, l.ID)
}
