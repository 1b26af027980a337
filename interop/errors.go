package interop

import (
	"errors"
	"fmt"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/glctx"
)

// Errors that [errors.Is] can match, besides those of package cudamem.
var (
	ErrNoContext    = glctx.ErrNoContext    // no OpenGL context is current
	ErrVersion      = glctx.ErrVersion      // it is older than 4.3
	ErrWrongThread  = glctx.ErrWrongThread  // it is not current on this thread
	ErrWrongContext = glctx.ErrWrongContext // another one is current
	ErrMapped       = glctx.ErrMapped       // the resource is mapped

	ErrRoute     = errors.New("the required route is not available")
	ErrDuplicate = errors.New("listed twice; name each resource once")
	ErrNotMapped = errors.New("not in this mapping; list it in the call to Map")
	ErrStale     = errors.New("changed in OpenGL since it was registered")
	ErrObject    = errors.New("unusable OpenGL object")
	ErrFormat    = errors.New("CUDA cannot share this format")
	ErrTarget    = errors.New("CUDA cannot share this kind of texture")
)

var errNil = fmt.Errorf("%w: a nil or zero value that no constructor made", cudamem.ErrInvalid)

func failed(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("interop: %s: %w", operation, err)
}
