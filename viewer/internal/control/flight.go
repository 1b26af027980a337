package control

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/go-cugl/cugl/internal/property"
	"github.com/go-cugl/cugl/render"
)

// flight is keyframes, and where they are being played.
type flight struct {
	script *script
	time   float64
	flying bool
	due    bool // the view has yet to show the time

	planned bool
	layers  [2]int // how many there were then, and the last one's ID
	path    cameraPath
	tracks  []track
}

// track is one variable, at the keyframes that name it.
type track struct {
	variable
	times  []float64
	values []any
	blends []func(share float64) any // from each value to the next; nil to step
	held   int                       // the index of the value that it was last given, or -1
}

// FlightLength is the time of the last keyframe.
func (c *Controller) FlightLength() float64 { return c.flight.script.length() }

// Flying is whether the flight goes on unless it is paused.
func (c *Controller) Flying() bool { return c.flight.flying }

// SetFlying starts the flight afresh, or stops it where it is.
func (c *Controller) SetFlying(on bool) {
	on = on && c.FlightLength() > 0
	c.flight = flight{script: c.flight.script, flying: on, due: on}
	c.PanelChanged()
}

// SeekFlight holds the flight at a time, which ShowFlight then shows.
func (c *Controller) SeekFlight(time float64) error {
	if c.flight.script == nil {
		return errors.New("there is no flight: the view state has no keyframes")
	} else if err := property.Between(time, 0, c.FlightLength()); err != nil {
		return fmt.Errorf("the flight's time: %w", err)
	}
	c.flight.time, c.flight.flying, c.flight.due = time, false, true
	for i := range c.flight.tracks {
		c.flight.tracks[i].held = -1
	}
	return nil
}

// FlyOn lets time pass, once the present has been shown. It reports whether it did.
func (c *Controller) FlyOn(dt float64) bool {
	f := &c.flight
	if !f.flying || f.due {
		return f.flying && c.rig.camera.Distance != 0
	}
	if f.time, f.due = f.time+dt, true; f.time > c.FlightLength()-1e-6*dt {
		f.time = c.FlightLength()
	}
	return true
}

// ShowFlight brings the view to the flight's time, if that is due. A failure stops
// the flight. It allocates only to begin, and while a property changes.
func (c *Controller) ShowFlight() (err error) {
	f := &c.flight
	if !f.due {
		return nil
	}
	if c.Follow(c.rig.shape); c.rig.camera.Distance == 0 { // there is nothing to see yet
		return nil
	}
	var layers [2]int
	for l := range c.opts.Scene.Layers() {
		layers = [2]int{layers[0] + 1, l.ID()}
	}
	if !f.planned || layers != f.layers {
		f.layers, err = layers, c.planFlight()
	}
	if err == nil && len(f.path.times) > 0 {
		f.path.place(&c.rig.camera, f.time)
		c.rig.fitted = render.Camera{}
	}
	for i := range f.tracks {
		err = cmp.Or(err, f.tracks[i].show(f.time))
	}
	f.planned, f.due, f.flying = err == nil, false, f.flying && err == nil && f.time < c.FlightLength()
	c.PictureChanged()
	return errors.Join(err, c.tellProgram())
}

func (c *Controller) planFlight() error {
	f := &c.flight
	f.tracks = nil
	styles, err := c.styleChanges(f.script, nil)
	if err != nil {
		return err
	}
	places := map[address]int{}
	for i, changes := range styles {
		for _, ch := range changes {
			if _, known := places[ch.address]; !known {
				places[ch.address], f.tracks = len(f.tracks), append(f.tracks, track{variable: ch.variable, held: -1})
			}
			t := &f.tracks[places[ch.address]]
			if len(t.values) > 0 {
				t.blends = append(t.blends, c.blend(ch.address, t.values[len(t.values)-1], ch.value, changes))
			}
			t.times, t.values = append(t.times, f.script.keyframes[i].Time), append(t.values, ch.value)
		}
	}
	c.pinFirstCamera()
	f.path = c.pathOf(f.script.keyframes)
	if f.script.seen == nil {
		f.script.seen = c.settings()
	}
	return nil
}

// pinFirstCamera writes the camera that a flight starts from into its first keyframe,
// since a state that is saved later has another.
func (c *Controller) pinFirstCamera() {
	all := c.flight.script.keyframes
	if slices.ContainsFunc(all, func(k keyframe) bool { return k.movesCamera() }) {
		start := c.changedCamera(c.rig.camera, all[0].Camera)
		all[0].Camera = jsonOf(camera(&start).Write())
	}
}

// changedCamera takes a keyframe's camera, which may be nil.
func (c *Controller) changedCamera(from render.Camera, given json.RawMessage) render.Camera {
	if given != nil {
		_ = camera(&from).Read(given) // it was checked when it was read
	}
	if from.Distance == 0 {
		from.Fill(from.Bounds, c.rig.shape)
	}
	return from
}

func (t *track) show(time float64) error {
	i, share := between(t.times, time)
	// Two good values can have a bad one between them, such as a plane with no normal.
	if share > 0 && t.blends[i] != nil && t.put(t.blends[i](share)) == nil {
		t.held = -1
		return nil
	}
	if t.held == i {
		return nil
	}
	if err := t.put(t.values[i]); err != nil {
		return fmt.Errorf("%s at %v s: %w", t.label, t.times[i], err)
	}
	t.held = i
	return nil
}

// between finds the last of some times that has been reached, and the share of the
// way to the next. That is 0 before the first and after the last.
func between(times []float64, time float64) (i int, share float64) {
	const rounding = 1e-9 // of a sum of steps
	i, _ = slices.BinarySearch(times, time+rounding)
	if i == 0 || i == len(times) {
		return max(i-1, 0), 0
	}
	return i - 1, max(time-times[i-1], 0) / (times[i] - times[i-1])
}

func (e *edit) toggleFlight(Command) error {
	if e.FlightLength() == 0 {
		return errors.New("a flight needs two keyframes: press f to add one")
	}
	on := !e.flight.flying
	e.then(func() { e.SetFlying(on); e.clock.paused = e.clock.paused && !on })
	return nil
}

// land leaves the camera to someone who has taken hold of it.
func (e *edit) land() {
	if e.flight.flying && len(e.flight.path.times) > 0 {
		e.then(func() { e.SetFlying(false) })
	}
}
