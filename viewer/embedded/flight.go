package embedded

import (
	"fmt"

	"github.com/go-cugl/cugl/internal/zero"
)

// FlightLength is the time of the view state's last keyframe, in seconds, or 0 if it has
// none. A flight plays once when its state is applied. docs/state.md describes them.
func (v *Viewer) FlightLength() float64 { return zero.IfNil(v).control.FlightLength() }

// SeekFlight has the next frame show a moment of the flight, and holds it there.
func (v *Viewer) SeekFlight(seconds float64) error {
	if err := v.check(); err != nil {
		return err
	}
	return badOptions(v.control.SeekFlight(seconds))
}

// SetFlying plays the flight from its start, or stops it and leaves the view as it is.
func (v *Viewer) SetFlying(on bool) { zero.IfNil(v).control.SetFlying(on) }

// showFlight does not take the view from someone who is watching if the keyframes no longer suit the scene.
func (v *Viewer) showFlight() error {
	err := v.control.ShowFlight()
	if err != nil && v.opts.watched() {
		v.warn(fmt.Sprint("The flight has stopped: ", err))
		return nil
	}
	return badState(err)
}
