package scene

import (
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
)

// Errors that [errors.Is] can match, besides those of cudamem, interop and render.
var (
	ErrStyle  = errors.New("bad style")  // a style's field, or the name of a preset, colour map or mode
	ErrMatrix = errors.New("bad matrix") // not finite, or not invertible
)

var errNil = fmt.Errorf("%w: a nil or zero value that no constructor made", cudamem.ErrInvalid)

func failed(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("scene: %s: %w", operation, err)
}
