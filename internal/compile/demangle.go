package compile

/*
#cgo LDFLAGS: -lstdc++
#include <stdlib.h>
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);
*/
import "C"

import (
	"strings"
	"unsafe"
)

// declarationOf gives the C++ that a symbol stands for, such as
// "void ns::k<float, 2>(float const*)", or else the symbol.
func declarationOf(symbol string) string {
	if !strings.HasPrefix(symbol, "_Z") {
		return symbol
	}
	mangled := C.CString(symbol)
	defer C.free(unsafe.Pointer(mangled))
	text := C.__cxa_demangle(mangled, nil, nil, nil)
	if text == nil {
		return symbol
	}
	defer C.free(unsafe.Pointer(text))
	return C.GoString(text)
}
