// Package partlabels holds the kernels that draw a label map that is paged, or split among ranks.
//
// It is cugl's own, and promises users nothing: any release may change it.
package partlabels

//go:generate go run ../../../internal/builtin/gen
