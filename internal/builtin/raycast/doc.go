// Package raycast holds the kernels that draw volumes and build their skipping maps.
package raycast

//go:generate go run ../gen
