// Package coral holds the kernels of the built-in simulation: Gray-Scott
// reaction and diffusion in nested spherical shells.
package coral

//go:generate go run ../gen
