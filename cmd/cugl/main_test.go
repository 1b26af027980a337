package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
)

// asRank has a test binary with the tag mpi act as cugl-mpi, and not as cugl.
const asRank = "CUGL_TEST_AS_RANK"

func TestMain(m *testing.M) {
	if os.Getenv(asRank) == "" {
		start = run
	}
	maintest.Main(m, main)
}

var noDisplay = maintest.Env{"DISPLAY="}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	devicetest.Check(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// writeNRRD stores bytes, x fastest, under the given lines of header.
func writeNRRD(t *testing.T, header string, voxels []byte) string {
	t.Helper()
	return writeFile(t, "test.nrrd", fmt.Sprintf("NRRD0004\ntype: uint8\nencoding: raw\n%s\n\n%s", header, voxels))
}

func TestErrorsAreOneLine(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out.png")
	folder := filepath.Join(t.TempDir(), "folder.png")
	devicetest.Check(t, os.Mkdir(folder, 0o777))
	files := strings.NewReplacer(
		"OUT", out, "FOLDER", folder,
		"GOOD", writeNRRD(t, "dimension: 3\nsizes: 4 3 2", make([]byte, 24)),
		"SHORT", writeFile(t, "short.nrrd", "NRRD0004\ntype: uint8\nencoding: ascii\ndimension: 3\nsizes: 2 2 2\n\n100 100 100 100 100 100\n"),
		"STATE", writeFile(t, "state.json", `{"version": 1, "layers": [{"mode": "xray"}]}`),
		"RAW", writeFile(t, "data.bin", strings.Repeat("\x01", 24)),
		"TWO", writeFile(t, "two.vtk", "# vtk DataFile Version 3.0\ntwo\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 1 1 1\nPOINT_DATA 1\n"+
			"SCALARS heat float\nLOOKUP_TABLE default\n1\nSCALARS salt float\nLOOKUP_TABLE default\n2\n"))
	for _, c := range []struct {
		exit            int
		env, args, word string
	}{
		{2, "", "rendre", "render"},
		{2, "", "render GOOD", "-o"},

		{2, "", "render --bogus", "--bogus"},
		{2, "", "render -o out.jpg", ".png"},
		{2, "", "render -o OUT --frame 1", "FILE"},
		{2, "", "info", "1 arg"},
		{2, "", "doctor extra", "extra"},
		// The file is absent, so these are refused before it is read.
		{2, "", "render absent -o OUT --size 0x5", "1 to 16384"},
		{2, "", "render absent -o OUT --size 99999x5", "1 to 16384"},
		{2, "", "render absent -o OUT --mode xray", "mip"},
		{2, "", "render absent -o OUT --colormap plaid", "gray"},
		{2, "", "render absent -o OUT --preset plaid", "--preset"},
		{2, "", "render absent -o OUT --range 5:5", "below"},
		{2, "", "render absent -o OUT --iso nan", "finite"},
		{2, "", "render absent -o OUT --iso 3 --mode mip", "--mode iso"},
		{2, "", "render absent -o OUT --slice w=3", "AXIS=POS"},
		{2, "", "render absent -o OUT --slice z=1.5", "fraction"},
		{2, "", "render absent -o OUT --clip 0,0,0=0.5", "zero"},
		{2, "", "render absent -o OUT" + strings.Repeat(" --slice z=1", 17), "at most 16"},
		{2, "", "render absent -o OUT --crop 3:1,:,:", "empty"},
		{2, "", "render absent -o OUT --view up", "+z"},
		{2, "", "render absent -o OUT --background #12", "#RRGGBB"},
		{2, "", "render absent -o OUT --type complex", "complex"},
		{2, "", "render absent -o OUT --turntable", "%04d"},
		{2, "", "render absent -o OUT --fps 5", "video"},
		{2, "", "render absent -o OUT.mp4 --fps 0", "0.01"},
		{2, "", "render absent -o OUT%d%d.png", "more than one"},
		{2, "", "render absent -o OUT --supersample 13", "16384"},
		{2, "", "render absent -o OUT.mp4 --size 33x32", "even"},
		{2, "", "render absent -o OUT.mp4 --background transparent", ".webm"},
		{2, "", "view absent --background transparent", "window"},
		{1, "PATH=", "render absent -o OUT.mp4", "ffmpeg"},
		{2, "", "view absent --serve localhost", ":PORT"},
		{2, "", "view absent --overlay clock", "colorbar"},
		{2, "", "view absent --overlay axes --no-overlay", "contradict"},
		{1, "", "render absent -o OUT --state absent.json", "absent.json"},
		{1, "", "render absent -o OUT --state GOOD", "line 1 is not JSON"},
		{1, "", "render absent -o OUT --save-state FOLDER", "cannot write"},
		{1, "", "render GOOD -o OUT --state STATE", "layers[0].mode"},
		{2, "", "view absent --frames 0", "from 1"},
		{2, "", "info absent --spacing 1,0,1", "above 0"},

		{2, "", "render GOOD -o OUT --slice y=3", "0 to 2"},
		{2, "", "render GOOD -o OUT --crop 0:5,:,:", "4 voxels"},
		{2, "", "render GOOD -o OUT --frame 1", "0 to 0"},
		{2, "", "render GOOD -o OUT%d.png", "--turntable"},
		{2, "", "info GOOD --at 0,0,2", "outside"},

		{1, "", "render absent.nii -o OUT", "absent.nii"},
		{1, "", "render SHORT -o OUT", "truncated"},
		{1, "", "info SHORT", "truncated"},
		{1, "", "info RAW", "--dims"},
		{1, "", "info TWO", "--select"},
		{1, "", "render absent -o OUT/below.png", "cannot write"},
		{1, "", "render absent -o FOLDER", "cannot write"},
		{1, "", "view GOOD", "no display"},
		{1, "CUGL_DEVICE=cuda:99", "render GOOD -o OUT", "CUGL_DEVICE"},
		{1, "CUGL_DEVICE=cuda CUDA_VISIBLE_DEVICES=", "render -o OUT", "CUGL_DEVICE"},
		{1, "CUGL_DEVICE=cpu CUGL_ROUTE=zero-copy", "render GOOD -o OUT", "CUGL_ROUTE"},
		{1, "__EGL_VENDOR_LIBRARY_FILENAMES=absent.json", "render GOOD -o OUT", "no OpenGL"},
	} {
		args := strings.Fields(c.args)
		for i := range args {
			args[i] = files.Replace(args[i])
		}
		r := noDisplay.With(strings.Fields(c.env)...).Run(t, args...)
		if r.Exit != c.exit || r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, c.word) {
			t.Errorf("%s cugl %s: got %+v, want exit %d and one line with %q", c.env, c.args, r, c.exit, c.word)
		}
	}
	if left := devicetest.Must(os.ReadDir(filepath.Dir(out))); len(left) > 0 {
		t.Errorf("the failures left %v", left)
	}
}

func TestHelpAndVersion(t *testing.T) {
	for args, want := range map[string]string{
		"": "Examples:", "--version": "cugl version ",
		"view --help": "Examples:", "render -h": "Examples:", "help info": "Examples:", "doctor --help": "Examples:",
	} {
		if r := noDisplay.Run(t, strings.Fields(args)...); r.Exit != 0 || r.Stderr != "" || !strings.Contains(r.Stdout, want) {
			t.Errorf("cugl %s: %+v", args, r)
		}
	}
}
