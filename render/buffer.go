package render

import (
	"fmt"
	"math"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/zero"
)

// Buffer is an OpenGL buffer of T: vertices, indices, draw commands or shader
// storage. Lengths and offsets are in elements.
type Buffer[T any] struct {
	object
	length int
}

// NewBuffer creates a buffer of n zero elements.
func NewBuffer[T any](n int) (*Buffer[T], error) {
	b, err := newBuffer[T](n)
	if err == nil {
		b.ctx.ZeroBuffer(b.name, n*sizeOf[T]())
	}
	return b, err
}

func newBuffer[T any](n int) (*Buffer[T], error) {
	if err := checkElement[T](); err != nil {
		return nil, failed("create buffer", err)
	}
	ctx, err := glctx.Current()
	if err != nil {
		return nil, failed("create buffer", err)
	}
	b := &Buffer[T]{object: object{ctx: ctx}}
	gl.GenBuffers(1, &b.name)
	if err := b.allocate(n); err != nil {
		b.free()
		return nil, failed("create buffer", err)
	}
	return b, nil
}

// NewBufferFrom creates a buffer that holds a copy of data.
func NewBufferFrom[T any](data []T) (*Buffer[T], error) {
	b, err := newBuffer[T](len(data))
	if err == nil && len(data) > 0 {
		b.ctx.WriteBuffer(b.name, 0, recast[byte](data))
	}
	return b, err
}

func (b *Buffer[T]) allocate(n int) error {
	if n < 0 || n > math.MaxInt/sizeOf[T]() {
		return fmt.Errorf("length %d is %w", n, ErrRange)
	}
	size := n * sizeOf[T]()
	defer b.ctx.BindBuffer(gl.COPY_WRITE_BUFFER, b.name).Restore()
	gl.BufferData(gl.COPY_WRITE_BUFFER, size, nil, gl.DYNAMIC_DRAW)
	if b.length = b.ctx.BufferSize(b.name) / sizeOf[T](); b.length != n {
		return fmt.Errorf("%w for %d bytes: use less", ErrMemory, size)
	}
	return nil
}

// GL returns the buffer's OpenGL name, or 0 once it is closed.
func (b *Buffer[T]) GL() uint32 { return zero.IfNil(b).name }

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return zero.IfNil(b).length }

// Upload copies data into the buffer, starting at element offset.
func (b *Buffer[T]) Upload(offset int, data []T) error {
	err := b.checkSpan(offset, len(data))
	if err == nil && len(data) > 0 {
		b.ctx.WriteBuffer(b.name, offset*sizeOf[T](), recast[byte](data))
	}
	return failed("upload to buffer", err)
}

// Read waits for OpenGL and fills dst, starting at element offset.
func (b *Buffer[T]) Read(offset int, dst []T) error {
	err := b.checkSpan(offset, len(dst))
	if err == nil && len(dst) > 0 {
		b.ctx.ReadBuffer(b.name, offset*sizeOf[T](), recast[byte](dst))
	}
	return failed("read buffer", err)
}

func (b *Buffer[T]) checkSpan(offset, n int) error {
	if err := zero.IfNil(b).checkUnmapped(glctx.Buffer); err != nil {
		return err
	}
	if offset < 0 || n > b.length-offset {
		return fmt.Errorf("%w: %d elements at offset %d, in a buffer of %d", ErrRange, n, offset, b.length)
	}
	return nil
}

// Resize replaces the contents with n zero elements.
func (b *Buffer[T]) Resize(n int) error {
	if err := zero.IfNil(b).checkUnmapped(glctx.Buffer); err != nil {
		return failed("resize buffer", err)
	}
	err := b.allocate(n)
	if err == nil {
		b.ctx.ZeroBuffer(b.name, n*sizeOf[T]())
	}
	return failed("resize buffer", err)
}

// Close deletes the buffer.
func (b *Buffer[T]) Close() error {
	if b == nil {
		return nil
	}
	return failed("close buffer", b.release(b.checkUnmapped(glctx.Buffer), b.free))
}

func (b *Buffer[T]) free() { gl.DeleteBuffers(1, &b.name) }
