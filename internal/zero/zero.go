// Package zero lets methods take a nil receiver.
package zero

// IfNil returns p, or a new zero value if p is nil.
func IfNil[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}
