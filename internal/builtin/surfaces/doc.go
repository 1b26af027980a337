// Package surfaces holds the kernels that extract isosurfaces and prepare meshes.
package surfaces

//go:generate go run ../gen
