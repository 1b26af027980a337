package embedded

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-cugl/cugl/internal/interrupt"
)

// ErrInterrupted means that a signal ended a Run that nobody watched. The Output
// then has the last frame that was reached, which may not be the one that was asked for.
// A video stays in its partial file.
// It also means that a traced picture was given up, and then nothing is saved; see [Viewer.Interrupt].
var ErrInterrupted = errors.New("interrupted")

// runToOutput has a signal do what Interrupt does, so that the Output is not lost.
func (v *Viewer) runToOutput(update func(*Frame) error) error {
	var signalled atomic.Bool
	stops := v.stops.Load()
	release := interrupt.Catch(func() { signalled.Store(true); v.Interrupt() })
	defer func() {
		if release(); signalled.Load() {
			v.stopped.Store(false)
			v.deadline.Store(nil)
		}
	}()
	err := v.run(update)
	// A program that answers the signal with a Stop of its own needs no telling.
	if err == nil && signalled.Load() && !v.opts.watched() && v.stops.Load() <= stops+1 {
		if !v.recording() {
			err = fmt.Errorf("viewer: %w: %s shows frame %d of %d", ErrInterrupted, v.opts.Output, v.drawn, v.opts.Frames)
		} else if v.drawn == 0 || v.drawn < v.opts.Frames {
			err = fmt.Errorf("viewer: %w", ErrInterrupted)
		}
	}
	return v.endRecording(err)
}
