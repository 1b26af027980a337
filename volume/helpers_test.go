package volume

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var (
	little = binary.LittleEndian
	big    = binary.BigEndian
)

// The test scan is 5x4x3, and each value spells out its own index.
const nx, ny, nz = 5, 4, 3

func scanValue(x, y, z, t int) float64 { return float64(x + 10*y + 100*z + 1000*t) }

// scan lists the values with the named axes, fastest first: "xyz", "txyz" and
// so on. A "t" has two frames. A "c" has three components, of which the second
// is the scan.
func scan(order string) (values []uint16) {
	sizes := map[byte]int{'x': nx, 'y': ny, 'z': nz, 't': 2, 'c': 3}
	at := map[byte]int{'c': 1}
	var walk func(axes string)
	walk = func(axes string) {
		if axes == "" {
			values = append(values, uint16(scanValue(at['x'], at['y'], at['z'], at['t']))^uint16(at['c']-1)<<12)
			return
		}
		last := axes[len(axes)-1]
		for i := range sizes[last] {
			at[last] = i
			walk(axes[:len(axes)-1])
		}
	}
	walk(order)
	return values
}

func as[D, S number](values []S) []D {
	converted := make([]D, len(values))
	for i, v := range values {
		converted[i] = D(v)
	}
	return converted
}

// Test files are built as strings.
func pack(order binary.ByteOrder, values ...any) string {
	var out strings.Builder
	for _, v := range values {
		must(binary.Write(&out, order, v))
	}
	return out.String()
}

func scanBytes(order string) string { return pack(little, scan(order)) }

func scanPlane(z int) string { return scanBytes("xyz")[z*nx*ny*2:][:nx*ny*2] }

func spell[T any](values []T) string { return strings.Trim(fmt.Sprint(values), "[]") }

func gz(data string) string {
	return compress(data, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func zl(data string) string {
	return compress(data, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
}

func compress(data string, wrap func(io.Writer) io.WriteCloser) string {
	var out bytes.Buffer
	w := wrap(&out)
	_, err := io.WriteString(w, data)
	must(errors.Join(err, w.Close()))
	return out.String()
}

func cut(data string, n int) string { return data[:len(data)-n] }

func patch(data string, offset int, with string) string {
	return data[:offset] + with + data[offset+len(with):]
}

func replace(text string, oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(text)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t testing.TB, path string, opts Options) *File {
	t.Helper()
	f, err := Open(path, opts)
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

type files map[string]string

func (set files) write(t testing.TB) (dir string) {
	dir = t.TempDir()
	for name, content := range set {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

func writeFile(t testing.TB, name, content string) string {
	return filepath.Join(files{name: content}.write(t), name)
}

type affine = [3][4]float64

// example is a file that must read as the test scan, or else be refused.
type example struct {
	name   string
	file   string // the content of the file that is opened
	path   string // its name, or a folder; the default is scan.EXTENSION
	beside files
	opts   Options

	frames           int     // the default is 1
	slope, intercept float64 // applied to the scan's values; the default slope is 1
	affine           *affine
	facts            string // as factsText spells them; not checked if empty

	refusal error
	says    string
}

func runExamples(t *testing.T, extension string, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			dir := e.beside.write(t)
			if e.path == "" {
				e.path = "scan" + extension
			}
			path := filepath.Join(dir, e.path)
			if e.file != "" {
				check(t, os.WriteFile(path, []byte(e.file), 0o666))
			}
			if e.refusal != nil {
				checkRefusal(t, readEverything(path, e.opts), e.refusal, path, e.says)
			} else {
				f := mustOpen(t, path, e.opts)
				e.checkScan(t, f)
				checkPyramid(t, f)
				checkConverted(t, f)
			}
		})
	}
}

func readEverything(path string, opts Options) error {
	f, err := Open(path, opts)
	if err != nil {
		return err
	}
	for frame := 0; frame < f.Header().Frames && err == nil; frame++ {
		_, err = f.ReadFrame(frame)
	}
	return errors.Join(err, f.Close())
}

func checkRefusal(t *testing.T, err, want error, says ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
	for _, text := range says {
		if !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("%q is not one line that says %q", err, text)
		}
	}
}

func (e example) checkScan(t *testing.T, f *File) {
	h := f.Header()
	if h.Dims != [3]int{nx, ny, nz} || h.Frames != max(1, e.frames) {
		t.Fatalf("%v with %d frames", h.Dims, h.Frames)
	}
	if e.affine != nil {
		checkAffine(t, h.Affine, *e.affine)
	}
	if got := factsText(h); e.facts != "" && got != e.facts {
		t.Fatalf("facts %q, want %q", got, e.facts)
	}
	if e.slope == 0 {
		e.slope = 1
	}
	for frame := range h.Frames {
		for _, planes := range [][2]int{{0, nz}, {2, 3}, {0, 1}, {1, 3}} {
			g, err := f.ReadSlab(frame, planes[0], planes[1])
			check(t, err)
			for i := range nx * ny * (planes[1] - planes[0]) {
				x, y, z := i%nx, i/nx%ny, i/nx/ny
				got, err := g.At(x, y, z)
				check(t, err)
				if want := scanValue(x, y, z+planes[0], frame)*e.slope + e.intercept; got != want {
					t.Fatalf("frame %d, planes %v: voxel %d,%d,%d is %v, want %v", frame, planes, x, y, z, got, want)
				}
			}
		}
	}
}

func checkAffine(t *testing.T, got, want affine) {
	t.Helper()
	for i := range 12 {
		if !(math.Abs(got[i/4][i%4]-want[i/4][i%4]) < 1e-5) {
			t.Fatalf("affine %v, want %v", got, want)
		}
	}
}

func diagonal(x, y, z float64) *affine { return &affine{{x}, {0, y}, {0, 0, z}} }

// oblique is one placement, in RAS, that every format with an orientation
// states in its own terms. The axes point along (0.6, 0.8, 0), (0, 0, 1) and
// (0.8, -0.6, 0), with spacings 2, 3 and 5.
var oblique = &affine{{1.2, 0, 4, 10}, {1.6, 0, -3, -20}, {0, 3, 0, 30}}
