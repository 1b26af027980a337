package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/film"
	"github.com/go-cugl/cugl/internal/film/video"
	"github.com/go-cugl/cugl/internal/picture"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

// defaultLength is the seconds of a recording that nothing else would end.
const defaultLength = 5

// reel is the Output, if that is a video or numbered pictures.
type reel struct {
	film     *film.Film     // nil for another Output, and once ended
	recorder *film.Recorder // made at the first frame, which gives the size
	due      bool           // time has passed since the last frame
	next     time.Time      // of a watched recording's updates
	ended    bool
}

func (v *Viewer) recording() bool { return v.reel.film != nil }

// pace keeps a watched recording to the speed at which it will play, if the machine allows.
func (r *reel) pace(now time.Time, dt float64) time.Time {
	if now.Sub(r.next) > seconds(dt) {
		r.next = now
	}
	r.next = r.next.Add(seconds(dt))
	return r.next
}

// checkOutput finds what would stop the Output being written.
func (v *Viewer) checkOutput() (err error) {
	o := &v.opts
	replaced := []string{o.Output}
	switch {
	case o.Output == "":
		return nil
	case film.IsSequence(o.Output):
		err = v.prepareRecording()
	default:
		err = atomicfile.Check(o.Output)
	}
	if err != nil {
		return err
	} else if v.recording() {
		replaced = v.reel.film.Replaces()
	}
	for _, name := range replaced {
		if o.State != "" && atomicfile.Same(name, o.State) {
			return badOptions(fmt.Errorf("the Output %s would replace the State %s", name, o.State))
		}
	}
	return nil
}

func (v *Viewer) prepareRecording() (err error) {
	o := &v.opts
	if !o.Window { // whose size is not known yet
		v.sized = true
		frames := film.Frames{Width: o.Width, Height: o.Height, Transparent: !o.watched() && !picture.IsOpaque(o.Background)}
		if err := film.CheckFrames(o.Output, frames); err != nil {
			return badOptions(err)
		}
	}
	if v.reel.film, err = film.New(o.Output, o.Overwrite); err != nil {
		return err
	}
	if v.reel.film.NameFlag(o.overwriteFlag); o.Frames == 0 && !o.watched() {
		return nil
	}
	return v.reel.film.Plan(max(o.Frames, 1))
}

// naturalFrames is the length of a recording for which none is given.
func (v *Viewer) naturalFrames() int {
	rate := v.opts.Rate
	if length := v.control.FlightLength(); length > 0 {
		return film.FramesOf(length, rate)
	}
	if frames, own := v.control.Frames(), v.control.Rate(); frames > 1 && own > 0 {
		return int(min(math.Ceil(float64(frames)*max(rate/own, 1)-1e-6), math.MaxInt32)) // a timeline skips no frame
	}
	return int(math.Ceil(defaultLength * rate))
}

func (v *Viewer) startRecording() error {
	o := &v.opts
	if o.Frames == 0 && !o.watched() {
		o.Frames = v.naturalFrames()
		if err := v.reel.film.Plan(o.Frames); err != nil {
			return err
		}
	}
	size := film.NearestSize(o.Output, v.frame.Width/o.Supersample, v.frame.Height/o.Supersample)
	frames := film.Frames{Width: size.X, Height: size.Y, Rate: o.Rate, Transparent: v.background().W() < 1}
	if err := film.CheckFrames(o.Output, frames); err != nil { // a state may have changed the background
		return badOptions(err)
	}
	v.reel.recorder = v.reel.film.Record(frames)
	return v.control.Do(control.Command{Action: "play", FromProgram: true}) // a state's frame would hold the timeline
}

// record adds the picture, unless it is of a moment that the recording has already.
func (v *Viewer) record() error {
	r := &v.reel
	if !r.due {
		return nil
	}
	img, err := v.readPicture()
	if r.due = false; err == nil && r.recorder == nil {
		err = v.startRecording()
	}
	if err != nil {
		return err
	}
	v.drawn++
	return r.recorder.Add(img, v.control.Background)
}

// endRecording finishes the recording, if there is one. With a cause it adds what is kept to that.
func (v *Viewer) endRecording(cause error) error {
	r := v.reel
	if r.film == nil {
		return cause
	}
	if v.reel = (reel{ended: true}); r.recorder == nil {
		if cause == nil {
			v.tell("no frame was drawn, so " + v.opts.Output + " was not written")
		}
		return cause
	}
	if v.opts.watched() && errors.Is(cause, ErrInterrupted) { // only a traced frame was given up
		cause = nil
	}
	err := r.recorder.End(cause)
	if err == nil {
		v.tell(fmt.Sprintf("recorded %s as %s", video.Count(v.drawn), v.opts.Output))
	}
	return cmp.Or(err, cause)
}
