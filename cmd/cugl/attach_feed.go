package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/go-cugl/cugl/cmd/cugl/internal/attach"
	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// feed brings a producer's frames into a viewer.
type feed struct {
	name    string
	viewer  *viewer.Viewer
	picture *pictureFlags
	layer   *layerFlags
	saving  bool
	follower
	display *attach.Display
	panel   *attach.Panel

	first, sequence uint64 // of the first frame and the one that is shown, or 0
	holdsFirst      bool   // until it has been saved, so that a failure leaves a waiting producer waiting
	dressed         bool
	status          feedStatus
	pace            attach.Pace
}

func newFeed(name string, v *viewer.Viewer, flags *pictureFlags, layer *layerFlags, saving bool) (f *feed, err error) {
	f = &feed{name: name, viewer: v, picture: flags, layer: layer, saving: saving}
	if f.subscriber, err = subscribe.New(name, (*core.Stream)(v.Stream())); err != nil {
		return nil, err
	}
	if f.display, err = attach.NewDisplay(v); err != nil {
		return nil, err
	}
	f.display.Labels, f.panel = layer.labels, attach.NewPanel(v, f.steer)
	// The state's layers must wait for the first frame, but the background need not.
	early := *flags
	early.saved.JSON, early.camera = nil, cameraFlags{}
	return f, early.apply(v)
}

func (f *feed) followPieces() (err error) {
	var all pieces
	if ranks == nil {
		all, err = subscribe.NewPieces(f.name, (*core.Stream)(f.viewer.Stream()))
	} else {
		f.display.Spread, err = ranks.Follow(f.name, f.viewer.Stream())
		all = f.display.Spread
	}
	if err == nil {
		f.pieces = all
	}
	return err
}

func (f *feed) close() error { return cmp.Or(f.hangUp(), f.display.Close()) }

// unshowable is a first frame that has nothing to show.
type unshowable struct {
	error
	tooLarge bool // which is no fault of its arrays
}

// take shows the newest frame, if there is a new one.
func (f *feed) take() (taken bool, err error) {
	frames, err := f.next()
	if len(frames) == 0 {
		return false, err
	}
	change, err := f.display.Show(frames...)
	if errors.Is(err, attach.ErrMisfit) && !f.saving { // the status names them
		return false, f.release()
	} else if err != nil {
		return false, err
	}
	frame, isFirst := frames[0], f.first == 0
	if isFirst && f.saving && change.Skipped != nil && len(change.Added) == 0 {
		return false, unshowable{errors.New(oneLine(change.Skipped)), errors.Is(change.Skipped, cudamem.ErrOutOfMemory)}
	}
	f.first, f.sequence = cmp.Or(f.first, frame.Sequence), frame.Sequence
	f.noteShown(frame, change.Skipped)
	f.viewer.SetStep(frame.Step, statedTime(frame))
	f.followControls()
	f.panel.Plot(frames)
	if change.Resized || change.Moved {
		f.viewer.KeepInView()
	}
	if err = f.dress(change.Added, change.Deep, isFirst); err == nil && (len(change.Added) > 0 || change.Refitted) {
		err = f.thin()
	}
	if err != nil || isFirst && (f.holdsFirst || f.saving && f.inPieces()) {
		return true, err
	}
	return true, f.release()
}

// followControls keeps the last ones of a producer that has gone. A viewer that only
// saves has none, so that the values in its state never reach the program.
func (f *feed) followControls() {
	if presence, _ := f.producer(); presence == subscribe.Running && !f.saving {
		f.warnEach(f.panel.Follow(f.controls()))
	}
}

// statedTime is NaN for a producer that counts steps but gives no time.
func statedTime(frame *subscribe.Frame) float64 {
	if frame.Time == 0 && frame.Step != 0 {
		return math.NaN()
	}
	return frame.Time
}

// dress gives new layers the picture flags, and the first ones the state too.
// After the first frame, a flag that does not suit a layer ends nothing.
func (f *feed) dress(added []scene.Layer, deep, strict bool) error {
	isFirst := len(added) > 0 && !f.dressed
	if isFirst {
		f.dressed = true
		if camera := f.viewer.Camera(); !deep && f.picture.view == nil {
			camera.Ortho, f.viewer.Framing().Visible = true, false
			camera.LookAlong(2, 1)
		}
		if err := f.picture.apply(f.viewer); err != nil {
			return err
		}
	}
	for _, layer := range added {
		if err := f.layer.dressAlone(f.viewer, layer, f.picture.settings); err != nil && strict {
			return fmt.Errorf("%s: %w", layer.Name(), err)
		} else if err != nil {
			f.warn(layer.Name() + ": " + err.Error())
		}
	}
	if len(added) == 0 {
		return nil
	} else if isFirst && len(f.layer.slices) > 0 {
		if err := f.picture.followSlices(f.viewer, false); err != nil {
			return err
		}
	}
	err := checkLayers(f.viewer, f.picture.settings)
	if err != nil && (f.holdsFirst || !f.saving) { // only one picture cannot wait for a layer
		f.warn(err.Error() + "; it applies once there is one")
		return nil
	}
	return err
}

// thin leaves the layers of a state as they were saved.
func (f *feed) thin() error {
	if len(f.picture.savedLayers()) > 0 {
		return nil
	}
	return f.display.Thin(func(l scene.Layer) bool { return settingsOf(f.viewer, l, f.picture.settings)["unit"] != nil })
}

// update is a window's or a page's.
func (f *feed) update(frame *viewer.Frame) error {
	taken, err := f.takePaced(frame.Unseen)
	if !taken {
		frame.Unchanged()
	}
	f.followControls()
	f.tell(statusInterval)
	return err
}

// takePaced takes each producer's first frame and its last, and the others as the pace allows.
func (f *feed) takePaced(unseen bool) (taken bool, err error) {
	start := time.Now()
	if presence, life := f.producer(); presence == subscribe.Running && life == f.status.now.shownLife {
		switch due := f.pace.Due(start, unseen, f.overtaken()); {
		case due == attach.Listen:
			return false, f.listen()
		case due == attach.Skim && !f.inPieces(): // pieces cannot keep a step for later
			return false, f.subscriber.Skim()
		}
	} else {
		f.pace = attach.Pace{}
	}
	if taken, err = f.take(); taken {
		f.pace.Took(start, time.Since(start))
	}
	return taken, err
}

// rest stands in for update while the viewer is paused.
func (f *feed) rest() error {
	err := f.pause()
	f.followControls()
	f.tell(0)
	return err
}

// awaitFirst waits without limit if the timeout is 0.
func (f *feed) awaitFirst(ctx context.Context, timeout time.Duration) error {
	for start, told, looked := time.Now(), "", time.Now(); ctx.Err() == nil; f.wait() {
		if taken, err := f.take(); taken || err != nil {
			return err
		} else if timeout > 0 && time.Since(start) > timeout {
			return f.timedOut(timeout)
		} else if time.Since(looked) < time.Second {
			continue
		} else if err := f.misfit(); err != nil {
			return fmt.Errorf("%w: %w", attach.ErrMisfit, err)
		}
		presence, _ := f.producer()
		text := waitingFor(f.name, presence, f.fault())
		if looked = time.Now(); text != told {
			told = text
			fmt.Fprintln(os.Stderr, "cugl:", told)
		}
	}
	return errInterrupted
}

// awaitNext reports false once the producer has gone or ctx has ended.
func (f *feed) awaitNext(ctx context.Context) (bool, error) {
	for start := time.Now(); ctx.Err() == nil; f.wait() {
		if taken, err := f.take(); taken || err != nil || !f.hasProducer() {
			return taken && err == nil, err
		} else if f.inPieces() && time.Since(start) > time.Second { // by when the others would have ended too
			f.tell(statusInterval)
		}
	}
	return false, nil
}
