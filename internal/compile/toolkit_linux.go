package compile

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/go-cugl/cugl/internal/driver"
)

// toolkitRoots are the installations that the environment names, then the system's.
func toolkitRoots() (roots []string) {
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"} {
		if root := os.Getenv(variable); root != "" {
			roots = append(roots, root)
		}
	}
	sideBySide, _ := filepath.Glob("/usr/local/cuda*") // the pattern is valid
	return append(roots, sideBySide...)
}

var runtimeVersion = regexp.MustCompile(`#define\s+CUDART_VERSION\s+(\d+)`)

// findHeaders gives the include folders of the toolkit that is nearest to n's
// release. Those of another major release, or a later one, use built-ins that n lacks.
func (n *nvrtc) findHeaders() (folders []string, release driver.Release) {
	for _, root := range append(append([]string{filepath.Dir(n.library.Folder())}, toolkitRoots()...), "/usr") {
		targets, _ := filepath.Glob(filepath.Join(root, "targets/*-linux/include")) // conda-forge has only this
		for _, folder := range append(targets, filepath.Join(root, "include")) {
			header, _ := os.ReadFile(filepath.Join(folder, "cuda_runtime_api.h")) // most folders have none
			m := runtimeVersion.FindSubmatch(header)
			if m == nil {
				continue
			}
			number, _ := strconv.Atoi(string(m[1]))
			if r := driver.Release(number); r.Major() == n.release.Major() && r <= n.release && r > release {
				folders, release = []string{folder, filepath.Join(folder, "cccl")}, r
			}
		}
	}
	return folders, release
}

// isToolkit reports whether an include folder is the toolkit's, whose headers
// are found with NVRTC and must stay out of artefacts.
func isToolkit(folder string) bool {
	_, err1 := os.Stat(filepath.Join(folder, "cuda_runtime_api.h"))
	_, err2 := os.Stat(filepath.Join(folder, "../cuda_runtime_api.h"))
	return err1 == nil || err2 == nil && filepath.Base(folder) == "cccl"
}
