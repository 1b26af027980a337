package kernels

import (
	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
)

// Errors that [errors.Is] can match, besides those of package cudamem.
var (
	ErrCompile    = compile.ErrCompile    // the text has the compiler's messages, with file and line
	ErrNoCompiler = compile.ErrNoCompiler // NVRTC or the C++ compiler is missing
	ErrStale      = compile.ErrStale      // PTX was built from another version of its source
	ErrFormat     = compile.ErrFormat     // a damaged file, or one from a newer release
	ErrNoSource   = compile.ErrNoSource   // the CPU device cannot run PTX or a cubin
	ErrNotFound   = driver.ErrNotFound    // no kernel or symbol has that name
	ErrArgument   = core.ErrArgument      // a launch's arguments do not suit the kernel
	ErrLaunchSize = core.ErrLaunchSize    // a grid, block or shared size is past a limit
)
