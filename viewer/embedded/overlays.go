package embedded

import (
	"errors"
	"slices"
	"time"

	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/frametime"
	"github.com/go-cugl/cugl/viewer/internal/overlay"
)

// hud is what is drawn over the scene: overlays, which are part of the picture,
// and captions, which only the window draws.
type hud struct {
	painter   *overlay.Painter // made when first needed, as is the meter
	device    string
	legends   legends
	steps     steps
	cornerEnd int // of the overlays at the top left, below which the panel goes

	meter            *frametime.Meter
	timing, measured bool // this frame is being timed; one has been

	captions
	drawn                 captions
	alert                 bool // the status needs attention
	notices               int
	noticeEnds, nextProbe time.Time
	noValue, probeWanted  bool

	kept       bool // the surface has the picture without the captions
	fleeting   bool // the next frame follows at once, so this one is not worth keeping
	screenshot bool
}

func (h *hud) close() (err error) {
	if h.painter != nil {
		err = h.painter.Close()
	}
	if h.meter != nil {
		err = errors.Join(err, h.meter.Close())
	}
	return err
}

func (v *Viewer) beginPainting() (err error) {
	if v.hud.painter == nil {
		if v.hud.painter, err = overlay.New(); err != nil {
			return err
		}
	}
	v.hud.painter.Begin(v.frame.Width, v.frame.Height, v.overlayScale(), v.background())
	return nil
}

func (v *Viewer) shows(o Overlay) bool { return Overlay(v.control.Overlays)&o != 0 }

func (v *Viewer) drawOverlays() error {
	on := Overlay(v.control.Overlays)
	if v.hud.cornerEnd = 0; on == 0 && !v.hasSlices() && !slices.ContainsFunc(v.control.Controls(), (*control.Declared).InPicture) {
		return nil
	}
	if err := v.beginPainting(); err != nil {
		return err
	}
	if p := v.paneOf(control.Whole); p != nil && on&Box != 0 {
		box := v.box(p)
		v.hud.painter.BoxInFront(&box)
	}
	if on&ColorBar != 0 {
		v.hud.painter.Legends(v.hud.legends.width)
	}
	if v.hud.timing {
		v.hud.painter.Timing(v.hud.meter.Split(), v.hud.device)
	}
	for _, d := range v.control.Controls() {
		if d.InPicture() {
			v.hud.painter.Plot(v.panesArea(), d.Series)
		}
	}
	for i := range v.panes {
		v.paintOver(&v.panes[i], on)
	}
	if step, time, passing := v.moment(); passing && on&Step != 0 {
		v.hud.painter.Step(v.panesArea(), step, time)
	}
	v.hud.cornerEnd = v.hud.painter.CornerEnd()
	return v.hud.painter.Draw()
}

// paintOver adds the overlays that go by a pane's camera.
func (v *Viewer) paintOver(p *pane, on Overlay) {
	v.paintPane(p)
	if on&Axes != 0 && !p.sliced {
		v.hud.painter.Axes(p.area, p.camera.View())
	}
	if on&ScaleBar != 0 {
		v.paintScaleBar(p)
	}
	if on&Box != 0 && !p.sliced {
		box := v.box(p)
		v.hud.painter.BoxTicks(&box)
	}
}

func (v *Viewer) startTiming() (err error) {
	h := &v.hud
	if h.timing = Overlay(v.control.Overlays)&Timing != 0 && !v.unseen; !h.timing {
		h.measured = false
		return nil
	}
	if h.meter == nil {
		if h.meter, err = frametime.New(v.context, v.stream); err != nil {
			return err
		}
	}
	return h.meter.Start()
}

// timed calls draw, as the part of a frame that follows its update, if there was one.
func (v *Viewer) timed(draw func() error) (err error) {
	h := &v.hud
	if !h.timing {
		err = v.startTiming()
	}
	if err == nil && h.timing {
		err = h.meter.Updated()
	}
	if err == nil {
		err = draw()
	}
	if err == nil && h.timing {
		h.measured, err = true, h.meter.Drawn()
	}
	return err
}

// stopTiming also abandons a frame that was not drawn.
func (v *Viewer) stopTiming() error {
	if !v.hud.timing {
		return nil
	}
	v.hud.timing = false
	return v.hud.meter.Stop()
}
