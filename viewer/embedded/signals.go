package embedded

import (
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/internal/interrupt"
)

// ErrInterrupted means that a signal ended a Run that nobody watched. The Output
// then has the last frame that was reached, which may not be the one that was asked for.
// It also means that a traced picture was given up, and then nothing is saved; see [Viewer.Interrupt].
var ErrInterrupted = errors.New("interrupted")

// runToOutput has a signal do what Interrupt does, so that the Output is not lost.
func (v *Viewer) runToOutput(update func(*Frame) error) error {
	signalled, stops := false, v.stops.Load()
	err := func() error {
		defer interrupt.Catch(func() { signalled = true; v.Interrupt() })()
		return v.run(update)
	}()
	if !signalled {
		return err
	}
	v.stopped.Store(false)
	v.deadline.Store(nil)
	// A program that answers the signal with a Stop of its own needs no telling.
	if err == nil && !v.opts.watched() && v.stops.Load() == stops+1 {
		return fmt.Errorf("viewer: %w: %s shows frame %d of %d", ErrInterrupted, v.opts.Output, v.drawn, v.opts.Frames)
	}
	return err
}
