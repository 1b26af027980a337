// Package include holds the C++ headers that let CUDA source run on the CPU.
//
// Packages that compile against them import it too, so that the build cache
// sees an edit.
package include

import "embed"

// Files holds the headers; cugl_cpu.h includes the rest.
//
//go:embed *.h
var Files embed.FS
