// Package standin runs tests on cards, drivers and compilers that this machine lacks.
package standin

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
)

var (
	//go:embed source/driver.cpp
	driverSource string
	//go:embed source/nvrtc.cpp
	nvrtcSource string
)

// Card is named "Card 52" for architecture 52. Every byte of its UUID is 0xA0
// plus its ordinal.
type Card struct {
	Architecture int
	Mode         driver.ComputeMode
	Busy         bool // it refuses a context
	Bus          int  // of its PCI address
}

// Machine has a driver that runs no kernels.
type Machine struct {
	Driver driver.Release
	Cards  []Card
	// NVRTC lists what is on the library path. A single one is named by
	// CUGL_NVRTC, and so hides the real machine's, as an empty list does.
	NVRTC []driver.Release
}

// Run runs test as a subtest, in a process that finds m's libraries.
func (m Machine) Run(t *testing.T, name string, test func(t *testing.T)) {
	t.Helper()
	devicetest.Subtest(t, name, func(t *testing.T) {
		if devicetest.IsAlone(t) {
			test(t)
		} else {
			devicetest.RunAlone(t, m.install(t, t.TempDir())...)
		}
	})
}

// Loaded is all the code that the driver has been given, in order.
func Loaded(t *testing.T) string {
	code, err := os.ReadFile(os.Getenv("STANDIN_LOADED"))
	devicetest.Check(t, err)
	return string(code)
}

func (m Machine) install(t *testing.T, folder string) (environment []string) {
	build := func(name, source string, release driver.Release, flags ...string) string {
		path := filepath.Join(folder, name)
		flags = append(flags, fmt.Sprintf("-DRELEASE=%d", release), "-shared", "-fPIC", "-o", path, "-x", "c++", "-")
		command := exec.Command("c++", flags...)
		command.Stdin = strings.NewReader(source)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("building %s: %v\n%s", name, err, output)
		}
		return path
	}
	cards := "-DCARDS="
	for _, c := range m.Cards {
		cards += fmt.Sprintf("{%d,%d,%t,%d},", c.Architecture, c.Mode, c.Busy, c.Bus)
	}
	build("libcuda.so.1", driverSource, m.Driver, cards)
	nvrtc := filepath.Join(folder, "absent.so")
	for _, release := range m.NVRTC {
		nvrtc = build(fmt.Sprint("libnvrtc.so.", release.Major()), nvrtcSource, release)
	}
	if len(m.NVRTC) > 1 {
		nvrtc = ""
	}
	return []string{
		"LD_LIBRARY_PATH=" + strings.TrimSuffix(folder+":"+os.Getenv("LD_LIBRARY_PATH"), ":"),
		"CUGL_NVRTC=" + nvrtc, "CUGL_DEVICE=", "CUGL_CACHE=" + folder, "STANDIN_LOADED=" + filepath.Join(folder, "loaded"),
	}
}
