package embedded

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene"
)

const (
	// slowDraws in a row that take over longestDt would hold a simulation or the camera back. One alone may have loaded the kernels.
	slowDraws = 2
	// slowRest is how long those must then stand still for the light to be traced.
	slowRest = 250 * time.Millisecond
	// restsForADraw leaves a running program most of the device between its frames.
	restsForADraw = 3
	// mostRestarts of one picture are put up with. A program's geometry may differ in every draw.
	mostRestarts = 8
	// interruptedFor is how long a picture may go on taking samples after Interrupt.
	interruptedFor = time.Second
)

// tracing is the way of a picture with traced light to its last sample.
type tracing struct {
	unfinished bool      // the picture on show
	due        time.Time // when it is drawn again
	slow       int       // draws in a row

	picture, data uint64 // the revisions that were last drawn
	view          mgl32.Mat4
	progress      float64
	restarts      int
}

var percentages = sync.OnceValue(func() (texts [101]string) {
	for i := range 100 {
		texts[i] = fmt.Sprintf("Tracing light: %d%%", i)
	}
	return texts
})

// OnProgress has report called after each draw with traced light, with the share of its samples that the picture has.
func (v *Viewer) OnProgress(report func(share float64)) { zero.IfNil(v).onProgress = report }

// Interrupt is Stop for someone who will not wait. If the traced light of a picture to be saved takes
// over a second more, Run saves nothing and returns [ErrInterrupted]. It works from any goroutine.
func (v *Viewer) Interrupt() {
	zero.IfNil(v).deadline.CompareAndSwap(nil, new(time.Now().Add(interruptedFor)))
	v.Stop()
}

// plainly calls draw with plain light.
func (v *Viewer) plainly(draw func() error) error {
	light := v.scene.Lighting()
	return cmp.Or(v.scene.SetLighting(scene.Lighting{Direction: light.Direction}), draw(), v.scene.SetLighting(light))
}

// progressively calls draw, in which traced light takes a few more samples. Plain light stands
// in for it where nobody would see them, or where they would hold motion back.
func (v *Viewer) progressively(saved bool, draw func() error) error {
	t, revisions := &v.tracing, v.control.Revisions()
	running, turning := revisions.Data != t.data && v.moving(), v.frame.View != t.view
	if t.data, t.view = revisions.Data, v.frame.View; t.picture != revisions.Picture {
		t.picture, t.progress, t.restarts = revisions.Picture, 0, 0
	}
	switch {
	case v.scene.Lighting().Mode != scene.Traced:
		*t = tracing{}
		return v.sharpen(saved, draw)
	case saved || v.opts.watched() && (t.slow < slowDraws || !running && !turning):
		return cmp.Or(v.takeSamples(draw), v.reportShortfall(saved))
	}
	err := v.plainly(func() error { return v.sharpen(false, draw) })
	t.unfinished, t.due = v.opts.watched(), time.Now().Add(slowRest)
	if running {
		v.setCaption(&v.hud.progress, "Pause for traced light")
	} else {
		v.setCaption(&v.hud.progress, percentages()[0])
	}
	return err
}

func (v *Viewer) takeSamples(draw func() error) error {
	t, start := &v.tracing, time.Now()
	v.scene.SetProgressive(t.restarts < mostRestarts)
	defer v.scene.SetProgressive(false)
	// Without the wait, draws would queue up ahead of the user's input.
	if err := cmp.Or(draw(), v.stream.Sync()); err != nil {
		return err
	}
	took, progress := time.Since(start), v.scene.Progress()
	if took.Seconds() > longestDt {
		t.slow++
	} else if progress < 1 { // or it may have needed no samples
		t.slow = 0
	}
	if progress <= t.progress {
		t.restarts++
	}
	t.unfinished, t.progress, t.due = progress < 1, progress, time.Time{}
	if v.moving() {
		t.due = time.Now().Add(restsForADraw * took)
	}
	v.setCaption(&v.hud.progress, percentages()[int(100*progress)])
	if v.onProgress != nil {
		v.onProgress(progress)
	}
	return nil
}

// untilSamples is how long the picture on show may wait for more of them.
func (v *Viewer) untilSamples() time.Duration {
	if !v.tracing.unfinished || v.unseen || v.hurry.lowered {
		return idleWait
	}
	return max(time.Until(v.tracing.due), 0)
}

// finishTracing draws the last frame again until it is saved. No time passes, and input waits.
func (v *Viewer) finishTracing() error {
	for v.tracing.unfinished && (v.opts.keepsFrame() || v.hud.screenshot) {
		if deadline := v.deadline.Load(); deadline != nil && time.Now().After(*deadline) {
			return fmt.Errorf("%w: the picture had only %d%% of its samples, and was not saved", ErrInterrupted, int(100*v.tracing.progress))
		}
		events, err := v.surface.Wait(0)
		v.deferred = append(v.deferred, events...)
		if err = cmp.Or(err, v.server.send(), v.present(true)); err != nil {
			return err
		}
	}
	return nil
}
