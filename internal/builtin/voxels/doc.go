// Package voxels holds the kernels that convert the values of volumes and images, and count them.
package voxels

//go:generate go run ../gen
