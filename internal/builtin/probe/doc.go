// Package probe holds the kernels that read a few values back from a texture.
package probe

//go:generate go run ../gen
