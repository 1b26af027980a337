// Package dl opens shared libraries at run time.
package dl

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// dlerror is per thread, so it is read in the call that failed.
static void *cugl_dlopen(const char *path, char **why) {
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!library) *why = strdup(dlerror());
	return library;
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// Library is an open shared library.
type Library struct{ handle unsafe.Pointer }

// Open loads a library by path or by soname.
func Open(path string) (Library, error) {
	cpath := C.CString(path)
	defer C.free(unsafe.Pointer(cpath))
	var why *C.char
	handle := C.cugl_dlopen(cpath, &why)
	if handle == nil {
		defer C.free(unsafe.Pointer(why))
		return Library{}, errors.New(C.GoString(why))
	}
	return Library{handle}, nil
}

// Symbol returns nil for a name that the library lacks.
func (l Library) Symbol(name string) unsafe.Pointer {
	cname := C.CString(name)
	defer C.free(unsafe.Pointer(cname))
	return C.dlsym(l.handle, cname)
}

// Folder is where the library was found, or empty if that is unknown.
func (l Library) Folder() string {
	var path [C.PATH_MAX]C.char
	C.dlinfo(l.handle, C.RTLD_DI_ORIGIN, unsafe.Pointer(&path))
	return C.GoString(&path[0])
}

// Close unloads a library that nothing uses any more. Drivers do not expect it.
func (l Library) Close() { C.dlclose(l.handle) }
