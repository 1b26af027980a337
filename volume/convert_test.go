package volume

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func mustConvert(t testing.TB, opts WriteOptions, channels ...*File) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "out.zarr")
	check(t, Convert(t.Context(), path, channels, opts))
	return path
}

// checkConverted has every example keep its header and voxels as OME-Zarr.
func checkConverted(t *testing.T, f *File) {
	path := mustConvert(t, WriteOptions{Chunk: 4}, f)
	copied := mustOpen(t, path, Options{})
	got, want := copied.Header(), f.Header()
	checkAffine(t, got.Affine, want.Affine)
	coarse, err := copied.LevelHeader(1)
	check(t, err)
	corner := want
	corner.moveOrigin(vec3{-0.5, -0.5, -0.5})
	if coarse.moveOrigin(vec3{-0.5, -0.5, -0.5}); coarse.column(3).sub(corner.column(3)).length() > 1e-6*want.Spacing[0] {
		t.Errorf("level 1 begins at %v, and the file at %v", coarse.column(3), corner.column(3))
	}
	if want.Channels() != nil {
		want.setChannels([]Channel{channelOf(&want)}, 0)
	}
	want.Format, want.notices, want.Affine, want.Spacing = "OME-Zarr", "", got.Affine, got.Spacing
	if got != want || !slices.Equal(copied.Times(), f.Times()) {
		t.Fatalf("converted to\n%+v, want\n%+v", got, want)
	}
	for frame := range want.Frames {
		a, errA := copied.ReadFrame(frame)
		b, errB := f.ReadFrame(frame)
		if check(t, errors.Join(errA, errB)); !bytes.Equal(a.Data, b.Data) {
			t.Fatalf("frame %d is converted to %v, want %v", frame, a.Data, b.Data)
		}
	}
}

func (n noise) checkStore(t *testing.T, path string, levels int, labels bool) {
	t.Helper()
	f := mustOpen(t, path, Options{})
	if f.Levels() != levels || f.Header().LabelMap != labels {
		t.Fatalf("%d levels of %+v", f.Levels(), f.Header())
	}
	for level, l := range mustPyramid(t, f, 0, PyramidOptions{}).Levels()[:levels] {
		g, err := f.ReadBox(level, 0, Box{Max: l.Dims})
		check(t, err)
		n.checkLevel(t, g, l, Box{}, labels)
	}
}

func TestConvertAgainstBruteForce(t *testing.T) {
	n := newNoise([3]int{70, 13, 21}, false)
	for kind, path := range n.files(t) {
		t.Run(kind, func(t *testing.T) {
			var last [2]int64
			progress := func(done, total int64) {
				if done < last[0] || done > total {
					t.Errorf("progress goes from %v to %d of %d", last, done, total)
				}
				last = [2]int64{done, total}
			}
			// With so little memory, streams and planes go through a scratch file.
			out := mustConvert(t, WriteOptions{Chunk: 4, Memory: 8 << 10, Progress: progress}, mustOpen(t, path, Options{}))
			if n.checkStore(t, out, 6, false); last != [2]int64{70 * 13 * 21 * 2, 70 * 13 * 21 * 2} {
				t.Errorf("progress ends at %v", last)
			}
			checkFolder(t, out, ".zattrs", ".zgroup", "0", "1", "2", "3", "4", "5")
			thick := mustOpen(t, path, Options{Spacing: [3]float64{1, 1, 4}})
			n.checkStore(t, mustConvert(t, WriteOptions{Chunk: 16, Labels: new(true), Uncompressed: true}, thick), 4, true)
		})
	}
}

func TestWriteZarr(t *testing.T) {
	n, path := newNoise([3]int{40, 19, 9}, true), filepath.Join(t.TempDir(), "out.zarr")
	read := func(_ int, box Box, data []byte) error {
		for i := range box.voxels() {
			at := box.nth(i).Min
			view[float32](data)[i] = float32(n.at(at[0], at[1], at[2]))
		}
		return nil
	}
	check(t, WriteZarr(t.Context(), path, Header{Dims: n.dims, Type: Float32, Spacing: [3]float64{1, 1, 2}}, read, WriteOptions{Chunk: 4}))
	n.checkStore(t, path, 5, false)
	checkAffine(t, mustOpen(t, path, Options{}).Header().Affine, *diagonal(1, 1, 2))
	checkRefusal(t, WriteZarr(t.Context(), path, Header{Dims: n.dims}, read, WriteOptions{}), ErrOutOfRange, "type")
	checkRefusal(t, WriteZarr(t.Context(), path, Header{Dims: n.dims, Type: Uint8}, read, WriteOptions{Chunk: 48}), ErrOutOfRange, "power of two")
}

func TestConvertKeepsAllChannels(t *testing.T) {
	sources, err := OpenChannels(omeZarrStore().write(t), Options{}, 3)
	check(t, err)
	path := mustConvert(t, WriteOptions{}, sources...)
	for i, source := range sources {
		f := mustOpen(t, path, Options{Select: fmt.Sprint(i)})
		got, errA := f.ReadFrame(1)
		want, errB := source.ReadFrame(1)
		if check(t, errors.Join(errA, errB, source.Close())); got.Header != want.Header || !bytes.Equal(got.Data, want.Data) {
			t.Errorf("channel %d is\n%+v, want\n%+v", i, got.Header, want.Header)
		}
	}
}

// The script writes the sources with NumPy and h5py, and works out every level itself.
func TestZarrForPythonReadsWhatIsConverted(t *testing.T) {
	dir, interpreter := t.TempDir(), python(t, "zarr, h5py")
	run := func(verb string) {
		if output, err := exec.Command(interpreter, "testdata/converted.py", verb, dir).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	run("write")
	sources, err := os.ReadDir(dir)
	check(t, err)
	for _, source := range sources {
		path := filepath.Join(dir, source.Name())
		channels, err := OpenChannels(path, Options{}, 2)
		check(t, err)
		check(t, Convert(t.Context(), path+".zarr", channels, WriteOptions{Chunk: 8, Labels: new(source.Name() == "labels.npy")}))
		for _, f := range channels {
			check(t, f.Close())
		}
	}
	run("check")
}

func checkFolder(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	if !slices.EqualFunc(entries, want, func(e fs.DirEntry, name string) bool { return e.Name() == name }) {
		t.Errorf("the folder holds %v, want %v", entries, want)
	}
}

func TestConvertLosesNothing(t *testing.T) {
	array := scanBlock("zyx").v2(littleBytes, 2, 2, 2)
	dir := array.under("in.zarr").and(array.and(files{"0.1.1": "short"}).under("damaged.zarr")).
		and(groupV2("").and(files{"a_5x4x3_uint16.raw": scanBytes("xyz")}).under("old.zarr")).
		and(files{"folder.zarr/notes": "mine", "file.zarr": "mine"}).write(t)
	check(t, os.Symlink("in.zarr", filepath.Join(dir, "link.zarr")))
	convert := func(ctx context.Context, from, to string, overwrite bool) error {
		return Convert(ctx, dir+"/"+to, []*File{mustOpen(t, filepath.Join(dir, from), Options{})}, WriteOptions{Overwrite: overwrite})
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	checkRefusal(t, convert(t.Context(), "in.zarr", "old.zarr", false), fs.ErrExist, "already")
	checkRefusal(t, convert(ended, "in.zarr", "old.zarr", true), context.Canceled)
	checkRefusal(t, convert(t.Context(), "damaged.zarr", "old.zarr", true), ErrTruncated, `chunk "0.1.1"`)
	for _, c := range [][3]string{
		{"in.zarr", "folder.zarr", "not a Zarr store"}, {"in.zarr", "file.zarr", "not a Zarr store"}, {"in.zarr", "absent/out.zarr", "no such"},
		{"in.zarr", "in.zarr/", "replace the input"}, {"in.zarr", "link.zarr", "replace the input"}, {"old.zarr/a_5x4x3_uint16.raw", "old.zarr", "replace the input"},
		{"in.zarr", "link.zarr/out.zarr", "inside the input"}, {"in.zarr/.zarray", "in.zarr/out.zarr", "inside the input"},
	} {
		err := convert(t.Context(), c[0], c[1], true)
		if err == nil {
			t.Fatalf("%s was written", c[1])
		}
		checkRefusal(t, err, err, c[1], c[2])
	}
	checkFolder(t, filepath.Join(dir, "old.zarr"), ".zattrs", ".zgroup", "a_5x4x3_uint16.raw")
	check(t, convert(t.Context(), "in.zarr", "old.zarr", true))
	checkFolder(t, filepath.Join(dir, "old.zarr"), ".zattrs", ".zgroup", "0")
	checkFolder(t, dir, "damaged.zarr", "file.zarr", "folder.zarr", "in.zarr", "link.zarr", "old.zarr")
	example{}.checkScan(t, mustOpen(t, filepath.Join(dir, "old.zarr"), Options{}))
}
