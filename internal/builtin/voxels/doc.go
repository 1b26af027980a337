// Package voxels holds the kernels that convert a volume's values and count them.
package voxels

//go:generate go run ../gen
