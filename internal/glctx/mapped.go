package glctx

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-gl/gl/v4.3-core/gl"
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

// CheckTargetUnmapped returns ErrMapped while CUDA has mapped a colour
// attachment of the draw framebuffer. The context must be current.
func (c *Context) CheckTargetUnmapped() error {
	c.mapped.Lock()
	none := len(c.mapped.objects) == 0
	c.mapped.Unlock()
	if none || c.Int(gl.DRAW_FRAMEBUFFER_BINDING) == 0 {
		return nil
	}
	for i := range uint32(c.drawBuffers) {
		gl.GetFramebufferAttachmentParameteriv(gl.DRAW_FRAMEBUFFER, gl.COLOR_ATTACHMENT0+i, gl.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &c.ints[0])
		kind := Texture
		switch c.ints[0] {
		case gl.NONE:
			continue
		case gl.RENDERBUFFER:
			kind = Renderbuffer
		}
		gl.GetFramebufferAttachmentParameteriv(gl.DRAW_FRAMEBUFFER, gl.COLOR_ATTACHMENT0+i, gl.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &c.ints[0])
		if err := c.CheckUnmapped(Object{kind, uint32(c.ints[0])}); err != nil {
			return err
		}
	}
	return nil
}
