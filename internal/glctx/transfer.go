package glctx

/*
#include <stdint.h>

static void buffer_data(uintptr_t f, unsigned target, intptr_t offset, intptr_t size, unsigned char *data) {
	((void (*)(unsigned, intptr_t, intptr_t, void *))f)(target, offset, size, data);
}

static void get_tex_image(uintptr_t f, unsigned target, unsigned layout, unsigned type, unsigned char *data) {
	((void (*)(unsigned, int, unsigned, unsigned, void *))f)(target, 0, layout, type, data);
}

static void tex_sub_image_2d(uintptr_t f, unsigned target, int w, int h, unsigned layout, unsigned type, unsigned char *data) {
	((void (*)(unsigned, int, int, int, int, int, unsigned, unsigned, void *))f)(target, 0, 0, 0, w, h, layout, type, data);
}

static void tex_sub_image_3d(uintptr_t f, unsigned target, int w, int h, int d, unsigned layout, unsigned type, unsigned char *data) {
	((void (*)(unsigned, int, int, int, int, int, int, int, unsigned, unsigned, void *))f)(target, 0, 0, 0, 0, w, h, d, layout, type, data);
}
*/
import "C"

import (
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// These calls carry users' slices. go-gl passes them as void pointers, which
// makes cgo panic on a slice of an array in a struct that also holds pointers.
type transfers struct {
	bufferSubData, getBufferSubData, getTexImage, texSubImage2D, texSubImage3D C.uintptr_t
}

func loadTransfers(h handle) transfers {
	return transfers{
		function(h, "glBufferSubData"), function(h, "glGetBufferSubData"),
		function(h, "glGetTexImage"), function(h, "glTexSubImage2D"), function(h, "glTexSubImage3D"),
	}
}

func function(h handle, name string) C.uintptr_t { return C.uintptr_t(uintptr(h.procAddress(name))) }

func address(data []byte) *C.uchar { return (*C.uchar)(unsafe.SliceData(data)) }

// WriteBuffer copies data into a buffer at a byte offset.
func (c *Context) WriteBuffer(name uint32, offset int, data []byte) {
	defer c.BindBuffer(gl.COPY_WRITE_BUFFER, name).Restore()
	C.buffer_data(c.transfers.bufferSubData, gl.COPY_WRITE_BUFFER, C.intptr_t(offset), C.intptr_t(len(data)), address(data))
}

var zeros [1 << 20]byte

// ZeroBuffer uploads zeros to a buffer's first bytes. After glClearBufferData,
// NVIDIA's release 580 loses the next glBufferSubData.
func (c *Context) ZeroBuffer(name uint32, bytes int) {
	for at := 0; at < bytes; at += len(zeros) {
		c.WriteBuffer(name, at, zeros[:min(len(zeros), bytes-at)])
	}
}

// ReadBuffer fills data from a buffer at a byte offset.
func (c *Context) ReadBuffer(name uint32, offset int, data []byte) {
	defer c.BindBuffer(gl.COPY_READ_BUFFER, name).Restore()
	C.buffer_data(c.transfers.getBufferSubData, gl.COPY_READ_BUFFER, C.intptr_t(offset), C.intptr_t(len(data)), address(data))
}

// BufferSize returns a buffer's size in bytes.
func (c *Context) BufferSize(name uint32) int {
	defer c.BindBuffer(gl.COPY_READ_BUFFER, name).Restore()
	c.longs[0] = 0
	gl.GetBufferParameteri64v(gl.COPY_READ_BUFFER, gl.BUFFER_SIZE, &c.longs[0])
	return int(c.longs[0])
}

// WriteTexture replaces level 0 of a 2D texture, or of a 3D one if depth is
// not 0. The caller has checked that data is long enough.
func (c *Context) WriteTexture(target, name uint32, width, height, depth int, layout, typ uint32, data []byte) {
	defer c.TightUnpack().Restore()
	defer c.BindTexture(target, name).Restore()
	if depth == 0 {
		C.tex_sub_image_2d(c.transfers.texSubImage2D, C.uint(target), C.int(width), C.int(height), C.uint(layout), C.uint(typ), address(data))
		return
	}
	C.tex_sub_image_3d(c.transfers.texSubImage3D, C.uint(target), C.int(width), C.int(height), C.int(depth), C.uint(layout), C.uint(typ), address(data))
}

// ReadTexture reads level 0. The caller has checked that data is long enough.
func (c *Context) ReadTexture(target, name, layout, typ uint32, data []byte) {
	defer c.TightPack().Restore()
	defer c.BindTexture(target, name).Restore()
	C.get_tex_image(c.transfers.getTexImage, C.uint(target), C.uint(layout), C.uint(typ), address(data))
}

// TextureInt returns a parameter of a texture's level 0.
func (c *Context) TextureInt(target, name, pname uint32) int32 {
	defer c.BindTexture(target, name).Restore()
	if target == gl.TEXTURE_CUBE_MAP {
		target = gl.TEXTURE_CUBE_MAP_POSITIVE_X
	}
	c.ints[0] = 0
	gl.GetTexLevelParameteriv(target, 0, pname, &c.ints[0])
	return c.ints[0]
}
