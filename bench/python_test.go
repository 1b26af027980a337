package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/benchrow"
	dt "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
)

// BenchmarkPythonRender times cugl.render of a new 512³ float32 tensor at 1080p, and logs the
// milliseconds of each step. The first of two programs finds the driver's caches empty, and fills them.
func BenchmarkPythonRender(b *testing.B) {
	library, side, width, height, calls := "torch", 512, 1920, 1080, 21
	if inSmall(b) {
		library, side, width, height, calls = "numpy", 32, 320, 180, 3
	}
	built, _ := commands(b)
	livetest.PrivateFolder(b)
	caches, python := b.TempDir(), append(livetest.Python(b, library), livetest.Source("bench/testdata/render.py"), library)
	run := func(state string, calls int) (times map[string]map[string]float64) {
		command := exec.CommandContext(b.Context(), python[0], append(python[1:], fmt.Sprint(side), fmt.Sprint(width), fmt.Sprint(height), fmt.Sprint(calls))...)
		command.Stderr = os.Stderr
		command.Env = append(os.Environ(), "PATH="+filepath.Dir(built)+":"+os.Getenv("PATH"),
			"CUDA_CACHE_DISABLE=0", "CUDA_CACHE_PATH="+caches, "__GL_SHADER_DISK_CACHE_PATH="+caches)
		printed, err := command.Output()
		b.Logf("caches %s: %s", state, printed)
		dt.Check(b, err, json.Unmarshal(printed, &times))
		return times
	}
	empty, filled := run("empty", 1), run("filled", calls)
	work := fmt.Sprintf("%d³ float32 at %dx%d, ", side, width, height)
	benchrow.Report(b,
		benchrow.Row{Work: work + "warm", Result: filled["warm"]["all"], Unit: "ms", Target: benchrow.AtMost(15)},
		benchrow.Row{Work: work + "first", Result: filled["first"]["all"] / 1000, Unit: "s", Target: benchrow.AtMost(1.5)},
		benchrow.Row{Work: work + "first, with the driver's caches empty", Result: empty["first"]["all"] / 1000, Unit: "s"})
}
