// Package builtin describes the kernels that ship with cugl. Each module has a
// folder in kernels/builtin with its source, its PTX, its launchers, and the C++
// that cgo compiles for the CPU device, so that neither device needs a compiler
// at run time. Only move is here, because package core itself launches it.
package builtin

import (
	"sync"
	"unsafe"

	"github.com/go-cugl/cugl/internal/compile"
	_ "github.com/go-cugl/cugl/internal/driver/cpu/include" // rebuild when the headers change
)

// Module is one source file, compiled for both devices.
type Module struct {
	Artefact string
	Native   unsafe.Pointer // a cugl_kernel table

	once   sync.Once
	parsed compile.Artefact
	err    error
}

// Kernel is what a generated launcher knows of its kernel.
type Kernel struct {
	Module *Module
	Name   string
	Params []Param
	Index  int // among the kernels of every module in the program
}

// Param is one parameter of a kernel.
type Param struct {
	Name     string
	Type     string // in C, with the typedefs of pointers, textures and surfaces resolved
	Size     int
	Optional bool // it may be null
}

var kernelCount int

// Declare describes a kernel of m. It is for initialising a package's variables.
func (m *Module) Declare(name string, params []Param) *Kernel {
	kernelCount++
	return &Kernel{Module: m, Name: name, Params: params, Index: kernelCount - 1}
}
