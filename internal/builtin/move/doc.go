// Package move holds the kernels behind copies and fills.
package move

//go:generate go run ../gen
