package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/render/event"
)

const (
	defaultRate = 60
	// longestDt keeps one slow frame from throwing a simulation off.
	longestDt = 0.1
	idleWait  = time.Hour
	// pollWait follows an update that changed nothing.
	pollWait = 4 * time.Millisecond
	// restWait is between the calls of a paused viewer's OnPause.
	restWait = 50 * time.Millisecond
	// servedWait does for a served picture what the display's rate does for a window.
	servedWait = time.Second / 120
)

// Frame describes the frame being made. It is valid during the call that gets it.
type Frame struct {
	Stream *cudamem.Stream
	Index  int     // how many updates came before
	Time   float64 // the sum of their Dt
	// Dt is the seconds that this update should cover: 1/[Options.Rate] when there is
	// an Output or a Capture, otherwise the time since the last one, but at most 0.1.
	Dt float32

	Width, Height    int // in pixels
	View, Projection mgl32.Mat4
	Pointer          Pointer // as of the latest update
	// Unseen says that the viewer only serves, and no page is showing. Nothing is drawn
	// then, so an update may leave out what is only for the picture. The first
	// update that is seen again comes before anything is drawn.
	Unseen bool

	area      image.Rectangle // that View and Projection are for, from the top left
	unchanged bool
}

// Unchanged says that this update had nothing new to show. No frame is then drawn
// or counted for it, and the next update comes a few milliseconds later. A step
// that the user takes lasts until an update has something to show.
func (f *Frame) Unchanged() { f.unchanged = true }

// loop is the state of one Run.
type loop struct {
	update func(*Frame) error
	frame  Frame
	drawn  int

	updates    int
	elapsed    float64
	last, next time.Time // of updates; last is zero after a rest

	shown     uint64    // the picture's revision that was last drawn
	nextRest  time.Time // when onPause is due
	unseen    bool      // as of this turn
	quit      bool
	tracing   tracing
	shortfall string        // that the user was last told of
	deferred  []event.Event // that came while a picture took its samples
}

// Run draws frames until the user quits, Stop is called or [Options.Frames] are
// done, then saves the Output. Each frame starts with a call to update, unless it
// is paused; an error from there ends Run and saves nothing, except that a
// recording keeps the frames so far, and the error says where. With a nil update
// the scene is still, and is drawn only when an event changes the picture. Updates
// go on while no page is showing, but nothing is drawn; see [Frame.Unseen].
//
// With an Output, Ctrl-C, SIGTERM and SIGHUP end Run as quitting does; see also
// [ErrInterrupted]. A second signal, or any without an Output, is left to the program.
//
// The loop allocates nothing, except to answer input or a browser.
func (v *Viewer) Run(update func(*Frame) error) error {
	switch {
	case v.check() != nil:
	case v.guest != nil:
		return badOptions(errors.New("the program has the loop: call Draw, not Run"))
	case v.reel.ended:
		return badOptions(fmt.Errorf("an earlier Run has recorded %s", v.opts.Output))
	case v.opts.Output != "":
		return v.runToOutput(update)
	}
	return v.run(update)
}

func (v *Viewer) run(update func(*Frame) error) error {
	if err := v.begin(update); err != nil {
		return err
	}
	defer v.deadline.Store(nil)
	for v.check() == nil {
		if over, err := v.lap(); over {
			return err
		}
	}
	return v.check()
}

// lap is once round the loop.
func (v *Viewer) lap() (over bool, err error) {
	for i := range v.deferred {
		v.handle(&v.deferred[i])
	}
	v.deferred = v.deferred[:0]
	if err := v.handleEvents(v.patience()); err != nil {
		return true, err
	}
	if v.stopped.Swap(false) || v.quit {
		return true, v.saveOnQuit()
	}
	if err := v.turn(); err != nil || v.opts.Frames > 0 && v.drawn == v.opts.Frames {
		v.stopped.Store(false) // this Run was the one to stop
		return true, err
	}
	return false, nil
}

// Stop makes the present or the next Run return, as if the user had quit. It
// works from any goroutine.
func (v *Viewer) Stop() {
	if v != nil && v.surface != nil {
		v.stops.Add(1)
		v.stopped.Store(true)
		v.surface.Wake()
	}
}

func (v *Viewer) begin(update func(*Frame) error) error {
	if err := v.check(); err != nil {
		return err
	}
	v.loop, v.control.Live = loop{update: update}, update != nil
	v.frame = Frame{Stream: v.stream, Dt: float32(1 / v.opts.Rate), Width: v.opts.Supersample * v.opts.Width, Height: v.opts.Supersample * v.opts.Height}
	if err := v.applyStartup(update == nil); err != nil {
		return err
	}
	v.aim()
	v.control.DataChanged()
	v.skipUnwatched()
	if v.announced {
		return nil
	}
	v.announced = true
	v.tell(v.hud.device)
	if v.opts.Window && v.opts.Frames == 0 {
		v.notify("Press h for help")
	}
	return v.server.announce()
}

// skipUnwatched leaves the picture undrawn, if nobody sees it, until time has passed.
func (v *Viewer) skipUnwatched() {
	if !v.opts.watched() {
		v.shown = v.control.Revisions().Picture
	}
}

// pictureDue is whether the picture has changed since it was drawn.
func (v *Viewer) pictureDue() bool { return v.shown != v.control.Revisions().Picture }

// noteAudience finds whether anyone would see a frame. The first is drawn regardless, so
// that a failure shows at once, and so are those that [Options.Frames] counts.
func (v *Viewer) noteAudience() {
	was := v.unseen
	v.unseen = v.server != nil && !v.opts.Window && v.drawn > 0 && v.opts.Frames == 0 && !v.recording() && v.server.remote.Watchers() == 0
	switch {
	case v.unseen && (v.update != nil || v.pictureDue() || v.control.Playing()):
		v.server.feed.Withhold()
		v.control.PictureChanged()
	case was && !v.unseen:
		v.next = time.Time{}
	}
}

// measure tells the controller of the surface, unless nothing of that can be seen.
func (v *Viewer) measure() {
	if width, height := v.surface.FramebufferSize(); width*height > 0 {
		v.control.Size = [2]int{width / v.opts.Supersample, height / v.opts.Supersample}
	}
	if v.opts.Window {
		v.control.Scale = v.surface.Scale()
	}
}

func (v *Viewer) tell(line string) {
	_, _ = fmt.Fprintln(v.opts.Notices, "cugl:", line) // a lost notice spoils no frame
}

// moving is whether time passes. It waits for a screenshot, which may need many draws.
func (v *Viewer) moving() bool {
	if v.hud.screenshot {
		return false
	}
	return v.control.Stepping() || !v.control.Paused() && (v.update != nil || v.opts.Frames > 0 || v.recording() || (v.control.Playing() || v.control.Flying()) && !v.unseen)
}

// patience is how long the loop may wait for an event.
func (v *Viewer) patience() time.Duration {
	width, height := v.surface.FramebufferSize()
	if width*height == 0 || !v.moving() {
		v.last = time.Time{}
	}
	switch {
	case width*height == 0:
		return v.server.patience()
	case v.pictureDue() && !v.unseen || v.captionsDue():
		return 0
	}
	wait := min(v.hud.patience(), v.untilSamples(), v.server.patience(), v.untilFull())
	if v.moving() {
		wait = min(wait, time.Until(v.next))
	} else if v.control.Paused() && v.onPause != nil {
		wait = min(wait, time.Until(v.nextRest))
	}
	return wait
}

// turn does whatever is due.
func (v *Viewer) turn() (err error) {
	width, height := v.surface.FramebufferSize()
	if width*height == 0 {
		return v.server.send()
	}
	resized := width != v.frame.Width || height != v.frame.Height
	v.frame.Width, v.frame.Height = width, height
	v.measure()
	v.noteAudience()
	if v.moving() && !time.Now().Before(v.next) {
		if err := v.advance(); err != nil {
			return err
		}
	}
	if err := cmp.Or(v.showFlight(), v.rest()); err != nil {
		return err
	}
	v.watchControls()
	v.expireNotice()
	v.restoreResolution()
	switch {
	case v.unseen:
		// Waiting for the device keeps the program from queueing far ahead, as drawing does.
		return cmp.Or(v.stream.Sync(), v.server.send())
	case v.pictureDue() || resized || v.captionsDue() && !v.hud.kept:
		if !v.recording() {
			v.drawn++
		}
		err = v.show(v.reel.due || !v.recording() && v.drawn == v.opts.Frames)
		if resized && v.opts.Window { // some drivers resize a window's buffers only in the next swap
			v.control.PictureChanged()
		}
	case v.untilSamples() == 0:
		err = v.present(false)
	case v.captionsDue():
		err = v.showCaptions()
	}
	if err == nil {
		err = v.probe()
	}
	if err != nil {
		return err
	}
	return v.server.send()
}

// advance lets time pass, and counts a revision if that changed the picture.
func (v *Viewer) advance() error {
	now, dt := time.Now(), 1/v.opts.Rate
	if !v.last.IsZero() && !v.opts.keepsFrame() {
		dt = min(now.Sub(v.last).Seconds(), longestDt)
	}
	if err := v.startTiming(); err != nil {
		return err
	}
	changed, err := v.play(dt)
	if err != nil {
		return err
	}
	if !v.unseen && v.control.FlyOn(dt) || v.recording() && v.update == nil {
		changed = true
	}
	if err := v.showFlight(); err != nil {
		return err
	}
	if v.update != nil {
		v.frame.Index, v.frame.Time, v.frame.Dt, v.frame.unchanged = v.updates, v.elapsed, float32(dt), false
		v.updates, v.elapsed = v.updates+1, v.elapsed+dt
		v.frame.Unseen = v.unseen
		v.aim()
		v.frame.Pointer = v.mouse.take(&v.frame)
		if err := v.update(&v.frame); err != nil {
			return err
		}
		changed = changed || !v.frame.unchanged
	}
	v.last, v.next, v.nextRest = now, now, time.Time{}
	if changed || v.update == nil {
		v.control.EndStep()
	}
	switch {
	case changed:
		v.control.DataChanged()
		if v.reel.due = v.recording(); v.reel.due && v.opts.watched() && v.guest == nil {
			v.next = v.reel.pace(now, dt)
		} else if v.server != nil && !v.opts.Window {
			v.next = now.Add(servedWait)
		}
	case v.update != nil || v.opts.Frames == 0:
		v.next = now.Add(pollWait)
		if v.opts.keepsFrame() && v.update == nil { // a timeline whose Dt is fixed
			v.next = now.Add(seconds(dt))
		}
		// A state that names layers which are yet to come waits for them.
		if v.updates == 1 && v.startup != nil && v.setState(v.startup) == nil {
			v.startup = nil
		}
		v.skipUnwatched()
		return v.stopTiming()
	}
	v.control.PictureChanged()
	v.hud.fleeting = v.update != nil && !v.control.Paused()
	return v.applyStartup(true)
}

// play lets time pass on the timeline. A frame that cannot be had, as when its
// file is gone, does not take the view from someone who is watching.
func (v *Viewer) play(dt float64) (changed bool, err error) {
	if changed, err = v.control.Pass(dt); err == nil || !v.opts.watched() {
		return changed, err
	}
	v.warn(fmt.Sprintf("Holding frame %d: %v", v.control.Frame(), err))
	return false, nil
}

// rest calls onPause if that is due.
func (v *Viewer) rest() error {
	if !v.control.Paused() || v.control.Stepping() || v.onPause == nil || time.Now().Before(v.nextRest) {
		return nil
	}
	v.nextRest = time.Now().Add(restWait)
	return v.onPause()
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
