package headless

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

// EGL's handles are opaque and need not be addresses, so Go holds integers.
typedef uintptr_t handle;

enum {
	EGL_PBUFFER_BIT = 0x1,
	EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT = 0x1,
	EGL_OPENGL_BIT = 0x8,
	EGL_SURFACE_TYPE = 0x3033,
	EGL_NONE = 0x3038,
	EGL_RENDERABLE_TYPE = 0x3040,
	EGL_EXTENSIONS = 0x3055,
	EGL_CONTEXT_MAJOR_VERSION = 0x3098,
	EGL_OPENGL_API = 0x30A2,
	EGL_CONTEXT_MINOR_VERSION = 0x30FB,
	EGL_CONTEXT_OPENGL_PROFILE_MASK = 0x30FD,
	EGL_CUDA_DEVICE_NV = 0x323A,
};

static int32_t (*eglGetError)(void);
static unsigned (*eglBindAPI)(unsigned);
static unsigned (*eglInitialize)(handle, int32_t *, int32_t *);
static unsigned (*eglChooseConfig)(handle, const int32_t *, handle *, int32_t, int32_t *);
static handle (*eglCreateContext)(handle, handle, handle, const int32_t *);
static unsigned (*eglDestroyContext)(handle, handle);
static unsigned (*eglMakeCurrent)(handle, handle, handle, handle);
static handle (*eglGetCurrentContext)(void);
static handle (*eglGetPlatformDisplayEXT)(unsigned, handle, const int32_t *);
static unsigned (*eglQueryDevicesEXT)(int32_t, handle *, int32_t *);
static unsigned (*eglQueryDeviceAttribEXT)(handle, int32_t, intptr_t *);
static const char *(*eglQueryDeviceStringEXT)(handle, int32_t);

// Returns NULL, or why the library is unusable.
static const char *load_egl(void) {
	void *library = dlopen("libEGL.so.1", RTLD_NOW | RTLD_GLOBAL);
	if (!library) return dlerror();
	void *(*eglGetProcAddress)(const char *);
#define CORE(f) if (!(f = dlsym(library, #f))) return "libEGL.so.1 lacks " #f
	CORE(eglGetProcAddress);
	CORE(eglGetError);
	CORE(eglBindAPI);
	CORE(eglInitialize);
	CORE(eglChooseConfig);
	CORE(eglCreateContext);
	CORE(eglDestroyContext);
	CORE(eglMakeCurrent);
	CORE(eglGetCurrentContext);
#define EXTENSION(f) f = eglGetProcAddress(#f)
	EXTENSION(eglGetPlatformDisplayEXT);
	EXTENSION(eglQueryDevicesEXT);
	EXTENSION(eglQueryDeviceAttribEXT);
	EXTENSION(eglQueryDeviceStringEXT);
	return NULL;
}

static int32_t last_error(void) { return eglGetError(); }

static int32_t query_devices(handle *devices, int32_t capacity) {
	int32_t count = 0;
	if (!eglQueryDevicesEXT || !eglQueryDeviceAttribEXT || !eglQueryDeviceStringEXT) return 0;
	return eglQueryDevicesEXT(capacity, devices, &count) ? count : 0;
}

static const char *device_extensions(handle device) {
	return eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
}

static int cuda_ordinal(handle device) {
	intptr_t ordinal = -1;
	return eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &ordinal) ? (int)ordinal : -1;
}

static handle open_display(unsigned platform, handle device) {
	int32_t major, minor;
	handle display = eglGetPlatformDisplayEXT ? eglGetPlatformDisplayEXT(platform, device, NULL) : 0;
	return display && eglInitialize(display, &major, &minor) ? display : 0;
}

static handle create_context(handle display) {
	const int32_t wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
	const int32_t version[] = {
		EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3,
		EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE,
	};
	handle config = 0; // stays EGL_NO_CONFIG_KHR if none matches
	int32_t count;
	if (!eglBindAPI(EGL_OPENGL_API) || !eglChooseConfig(display, wanted, &config, 1, &count)) return 0;
	return eglCreateContext(display, config, 0, version);
}

static unsigned make_current(handle display, handle context) {
	return eglBindAPI(EGL_OPENGL_API) && eglMakeCurrent(display, 0, 0, context);
}

static unsigned destroy_context(handle display, handle context) {
	if (eglGetCurrentContext() == context && !make_current(display, 0)) return 0;
	return eglDestroyContext(display, context);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/go-cugl/cugl/internal/glctx"
)

// EGL's errors are per thread: call everything here on a locked one.

const (
	platformDevice      = 0x313F
	platformSurfaceless = 0x31DD

	eglSuccess      = 0x3000
	eglBadAccess    = 0x3002
	eglBadAttribute = 0x3004
	eglBadMatch     = 0x3009

	maxDevices = 128
)

var loadEGL = sync.OnceValue(func() error {
	if reason := C.load_egl(); reason != nil {
		return fmt.Errorf("%w: %s: install libegl1", ErrUnavailable, C.GoString(reason))
	}
	return nil
})

func threadID() int { return syscall.Gettid() }

// queryDevices initialises no device, so Mesa has nothing to complain of.
func queryDevices() []device {
	handles := make([]C.handle, maxDevices)
	handles = handles[:C.query_devices(&handles[0], maxDevices)]
	devices := make([]device, len(handles))
	for i, h := range handles {
		extensions := strings.Fields(C.GoString(C.device_extensions(h)))
		d := device{software: slices.Contains(extensions, "EGL_MESA_device_software"), index: i, handle: uintptr(h)}
		if ordinal := int(C.cuda_ordinal(h)); ordinal >= 0 {
			d.cuda, d.ordinal = true, ordinal
		}
		devices[i] = d
	}
	return devices
}

type eglContext struct{ display, context C.handle }

// createContext leaves the display initialised for good. EGL gives everyone in
// the process the same display for a device and does not count its users, so
// terminating it would break their contexts.
func createContext(d device) (eglContext, error) {
	platform := C.uint(platformDevice)
	if d == surfaceless {
		platform = platformSurfaceless
	}
	display := C.open_display(platform, C.handle(d.handle))
	if display == 0 {
		return eglContext{}, eglError("initialise", C.last_error())
	}
	context := C.create_context(display)
	if context == 0 {
		code := C.last_error()
		if code == eglBadMatch || code == eglBadAttribute {
			return eglContext{}, glctx.ErrVersion
		}
		return eglContext{}, eglError("create a context", code)
	}
	return eglContext{display, context}, nil
}

func (e eglContext) makeCurrent() error {
	if C.make_current(e.display, e.context) != 0 {
		return nil
	}
	code := C.last_error()
	if code == eglBadAccess {
		return errWindowCurrent
	}
	return eglError("make the context current", code)
}

func (e eglContext) destroy() error {
	if C.destroy_context(e.display, e.context) == 0 {
		return eglError("destroy the context", C.last_error())
	}
	return nil
}

func eglError(action string, code C.int32_t) error {
	if code == eglSuccess {
		return errors.New("no driver")
	}
	return fmt.Errorf("cannot %s (EGL error 0x%X)", action, int(code))
}
