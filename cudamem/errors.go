package cudamem

import (
	"fmt"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
)

// Errors that [errors.Is] can match.
var (
	ErrNoCUDA      = driver.ErrNoCUDA      // no driver, no card, or not the card asked for
	ErrOutOfMemory = driver.ErrOutOfMemory // the device has no room
	ErrContextLost = driver.ErrContextLost // a kernel faulted; only a new process recovers
	ErrUnsupported = driver.ErrUnsupported // the device cannot do this
	ErrInvalid     = driver.ErrInvalid     // a nil value, or options that contradict each other

	ErrClosed      = core.ErrClosed      // use after Close
	ErrBounds      = core.ErrBounds      // a region does not fit its memory
	ErrOverlap     = core.ErrOverlap     // a copy's ends share memory
	ErrElement     = core.ErrElement     // element types differ, or one holds a Go pointer
	ErrSize        = core.ErrSize        // a size is negative, overflows, or differs from the other end's
	ErrAlignment   = core.ErrAlignment   // an address does not suit its type
	ErrWrongDevice = core.ErrWrongDevice // an object belongs to another device or context
	ErrWrongMemory = core.ErrWrongMemory // this kind of memory cannot be used this way

	ErrExpired     = core.ErrExpired     // a view of mapped memory outlived its mapping
	ErrWrongStream = core.ErrWrongStream // mapped memory was used on another stream
	ErrReadOnly    = core.ErrReadOnly    // memory that is mapped read-only would be written
)

func failed(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cudamem: %s: %w", operation, err)
}
