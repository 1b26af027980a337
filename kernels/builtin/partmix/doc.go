// Package partmix holds the kernels that mix volumes that are paged, or split among ranks.
//
// It is cugl's own, and promises users nothing: any release may change it.
package partmix

//go:generate go run ../../../internal/builtin/gen
