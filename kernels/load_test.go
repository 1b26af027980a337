package kernels_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/compile"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

// testdata/format1.ptx is what the first release made of testdata/shipped.
// Neither is ever regenerated or edited: users' files like it must go on loading.
func format1() []byte { return Must(os.ReadFile("testdata/format1.ptx")) }

// shipped is that source with its artefact beside it, each file passed through edit.
func shipped(edit func([]byte) []byte) fstest.MapFS {
	files := fstest.MapFS{"gpu/offset.cu.ptx": {Data: edit(format1())}}
	for _, name := range []string{"offset.cu", "lib/offset.cuh", "lib/base.cuh"} {
		files["gpu/"+name] = &fstest.MapFile{Data: edit(Must(os.ReadFile("testdata/shipped/" + name)))}
	}
	return files
}

// barePTX is an artefact without its header.
func barePTX(t *testing.T, file string) string {
	_, ptx, found := strings.Cut(string(Must(os.ReadFile("testdata/"+file))), "\n// end\n")
	if !found {
		t.Fatalf("%s has no header", file)
	}
	return ptx
}

// checkOffset runs a kernel that adds want to its second argument.
func checkOffset(t *testing.T, s *cudamem.Stream, k *kernels.Kernel, want int32) {
	t.Helper()
	out := Must(cudamem.NewBuffer[int32](s.Device(), 1))
	Check(t, k.Launch(s, oneThread, out, int32(100)))
	Equal(t, Read(t, s, out.View), []int32{100 + want})
}

func offsetOf(m *kernels.Module, err error) *kernels.Kernel {
	return Must(Must(m, err).Kernel("offset"))
}

func needCompiler(t *testing.T, d *cudamem.Device) {
	if d.Properties().CUDA {
		NeedNVRTC(t)
	}
}

func TestLoadSource(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		needCompiler(t, d)
		Subtest(t, "includes", func(t *testing.T) {
			k := offsetOf(kernels.LoadFile(d, "testdata/shipped/offset.cu"))
			checkOffset(t, s, k, 42)
			Refused(t, k.Launch(s, oneThread, nil, 1), kernels.ErrArgument, "int value")
		})
		Subtest(t, "unnamed text", func(t *testing.T) {
			checkOffset(t, s, offsetOf(kernels.Load(d, "", offsetSource(7))), 7)
		})
		Subtest(t, "errors", func(t *testing.T) {
			files := fstest.MapFS{
				"bad.cu":      {Data: []byte("#include \"lib/bad.cuh\"\n\n__global__ void k(int *out) {\n *out = second;\n}\n")},
				"lib/bad.cuh": {Data: []byte("#pragma once\n/* two\nlines */\n__device__ int f() { return first; }\n")},
			}
			Refused(t, Err(kernels.LoadFS(d, files, "bad.cu")), kernels.ErrCompile, "lib/bad.cuh:4:", "first", "bad.cu:4:", "second")
			Refused(t, Err(kernels.Load(d, "lost.cu", "\n#include \"lost.cuh\"\n")), kernels.ErrCompile, "lost.cu:2:", "lost.cuh")
			Refused(t, Err(kernels.Load(d, "f.cu", "__device__ int absent();\n__global__ void k(int *p) { *p = absent(); }")),
				kernels.ErrCompile, "absent")
			Refused(t, Err(kernels.LoadFile(d, "testdata/absent.cu")), fs.ErrNotExist, "absent.cu")
		})
	})
}

func TestLoadArtefact(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		load := func(files fstest.MapFS) (*kernels.Module, error) { return kernels.LoadFS(d, files, "gpu/offset.cu") }
		for name, edit := range map[string]func([]byte) []byte{
			"as built": bytes.Clone,
			"CRLF":     func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) },
			"BOM":      func(b []byte) []byte { return append([]byte("\ufeff"), b...) },
		} {
			Subtest(t, name, func(t *testing.T) {
				checkOffset(t, s, offsetOf(kernels.Load(d, "format1.ptx", edit(format1()))), 42)
				checkOffset(t, s, offsetOf(load(shipped(edit))), 42)
			})
		}
		Subtest(t, "includes left out", func(t *testing.T) {
			files := shipped(bytes.Clone)
			delete(files, "gpu/lib/offset.cuh")
			delete(files, "gpu/lib/base.cuh")
			checkOffset(t, s, offsetOf(load(files)), 42)
		})
		Subtest(t, "stale", func(t *testing.T) {
			for _, name := range []string{"offset.cu", "lib/base.cuh"} {
				files := shipped(bytes.Clone)
				files["gpu/"+name].Data = append(files["gpu/"+name].Data, "#define MORE\n"...)
				Refused(t, Err(load(files)), kernels.ErrStale, name+" has changed", "go generate")
			}
			edited := func(from, to string) error {
				return Err(kernels.Load(d, "edited.ptx", strings.Replace(string(format1()), from, to, 1)))
			}
			Refused(t, edited("Base = 40", "Base = 41"), kernels.ErrStale)
			Refused(t, edited("add.s32", "sub.s32"), kernels.ErrStale)
			Refused(t, Err(kernels.Load(d, "cut.ptx", format1()[:len(format1())-20])), kernels.ErrStale)
			Refused(t, edited("format 1", "format 3"), kernels.ErrFormat, "format 3")
		})
	})
}

// PTX and cubins have no declarations, so their layouts alone are checked.
func TestLoadCompiledCode(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		p := d.Properties()
		for name, code := range map[string]func(*testing.T) []byte{
			"PTX": func(t *testing.T) []byte { return []byte(barePTX(t, "arguments.cu.ptx")) },
			"cubin": func(t *testing.T) []byte {
				NeedNVRTC(t)
				source := Must(compile.ReadSource(compile.Beside("testdata/arguments.cu"), "arguments.cu"))
				if !p.CUDA {
					p.Major, p.Minor = 8, 0
				}
				return Must(compile.ForCard(source, AnyDriver(10*p.Major+p.Minor))).Code
			},
		} {
			Subtest(t, name, func(t *testing.T) {
				m, err := kernels.Load(d, name, code(t))
				if !p.CUDA {
					Refused(t, err, kernels.ErrNoSource, "cuglgen")
					return
				}
				loaded := suite{d, s, Must(m, err)}
				valuesArrive(t, loaded)
				memoryArrives(t, loaded)
				Refused(t, loaded.launch("vectors", oneThread, 0), kernels.ErrArgument, "argument 1 (8 bytes)")
				Refused(t, loaded.launch("scale", oneThread, nil, nil, int32(0), 1.0), kernels.ErrArgument, "argument 4")
			})
		}
		Refused(t, Err(kernels.Load(d, "cut.cubin", "\x7fELF\x02\x01\x01")), kernels.ErrFormat)
		if p.CUDA {
			broken := strings.Replace(barePTX(t, "format1.ptx"), "add.s32", "odd.s32", 1)
			Refused(t, Err(kernels.Load(d, "broken.ptx", broken)), cudamem.ErrInvalid, "line")
		}
	})
}

func TestSourceIsCachedByContent(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		needCompiler(t, d)
		cache := filepath.Join(t.TempDir(), "new folder")
		t.Setenv("CUGL_CACHE", cache)
		checkOffset(t, s, offsetOf(kernels.Load(d, "k.cu", offsetSource(1))), 1)
		first := Must(os.ReadDir(cache))
		built := Must(first[0].Info())

		checkOffset(t, s, offsetOf(kernels.Load(d, "k.cu", offsetSource(2))), 2)
		t.Setenv("CXX", "no-such-compiler")
		checkOffset(t, s, offsetOf(kernels.Load(d, "k.cu", offsetSource(1))), 1)
		if n := len(Must(os.ReadDir(cache))); n != 2*len(first) || !os.SameFile(built, Must(first[0].Info())) {
			t.Errorf("one source left %d files and two left %d, or a file was built again", len(first), n)
		}

		t.Setenv("CUGL_CACHE", "testdata/format1.ptx/cache")
		if _, err := kernels.Load(d, "k.cu", offsetSource(1)); err == nil || !strings.Contains(err.Error(), "CUGL_CACHE") {
			t.Errorf("a cache that cannot be written gave %v", err)
		}
	})
}

func TestDamagedCacheEntriesAreBuiltAgain(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		needCompiler(t, d)
		cache := t.TempDir()
		t.Setenv("CUGL_CACHE", cache)
		checkOffset(t, s, offsetOf(kernels.Load(d, "k.cu", offsetSource(5))), 5)
		for name, damage := range map[string]func([]byte) []byte{
			"cut short":        func(b []byte) []byte { return b[:len(b)/2] },
			"empty":            func([]byte) []byte { return nil },
			"a hole of zeroes": func(b []byte) []byte { clear(b[len(b)/4 : len(b)/2]); return b },
		} {
			Subtest(t, name, func(t *testing.T) {
				for _, entry := range Must(os.ReadDir(cache)) {
					path := filepath.Join(cache, entry.Name())
					Check(t, os.WriteFile(path, damage(Must(os.ReadFile(path))), 0o600))
				}
				checkOffset(t, s, offsetOf(kernels.Load(d, "k.cu", offsetSource(5))), 5)
			})
		}
		t.Setenv("CXX", "no-such-compiler") // the cache has been mended
		checkOffset(t, s, offsetOf(kernels.Load(d, "k.cu", offsetSource(5))), 5)
	})
}

func TestPrintfReachesAPipe(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		needCompiler(t, d)
		if IsAlone(t) {
			m := Must(kernels.Load(d, "say.cu", `__global__ void say(int n) { printf("<%d>", n + blockIdx.x); }`))
			Check(t, Must(m.Kernel("say")).Launch(s, kernels.Over(2).Block(1), int32(41)), s.Sync())
		} else if output := RunAlone(t); !strings.Contains(output, "<41>") || !strings.Contains(output, "<42>") {
			t.Errorf("the kernel's text is not in:\n%s", output)
		}
	})
}

func TestMissingCXXSaysWhatToInstall(t *testing.T) {
	t.Setenv("CXX", "no-such-compiler")
	d := Open(t, cudamem.Options{Name: "cpu"})
	Refused(t, Err(kernels.Load(d, "new.cu", offsetSource(3))), kernels.ErrNoCompiler, "install g++", "no-such-compiler")
}

func TestArtefactNeedsNoNVRTC(t *testing.T) {
	if !Alone(t, "CUGL_NVRTC=testdata/absent.so") {
		return
	}
	Refused(t, Err(compile.NVRTCVersion(compile.Card{})), kernels.ErrNoCompiler, "absent.so", "install NVRTC", "CUGL_NVRTC")
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		checkOffset(t, s, offsetOf(kernels.LoadFile(d, "testdata/format1.ptx")), 42)
		if d.Properties().CUDA {
			Refused(t, Err(kernels.Load(d, "new.cu", offsetSource(3))), kernels.ErrNoCompiler, "install NVRTC")
		}
	})
}
