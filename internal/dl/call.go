package dl

/*
#cgo noescape cugl_dlcall
#cgo nocallback cugl_dlcall
#include <stdint.h>

typedef struct {
	uint64_t value[8];
	uint8_t slot[3]; // where each reference goes, counted from 1
} cugl_frame;

typedef int (*cugl_any)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static int cugl_dlcall(uintptr_t fn, cugl_frame f, char *a, char *b, char *c) {
	char *refs[] = {a, b, c};
	uint64_t *v = f.value;
	for (int i = 0; i < 3 && f.slot[i]; i++) v[f.slot[i] - 1] = (uintptr_t)refs[i];
	return ((cugl_any)fn)(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]);
}
*/
import "C"

import (
	"runtime"
	"unsafe"
)

// Arg is one integer or pointer argument of a C function.
type Arg struct {
	value   uint64
	pointer unsafe.Pointer
}

// Int passes an integer or a handle.
func Int[T ~int | ~int32 | ~uint32 | ~uint64 | ~uintptr](v T) Arg { return Arg{value: uint64(v)} }

// Ref passes memory that the callee uses only during the call. It does not
// make p escape.
func Ref[T any](p *T) Arg { return Arg{pointer: unsafe.Pointer(p)} }

// Pinned passes memory that stays in place until pinner lets go. Unlike a Ref,
// it may be pointed to from other arguments.
func Pinned[T any](pinner *runtime.Pinner, p *T) Arg {
	pinner.Pin(p)
	return Int(uintptr(unsafe.Pointer(p)))
}

// String passes a NUL-terminated copy of s.
func String(s string) Arg { return Ref(&append([]byte(s), 0)[0]) }

// GoString copies a NUL-terminated C string.
func GoString(p *byte) string { return C.GoString((*C.char)(unsafe.Pointer(p))) }

// Call runs a C function that returns an int and takes at most eight
// arguments, at most three of them Refs. It allocates nothing.
func Call(fn unsafe.Pointer, args ...Arg) int {
	var frame C.cugl_frame
	var refs [3]*C.char
	n := 0
	for i, a := range args {
		frame.value[i] = C.uint64_t(a.value)
		if a.pointer != nil {
			refs[n] = (*C.char)(a.pointer)
			frame.slot[n] = C.uint8_t(i + 1)
			n++
		}
	}
	return int(C.cugl_dlcall(C.uintptr_t(uintptr(fn)), frame, refs[0], refs[1], refs[2]))
}
