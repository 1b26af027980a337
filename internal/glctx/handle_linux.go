package glctx

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// Looks only in a library that the process has loaded already: without it,
// none of its contexts can be current.
static void *loaded_symbol(int egl, const char *name) {
	void *library = dlopen(egl ? "libEGL.so.1" : "libGL.so.1", RTLD_LAZY | RTLD_NOLOAD);
	return library ? dlsym(library, name) : NULL;
}

static uintptr_t current_context(int egl) {
	static void *getters[2];
	void *get = __atomic_load_n(&getters[egl], __ATOMIC_ACQUIRE);
	if (!get) {
		get = loaded_symbol(egl, egl ? "eglGetCurrentContext" : "glXGetCurrentContext");
		if (!get) return 0;
		__atomic_store_n(&getters[egl], get, __ATOMIC_RELEASE);
	}
	return (uintptr_t)((void *(*)(void))get)();
}

static void *proc_address(int egl, const char *name) {
	void *get = loaded_symbol(egl, egl ? "eglGetProcAddress" : "glXGetProcAddressARB");
	return get ? ((void *(*)(const char *))get)(name) : NULL;
}
*/
import "C"

import "unsafe"

// A handle is a GLXContext or an EGLContext. The zero value is no context.
type handle struct {
	api     C.int
	address C.uintptr_t
}

const apiGLX, apiEGL = 0, 1

func currentHandle() handle {
	for _, api := range [...]C.int{apiGLX, apiEGL} {
		if address := C.current_context(api); address != 0 {
			return handle{api, address}
		}
	}
	return handle{}
}

func (h handle) isCurrent() bool { return C.current_context(h.api) == h.address }

func (h handle) procAddress(name string) unsafe.Pointer {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.proc_address(h.api, text)
}

// EGLIsCurrent reports whether this thread's current context is an EGL one.
func EGLIsCurrent() bool { return C.current_context(apiEGL) != 0 }
