// Package livetest builds and runs publishers in other languages, for tests and benchmarks.
package livetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
)

// Patience is how long a test waits for what should happen at once.
const Patience = 2 * time.Minute

// PrivateFolder points CUGL_LIVE_DIR at a new folder until the test ends.
func PrivateFolder(t testing.TB) string {
	folder := filepath.Join(t.TempDir(), "live")
	t.Setenv("CUGL_LIVE_DIR", folder)
	return folder
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// Source is the path of a file or folder of the repository, or of the bundle's copy.
func Source(name string) string {
	for root := "."; len(root) < 32; root = filepath.Join(root, "..") {
		if _, err := os.Stat(filepath.Join(root, "live", "include")); err == nil {
			path := devicetest.Must(filepath.Abs(filepath.Join(root, name)))
			// Go's cache of results knows only the files that the test itself has looked at.
			devicetest.Must(0, filepath.Walk(path, func(_ string, _ os.FileInfo, err error) error { return err }))
			return path
		}
	}
	panic("live/include is in no folder above this one")
}

var interpreters sync.Map // by module

// Python is the start of a command line that runs an interpreter which has a module
// and cugl_live. Without one the test is skipped, unless that module is required.
func Python(t testing.TB, module string) []string {
	t.Helper()
	find, _ := interpreters.LoadOrStore(module, sync.OnceValue(func() string {
		for _, python := range []string{"/usr/bin/python3", "python3", filepath.Join(filepath.Dir(Source("live")), ".tools/jax/bin/python")} {
			if exec.Command(python, "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))", module).Run() == nil {
				path, _ := exec.LookPath(python) // mpirun puts its own folder first on PATH
				return path
			}
		}
		return ""
	}))
	python := find.(func() string)()
	switch {
	case python != "":
	case module == "numpy" && os.Getenv("CI") != "":
		t.Fatal("no Python has numpy")
	default:
		t.Skip("no Python has", module)
	}
	path := Source("live/python") + string(filepath.ListSeparator) + os.Getenv("PYTHONPATH")
	return []string{"env", "PYTHONDONTWRITEBYTECODE=1", "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "PYTHONPATH=" + path, python}
}

// NVCC is the path of CUDA's compiler. Without it or a card the test is skipped.
func NVCC(t testing.TB) string {
	t.Helper()
	devicetest.NeedCUDA(t)
	for _, name := range []string{"nvcc", "/usr/local/cuda/bin/nvcc"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("nvcc is not on PATH")
	return ""
}

// Build runs a compiler with cugl_live.h on its path, and gives the program.
func Build(t testing.TB, compiler string, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	build := exec.Command(compiler, append(args, "-O2", "-I", Source("live/include"), "-o", program)...)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", build, err, out)
	}
	return program
}
