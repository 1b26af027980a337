// Package flow holds the kernels that turn a vector field into arrows and streamlines.
package flow

//go:generate go run ../gen
