// Package builtin describes the kernels that ship with cugl. Each has a folder
// here with its source, its PTX, and the C++ that cgo compiles for the CPU
// device, so that neither device needs a compiler at run time.
package builtin

import (
	"unsafe"

	_ "github.com/go-cugl/cugl/internal/driver/cpu/include" // rebuild when the headers change
)

// Module is one source file, compiled for both devices.
type Module struct {
	Artefact string
	Native   unsafe.Pointer // a cugl_kernel table
}
