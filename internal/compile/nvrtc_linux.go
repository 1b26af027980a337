package compile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-cugl/cugl/internal/dl"
)

const nvrtcAdvice = "install NVRTC (the CUDA toolkit has it, and so does conda-forge's cuda-nvrtc, which needs no card) " +
	"and, if it is not on the library path, set CUGL_NVRTC to libnvrtc.so's path"

func openNVRTC() (dl.Library, error) {
	paths := []string{
		"libnvrtc.so.13", "libnvrtc.so.12",
		"/usr/local/cuda/lib64/libnvrtc.so.13", "/usr/local/cuda/lib64/libnvrtc.so.12",
	}
	if path := os.Getenv("CUGL_NVRTC"); path != "" {
		paths = []string{path}
	}
	var first error
	for _, path := range paths {
		library, err := dl.Open(path)
		if err == nil {
			preloadBuiltins(path)
			return library, nil
		}
		if first == nil {
			first = err
		}
	}
	return dl.Library{}, fmt.Errorf("%w: %w; %s", ErrNoCompiler, first, nvrtcAdvice)
}

// NVRTC opens its companion by soname, which fails off the library path unless
// it is loaded already.
func preloadBuiltins(path string) {
	if filepath.Base(path) == path {
		return
	}
	found, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "libnvrtc-builtins.so.*"))
	for _, builtins := range slices.Backward(found) {
		_, _ = dl.Open(builtins) // if none loads, NVRTC's log names the one it wants
	}
}
