package glctx

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// ErrMapped means that OpenGL was asked to use an object that CUDA holds.
var ErrMapped = errors.New("mapped for CUDA: use it after Map has returned")

// Kind is one of OpenGL's name spaces.
type Kind uint8

// The kinds of object that CUDA can map.
const (
	Buffer Kind = iota
	Texture
	Renderbuffer
)

func (k Kind) String() string {
	return [...]string{Buffer: "buffer", Texture: "texture", Renderbuffer: "renderbuffer"}[k]
}

// Object identifies an OpenGL object within a context.
type Object struct {
	Kind Kind
	Name uint32
}

// A mappedSet is a slice because it is small, and empty while OpenGL draws.
type mappedSet struct {
	sync.Mutex
	objects []Object
}

// SetMapped records that CUDA has mapped or unmapped o.
func (c *Context) SetMapped(o Object, mapped bool) {
	s := &c.mapped
	s.Lock()
	defer s.Unlock()
	switch i := slices.Index(s.objects, o); {
	case mapped && i < 0:
		s.objects = append(s.objects, o)
	case !mapped && i >= 0:
		s.objects = slices.Delete(s.objects, i, i+1)
	}
}

// CheckUnmapped returns ErrMapped while CUDA has o mapped.
func (c *Context) CheckUnmapped(o Object) error {
	c.mapped.Lock()
	defer c.mapped.Unlock()
	if slices.Contains(c.mapped.objects, o) {
		return fmt.Errorf("%s %d is %w", o.Kind, o.Name, ErrMapped)
	}
	return nil
}
