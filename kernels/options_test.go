package kernels_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/go-cugl/cugl/cudamem"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

//go:generate go run ../cmd/cuglgen -Itestdata/existing/include -DBASE=3 -D ENABLED -flag --fmad=false testdata/existing/options.cu -link testdata/existing/more/shift.cu

// optionsIn is what the line above says, for a copy of the files in dir.
func optionsIn(dir string) []kernels.Option {
	return []kernels.Option{
		kernels.Include(filepath.Join(dir, "include")), kernels.Define("BASE=3"), kernels.Flags("-DENABLED", "-O3", "--fmad=false"),
		kernels.Link(filepath.Join(dir, "more/shift.cu")),
	}
}

func TestOptions(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		needCompiler(t, d)
		load := func(options ...kernels.Option) (*kernels.Module, error) {
			return kernels.Load(d, "options.cu", existing("options.cu"), options...)
		}
		include, link := kernels.Include("testdata/existing/include"), kernels.Link("testdata/existing/more/shift.cu")
		checkOffset(t, s, offsetOf(load(optionsIn("testdata/existing")...)), 1030)
		checkOffset(t, s, offsetOf(load(include, link, kernels.Define("BASE=4", "ENABLED"), kernels.Flags("-std=c++20"))), 1040)

		Refused(t, Err(load()), kernels.ErrCompile, "options.cu:1:", "lib/scale.cuh")
		Refused(t, Err(load(include, kernels.Link("absent.cu"))), fs.ErrNotExist, "absent.cu")
		Refused(t, Err(load(kernels.Flags("--fast"))), cudamem.ErrInvalid, `"--fast"`)
		Refused(t, Err(load(kernels.Define("A=1\nint b;"))), cudamem.ErrInvalid, "one line")
		Refused(t, Err(kernels.Load(d, "bare.ptx", barePTX(t, "format1.ptx"), kernels.Define("A"))), cudamem.ErrInvalid, "-D A")
	})
}

func TestArtefactKeepsItsOptions(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		const path = "existing/options.cu"
		files := os.DirFS("testdata")
		checkOffset(t, s, offsetOf(kernels.LoadFS(d, files, path)), 1030)
		checkOffset(t, s, offsetOf(kernels.LoadFS(d, files, path, optionsIn("existing")...)), 1030)
		checkOffset(t, s, offsetOf(kernels.Load(d, "alone.ptx", existing("options.cu.ptx"))), 1030)
		Refused(t, Err(kernels.LoadFS(d, files, path, kernels.Define("BASE=4"))), kernels.ErrStale, "-D BASE=3", "[-D BASE=4]")
		Refused(t, Err(kernels.LoadFS(d, files, path, kernels.Include("../lib"))), cudamem.ErrInvalid, "../lib is outside")

		for _, changed := range []string{"include/lib/scale.cuh", "more/shift.cu"} {
			some := fstest.MapFS{changed: {Data: []byte("// edited\n")}}
			for _, name := range []string{"options.cu", "options.cu.ptx"} {
				some[name] = &fstest.MapFile{Data: []byte(existing(name))}
			}
			Refused(t, Err(kernels.LoadFS(d, some, "options.cu")), kernels.ErrStale, changed+" has changed")
		}
	})
}
