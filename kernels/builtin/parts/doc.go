// Package parts holds the kernels that draw a volume that is paged, or split among ranks.
//
// It is cugl's own, and promises users nothing: any release may change it.
package parts

//go:generate go run ../../../internal/builtin/gen
