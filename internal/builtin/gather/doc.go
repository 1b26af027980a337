// Package gather holds the kernels that read another program's arrays, whatever their type and strides.
package gather

//go:generate go run ../gen
