// Package core is the checked layer above the driver interface. It holds the
// state that cudamem, kernels and interop share without exporting it; their
// public types are defined as the types here, which have no exported fields.
package core

import "errors"

// The mistakes that are refused before the driver is called. The public
// packages document them.
var (
	ErrClosed      = errors.New("used after Close")
	ErrBounds      = errors.New("out of bounds")
	ErrOverlap     = errors.New("source and destination overlap")
	ErrElement     = errors.New("wrong element type")
	ErrSize        = errors.New("bad size")
	ErrAlignment   = errors.New("misaligned")
	ErrWrongDevice = errors.New("belongs to another device")
	ErrWrongMemory = errors.New("wrong kind of memory")
	ErrExpired     = errors.New("used after its mapping ended; take a new view from the current mapping")
	ErrWrongStream = errors.New("mapped on another stream; use the stream that was given to Map")
	ErrReadOnly    = errors.New("mapped read-only")
	ErrArgument    = errors.New("wrong argument")
	ErrLaunchSize  = errors.New("bad launch size")
)
