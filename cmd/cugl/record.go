package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-cugl/cugl/internal/film"
	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/viewer"
)

// checkRecording allows for a producer that ends after its first frame.
func (a *attaching) checkRecording() error {
	if a.record == "" {
		return nil
	}
	return a.film.checkLength(1)
}

// save writes the newest frame, or records from it on.
func (a *attaching) save(f *feed) error {
	ctx := interrupt.Context() // a signal ends a recording in good order
	if err := a.explainColors(f.viewer); err != nil {
		return err
	}
	if err := f.awaitFirst(ctx, a.timeout); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, f.viewer.Interrupt)()
	if a.record == "" {
		return a.film.shoot(f.viewer, nil)
	}
	f.viewer.Framing().Visible = false // later frames may fill other parts of the box
	count := 0
	var failure error
	err := a.film.sequence.Write(ctx, a.film.format(), func(ctx context.Context, write film.Writer) error {
		for more := true; more; {
			if err := f.viewer.Run(nil); errors.Is(err, errInterrupted) && count > 0 {
				break
			} else if err != nil {
				return err
			}
			if err := write(a.film.drawn); err != nil {
				return err
			}
			if count++; count == a.film.frames {
				break
			}
			// A frame that cannot be shown ends the recording, and does not cost what it has.
			more, failure = f.awaitNext(ctx)
		}
		return nil
	})
	if err != nil {
		return err
	}
	note := ""
	if failure == nil {
		note = f.missed(count)
	}
	fmt.Fprintf(os.Stderr, "cugl: recorded %d frames%s\n", count, note)
	return failure
}

// explainColors gives a colour bar to a recording whose range follows the data, unless the flags or the state choose the overlays.
func (a *attaching) explainColors(v *viewer.Viewer) error {
	if a.record == "" || a.picture.overlays != nil || a.layer.fixedRange() != [2]float64{} {
		return nil
	}
	return setState(v, map[string]any{"overlays": []string{"colorbar"}})
}
