// Package encode holds the kernels that keep a drawn picture and turn it into a JPEG.
package encode

//go:generate go run ../gen
