package live_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
)

// installs gives pip's argument to a new virtual environment outside the checkout, and
// uses what that has with no other cugl in reach. NumPy and the build tools are the system's.
func installs(t *testing.T, python, argument string) {
	folder := t.TempDir()
	bin := filepath.Join(folder, "bin")
	run(t, python, "-m", "venv", "--system-site-packages", "--without-pip", folder)
	run(t, bin+"/python", "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir", argument)
	alone := []string{"env", "-C", folder, "-u", "PYTHONPATH", "PATH=" + bin + ":/usr/bin:/bin"}
	run(t, append(alone, "python", livetest.Source("live/testdata/check_installed.py"), "numpy")...)
	run(t, append(alone, "cugl", "--version")...)
}

func TestPythonGetsTheCommand(t *testing.T) {
	root := filepath.Dir(livetest.Source("live"))
	if _, err := os.Stat(filepath.Join(root, "go.mod")); err != nil {
		t.Skip("there is no source tree")
	}
	gltest.NeedProgram(t, "go")
	livetest.Source("cmd/cugl")
	line := livetest.Python(t, "wheel")
	python := line[len(line)-1]

	t.Run("wheel", func(t *testing.T) {
		if _, err := exec.LookPath("dpkg-query"); err != nil {
			t.Skip("the wheel's libraries come from Debian or Ubuntu")
		}
		folder := t.TempDir()
		run(t, livetest.Source("scripts/wheel"), folder)
		wheels := devicetest.Must(filepath.Glob(folder + "/*"))
		if len(wheels) != 1 || !strings.Contains(wheels[0], "-py3-none-manylinux_2_") {
			t.Fatal("built", wheels)
		}
		installs(t, python, wheels[0])
	})
	t.Run("git", func(t *testing.T) {
		gltest.NeedProgram(t, "git")
		// A repository of its own has the files as they are now.
		repository := t.TempDir()
		git := []string{"git", "-C", root, "--git-dir", repository, "--work-tree", root, "-c", "user.name=test", "-c", "user.email=test@localhost"}
		run(t, "git", "init", "-q", "--bare", repository)
		run(t, append(git, "add", ".")...)
		run(t, append(git, "commit", "-q", "--no-verify", "--no-gpg-sign", "-m", "Everything")...)
		installs(t, python, "git+file://"+repository)
	})
}
