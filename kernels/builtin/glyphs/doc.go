// Package glyphs holds the kernels that place glyphs, and that pick among glyphs and tubes.
//
// It is cugl's own, and promises users nothing: any release may change it.
package glyphs

//go:generate go run ../../../internal/builtin/gen
