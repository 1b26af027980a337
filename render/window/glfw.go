package window

/*
// go-gl/glfw compiles GLFW into the program, but wraps neither of these.
typedef void (*error_callback)(int, const char *);
error_callback glfwSetErrorCallback(error_callback);
int glfwGetError(const char **description);
*/
import "C"

import (
	"sync"

	"github.com/go-gl/glfw/v3.3/glfw"
)

// glfwMu guards GLFW's hints, window list and error callback.
var glfwMu sync.Mutex

// quietly runs f on a locked thread and returns GLFW's last error, if any.
// go-gl/glfw would log that error or panic, so its callback is off meanwhile.
func quietly(f func()) *glfw.Error {
	glfwMu.Lock()
	defer glfwMu.Unlock()
	previous := C.glfwSetErrorCallback(nil)
	defer C.glfwSetErrorCallback(previous)
	C.glfwGetError(nil)
	f()
	var description *C.char
	if code := C.glfwGetError(&description); code != 0 {
		return &glfw.Error{Code: glfw.ErrorCode(code), Desc: C.GoString(description)}
	}
	return nil
}
