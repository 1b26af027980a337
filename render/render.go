// Package render has thin, checked OpenGL objects and a camera.
//
// Objects are created in the OpenGL 4.3 context that is current, whether it
// came from package window, package headless or your own code, and belong to
// that context's thread. Every call leaves OpenGL's state as it found it,
// except those named Bind. Calls made every frame allocate nothing.
//
// Close is repeatable, and does nothing once the context is gone.
package render

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/go-cugl/cugl/internal/glctx"
)

// Errors, to be matched with errors.Is.
var (
	ErrNoContext    = glctx.ErrNoContext    // no context is current to create an object in
	ErrVersion      = glctx.ErrVersion      // the context is older than OpenGL 4.3
	ErrWrongThread  = glctx.ErrWrongThread  // the object's context is not current on this thread
	ErrWrongContext = glctx.ErrWrongContext // another context is current, or the object's is gone
	ErrMapped       = glctx.ErrMapped       // CUDA has the object mapped
	ErrClosed       = glctx.ErrClosed       // the object was closed
	ErrShader       = glctx.ErrShader       // GLSL failed to compile or link

	ErrRange       = errors.New("out of range")      // a size, count or offset
	ErrFormat      = errors.New("unsuitable format") // a texture format or element type
	ErrInput       = errors.New("bad shader input")  // a missing or mistyped uniform, texture, block or attribute
	ErrFramebuffer = errors.New("cannot draw there") // the framebuffer is absent, incomplete or misused
	ErrMemory      = errors.New("out of GPU memory") // the driver refused an allocation
)

// BufferSource is an OpenGL buffer: a Buffer, one of package interop's, or
// your own. GL is asked for its name at each use; 0 means closed.
type BufferSource interface{ GL() uint32 }

// TextureSource is an OpenGL texture, as BufferSource is a buffer. Target
// returns GL_TEXTURE_2D or the like.
type TextureSource interface {
	GL() uint32
	Target() uint32
}

// object is an OpenGL name and the context that it lives in.
type object struct {
	ctx  *glctx.Context
	name uint32 // 0 once closed
}

func (o *object) owner() *glctx.Context { return o.ctx }

func (o *object) check() error {
	if o.name == 0 {
		return ErrClosed
	}
	return o.ctx.Check()
}

func (o *object) checkUnmapped(kind glctx.Kind) error {
	if err := o.check(); err != nil {
		return err
	}
	return o.ctx.CheckUnmapped(glctx.Object{Kind: kind, Name: o.name})
}

// release calls free unless the object or its context is gone already. It
// leaves the object open if checked, the result of its check, is an error.
func (o *object) release(checked error, free func()) error {
	if o.name != 0 && !o.ctx.Destroyed() {
		if checked != nil {
			return checked
		}
		free()
	}
	o.name = 0
	return nil
}

// sourceName returns the name of a buffer or texture that ctx may use now.
func sourceName(ctx *glctx.Context, kind glctx.Kind, source BufferSource) (uint32, error) {
	if source == nil {
		return 0, fmt.Errorf("%w: it has no %s", ErrInput, kind)
	}
	name := source.GL()
	if name == 0 {
		return 0, fmt.Errorf("its %s is %w", kind, ErrClosed)
	}
	if owned, ok := source.(interface{ owner() *glctx.Context }); ok && owned.owner() != ctx {
		return 0, fmt.Errorf("%w: its %s was created in another", ErrWrongContext, kind)
	}
	return name, ctx.CheckUnmapped(glctx.Object{Kind: kind, Name: name})
}

// failed adds the package and operation to an error, if there is one.
func failed(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("render: %s: %w", operation, err)
}

// checkElement refuses types that mean nothing to a GPU.
func checkElement[T any]() error {
	if t := reflect.TypeFor[T](); t.Size() == 0 || !isPlain(t) {
		return fmt.Errorf("%w: element type %v: use fixed-size numbers, or arrays or structs of them", ErrFormat, t)
	}
	return nil
}

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isPlain(t.Field(i).Type) {
				return false
			}
		}
		return true
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64, reflect.Float32, reflect.Float64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Complex64, reflect.Complex128:
		return true
	}
	return false
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

// recast views a slice's memory as another element type.
func recast[To, From any](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[From]()/sizeOf[To]())
}
