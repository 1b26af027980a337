package glctx

/*
#include <stdint.h>

static void draw_elements(uintptr_t f, unsigned mode, int count, unsigned type, uintptr_t offset, int instances) {
	((void (*)(unsigned, int, unsigned, void *, int))f)(mode, count, type, (void *)offset, instances);
}

static void draw_arrays_indirect(uintptr_t f, unsigned mode, uintptr_t offset, int commands) {
	((void (*)(unsigned, void *, int, int))f)(mode, (void *)offset, commands, 0);
}

static void draw_elements_indirect(uintptr_t f, unsigned mode, unsigned type, uintptr_t offset, int commands) {
	((void (*)(unsigned, unsigned, void *, int, int))f)(mode, type, (void *)offset, commands, 0);
}
*/
import "C"

// These draws take byte offsets. go-gl wants them as unsafe.Pointer, and Go
// crashes if it finds a small pointer on a stack that it is moving.
type draws struct{ elements, arraysIndirect, elementsIndirect C.uintptr_t }

func loadDraws(h handle) draws {
	return draws{function(h, "glDrawElementsInstanced"), function(h, "glMultiDrawArraysIndirect"), function(h, "glMultiDrawElementsIndirect")}
}

// DrawElements is glDrawElementsInstanced.
func (c *Context) DrawElements(mode, indexType uint32, offset, count, instances int) {
	C.draw_elements(c.draws.elements, C.uint(mode), C.int(count), C.uint(indexType), C.uintptr_t(offset), C.int(instances))
}

// DrawArraysIndirect is glMultiDrawArraysIndirect with packed commands.
func (c *Context) DrawArraysIndirect(mode uint32, offset, commands int) {
	C.draw_arrays_indirect(c.draws.arraysIndirect, C.uint(mode), C.uintptr_t(offset), C.int(commands))
}

// DrawElementsIndirect is glMultiDrawElementsIndirect with packed commands.
func (c *Context) DrawElementsIndirect(mode, indexType uint32, offset, commands int) {
	C.draw_elements_indirect(c.draws.elementsIndirect, C.uint(mode), C.uint(indexType), C.uintptr_t(offset), C.int(commands))
}
