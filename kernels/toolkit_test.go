package kernels_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/compile"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

//go:generate env CUGL_NVRTC=../.tools/toolkit/lib/libnvrtc.so.12 go run ../cmd/cuglgen testdata/existing/cub.cu testdata/existing/curand.cu

const installedToolkit = "../.tools/toolkit"

func checkCUBAndCuRAND(t *testing.T, s *cudamem.Stream, cub, curand *kernels.Module) {
	checkSum[int32](t, s, Must(cub.Kernel("total<int, 128>")), 128, 1000)
	// Random123's known answer for Philox4x32-10, with a counter and a key of 0.
	Equal(t, results[uint32](t, s, curand, "philox", 4, uint64(0)), []uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8})
}

func TestToolkitArtefactsNeedNoToolkit(t *testing.T) {
	if !Alone(t, "CUGL_NVRTC=testdata/absent.so", "CUDA_HOME=", "CUDA_PATH=", "CONDA_PREFIX=") {
		return
	}
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		cub, err := kernels.LoadFile(d, "testdata/existing/cub.cu")
		if !d.Properties().CUDA {
			Refused(t, err, kernels.ErrCompile, "cub.cu:1:", "cub/cub.cuh is for cards alone", "#ifdef __CUDA_ARCH__")
			return
		}
		checkCUBAndCuRAND(t, s, Must(cub, err), Must(kernels.LoadFile(d, "testdata/existing/curand.cu")))
	})
}

// withToolkit reports whether this process has a toolkit's NVRTC. If not, it runs the test in one that has.
func withToolkit(t *testing.T) bool {
	for _, root := range []string{installedToolkit + "/lib", "/usr/local/cuda/lib64"} {
		if found := Must(filepath.Glob(root + "/libnvrtc.so.1[23]")); found != nil {
			return Alone(t, "CUGL_NVRTC="+found[0])
		}
	}
	t.Skip("no CUDA toolkit is installed")
	return false
}

func TestToolkitHeadersCompile(t *testing.T) {
	if !withToolkit(t) {
		return
	}
	for _, name := range []string{"cub.cu", "curand.cu", "toolkit.cu"} {
		Subtest(t, name, func(t *testing.T) {
			source := Must(compile.ReadSource(compile.Beside("testdata/existing/"+name), name))
			ptx := Must(compile.Portable(source)).Code
			if assemble(t, ptx); len(ptx) > 50_000 {
				t.Errorf("the PTX has %d bytes, so it holds tables that it does not use", len(ptx))
			}
		})
	}
	Subtest(t, "the toolkit's folder stays out of the source", func(t *testing.T) {
		include := Must(filepath.Glob(filepath.Join(os.Getenv("CUGL_NVRTC"), "../../targets/*/include")))
		options := Must(compile.Options{Include: include}.Settle(compile.RelativeTo("k.cu")))
		Equal(t, []int{len(include), len(options.Include)}, []int{1, 0})
	})
	// The toolkit's __half is ambiguous beside a float.
	eachCompiler(t, "#include <cuda_fp16.h>\n__global__ void k(__half *h, float *f) { *f = *h * 2.f; }", func(t *testing.T, err error) { Check(t, err) })
}

func TestToolkitHeadersRunFromSource(t *testing.T) {
	if NeedCUDA(t); !withToolkit(t) {
		return
	}
	d := Open(t, cudamem.Options{Name: "cuda"})
	s := Must(d.NewStream())
	checkCUBAndCuRAND(t, s, loadExisting(t, d, "cub.cu"), loadExisting(t, d, "curand.cu"))
	out := Must(cudamem.NewBuffer[int64](d, 4))
	Check(t, Must(loadExisting(t, d, "toolkit.cu").Kernel("mixed")).Launch(s, kernels.Over(32).Block(32), out, float32(2)))
	Equal(t, Read(t, s, out.View), []int64{31 * 32 / 2, 9, 256, 10}) // 257 rounds to even in bfloat16
}

func TestMissingToolkitHeaderSaysWhatToInstall(t *testing.T) {
	NeedNVRTC(t)
	text := strings.Replace(existing("cub.cu"), "cub/cub.cuh", "cub/absent.cuh", 1)
	source := compile.Source{Name: "k.cu", Files: map[string]string{"k.cu": text}}
	Refused(t, Err(compile.Portable(source)), kernels.ErrCompile, "k.cu:1:", "cub/absent.cuh is not installed", "cuda-cccl", "CUDA_HOME")
}
