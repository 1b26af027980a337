package compile

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/go-cugl/cugl/internal/dl"
)

func nvrtcAdvice(wanted string) string {
	return "install " + wanted + " (the CUDA toolkit has it, and so does conda-forge's cuda-nvrtc, which needs no card) " +
		"and, if it is not on the library path, set CUGL_NVRTC to libnvrtc.so's path"
}

// nvrtcPaths has the library path first, then the toolkits that lie side by side.
func nvrtcPaths() []string {
	if path := os.Getenv("CUGL_NVRTC"); path != "" {
		return []string{path}
	}
	paths := []string{"libnvrtc.so.13", "libnvrtc.so.12"}
	for _, root := range toolkitRoots() {
		found, _ := filepath.Glob(filepath.Join(root, "lib*/libnvrtc.so.1[23]")) // a root that is no pattern has none
		paths = append(paths, found...)
	}
	return paths
}

func openNVRTC(path string) (dl.Library, error) {
	library, err := dl.Open(path)
	if err == nil {
		preloadBuiltins(path)
	}
	return library, err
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
