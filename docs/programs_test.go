package docs

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
)

// block is a page's only code in a language.
func block(t *testing.T, page, language string) string {
	t.Helper()
	needSourceTree(t)
	var found []string
	for _, match := range fenced.FindAllStringSubmatch(read(t, page), -1) {
		if match[1] == language {
			found = append(found, match[2])
		}
	}
	if len(found) != 1 {
		t.Fatalf("%s has %d blocks of %s, want 1", page, len(found), language)
	}
	return found[0]
}

func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	devicetest.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func run(t *testing.T, env []string, name string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, args...)
	command.Env = append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return string(output)
}

// dependOnSources reads the folders, which tells go test's cache that the result depends on their files.
func dependOnSources(t *testing.T) {
	devicetest.Check(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && path[0] == '.' {
			return fs.SkipDir
		}
		return err
	}))
}

// build compiles a page's program in folder. That is outside the module, so
// internal packages are out of reach.
func build(t *testing.T, page, folder string) (program string) {
	t.Helper()
	source := block(t, page, "go")
	gltest.NeedProgram(t, "go")
	dependOnSources(t)
	program = filepath.Join(folder, "program")
	run(t, nil, "go", "build", "-ldflags=-s -w", "-o", program, write(t, folder, "main.go", source))
	return program
}

// picture uses the CPU device, because source with no PTX needs NVRTC on a card.
func picture(t *testing.T, program string, args ...string) *image.RGBA {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.png")
	run(t, []string{"DISPLAY=", "CUGL_DEVICE=cpu", "CUGL_ROUTE="}, program, append(args, "-size", "320x180", "-o", path)...)
	return maintest.ReadPNG(t, path)
}

func TestReadmeDrawsMovingPoints(t *testing.T) {
	program := build(t, "../README.md", t.TempDir())
	first, later := picture(t, program), picture(t, program, "-frames", "20")
	blue := maintest.Share(first, func(r, _, b int) bool { return b > r+100 })
	if moved := maintest.Changed(first, later); blue < 0.1 || blue > 0.6 || moved < 0.02 {
		t.Errorf("of the picture, %.3f is points and %.3f moved", blue, moved)
	}
}

func TestFirstProgramFollowsItsSlider(t *testing.T) {
	const page = "first-program.md"
	folder := t.TempDir()
	write(t, folder, "ring.cu", block(t, page, "cuda"))
	program := build(t, page, folder)
	rippled := picture(t, program)
	flat := picture(t, program, "-state", write(t, folder, "flat.json", `{"version": 1, "parameters": {"Ripples": 0}}`))
	gas := maintest.Share(rippled, func(r, _, b int) bool { return r > b+30 })
	if changed := maintest.Changed(rippled, flat); gas < 0.03 || gas > 0.5 || changed < 0.02 {
		t.Errorf("of the picture, %.3f is gas and %.3f follows the slider", gas, changed)
	}
}

func TestControlsProgramPlotsWhatItsStateSets(t *testing.T) {
	folder := t.TempDir()
	program := build(t, "controls.md", folder)
	plain := picture(t, program, "-frames", "60")
	other := picture(t, program, "-frames", "60", "-state", write(t, folder, "s.json", `{"version": 1, "parameters": {"Force": "steady"}}`))
	if changed := maintest.Changed(plain, other); changed < 0.003 {
		t.Errorf("of the picture, %.4f follows the choice", changed)
	}
}

func TestEmbeddingCompiles(t *testing.T) { build(t, "embedding.md", t.TempDir()) }

func TestOwnLayerFollowsItsProperty(t *testing.T) {
	folder := t.TempDir()
	program := build(t, "own-layers.md", folder)
	orange, blue := func(r, _, _ int) bool { return r == 255 }, func(_, _, b int) bool { return b == 200 }
	tiled := picture(t, program)
	plain := picture(t, program, "-state", write(t, folder, "one.json", `{"version": 1, "layers": [{"name": "floor", "tiles": 1}]}`))
	floor, odd := maintest.Share(plain, blue), maintest.Share(tiled, orange)
	if floor < 0.1 || maintest.Share(plain, orange) > 0 || math.Abs(odd/floor-0.5) > 0.03 {
		t.Errorf("of the picture, %.3f is floor and %.3f its odd tiles", floor, odd)
	}
}

func TestViewsShowAndPickTheirOwnLayers(t *testing.T) {
	folder := t.TempDir()
	var voxels []byte // each plane holds 10 times its index
	for z := range byte(9) {
		voxels = append(voxels, bytes.Repeat([]byte{10 * z}, 81)...)
	}
	scan := write(t, folder, "ramp.nrrd", "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 9 9 9\nencoding: raw\n\n"+string(voxels))
	out := filepath.Join(folder, "out.png")
	printed := run(t, []string{"CUGL_DEVICE=cpu", "CUGL_ROUTE="}, build(t, "views.md", folder), scan, out)
	var z, value int
	if _, err := fmt.Sscan(printed, &z, &value); err != nil || z != 4 || value != 40 {
		t.Errorf("it printed %q", printed)
	}
	img, black := maintest.ReadPNG(t, out), color.RGBA{A: 255}
	if img.At(200, 150) == black || img.At(500, 150) == black || img.At(500, 20) != black {
		t.Errorf("the viewports' middles are %v and %v, with %v above the smaller", img.At(200, 150), img.At(500, 150), img.At(500, 20))
	}
}

func TestReadmeDrawsFromPython(t *testing.T) {
	folder := t.TempDir()
	script := "import numpy, os, sys\nos.chdir(sys.argv[1])\ndensity = numpy.arange(24, dtype='float32').reshape(2, 3, 4)\n" +
		block(t, "../README.md", "python") + "print('closed:', view.closed)"
	python := append(livetest.Python(t, "numpy"), "-c", script, folder)
	gltest.NeedProgram(t, "go")
	dependOnSources(t)
	run(t, nil, "go", "build", "-ldflags=-s -w", "-o", folder, module+"cmd/cugl")
	env := []string{"PATH=" + folder + ":" + os.Getenv("PATH"), "DISPLAY=", "CUGL_LIVE_DIR=" + filepath.Join(folder, "live")}
	if printed := run(t, env, python[0], python[1:]...); !strings.Contains(printed, "closed: False") {
		t.Errorf("it printed %q", printed)
	}
	img := maintest.ReadPNG(t, filepath.Join(folder, "density.png"))
	if middle := img.At(img.Rect.Dx()/2, img.Rect.Dy()/2); middle == img.At(0, 0) {
		t.Errorf("the picture's middle is %v, like its corner", middle)
	}
}
