// Package vertices holds the kernels that pack, measure and rasterise vertices.
package vertices

//go:generate go run ../gen
