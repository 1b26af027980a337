package kernels_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/compile"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

// loadExisting compiles a file's text, whether or not it has an artefact.
func loadExisting(t *testing.T, d *cudamem.Device, name string) *kernels.Module {
	needCompiler(t, d)
	return Must(kernels.Load(d, name, existing(name)))
}

func TestWholeProgramLoads(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		checkOffset(t, s, Must(loadExisting(t, d, "program.cu").Kernel("offset")), 42)
	})
}

func TestStandardHeaders(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		m := loadExisting(t, d, "standard.cu")
		want := []float64{4, 4, 8, 8, 2, 2, 6, 7, 3, 0, 1, 1, 2, 1, math.E, math.Sqrt2, math.Pi / 2, math.Pi}
		for i, got := range results[float64](t, s, m, "maths", len(want), float32(2)) {
			if !(math.Abs(got-want[i]) <= 1e-6*want[i]) {
				t.Errorf("value %d is %v, want %v", i, got, want[i])
			}
		}
		want = []float64{
			math.MaxFloat32, -math.MaxFloat32, 0x1p-126, 0x1p-23, 6, math.MaxFloat64, 0x1p-52, math.SmallestNonzeroFloat64, 53, math.MaxFloat64, 0x1p-23,
			math.MinInt32, 255, 0x1p63, 0, math.MinInt16, math.MaxUint32, 0x1p64, 8, math.Inf(1),
		}
		Equal(t, results[float64](t, s, m, "limits", len(want)), want)
		Equal(t, results[int32](t, s, m, "algorithms", 8, int32(2)), []int32{5, 7, 2, 1, 9, 3, 2, 4})
	})
}

// eachCompiler tries a source on the CPU device and for a card, which need not be present.
func eachCompiler(t *testing.T, text string, check func(*testing.T, error)) {
	source := compile.Source{Name: "k.cu", Files: map[string]string{"k.cu": text}}
	Subtest(t, "cpu", func(t *testing.T) { check(t, Err(compile.ForCPU(source))) })
	Subtest(t, "card", func(t *testing.T) {
		NeedNVRTC(t)
		check(t, Err(compile.ForCard(source, AnyDriver(80))))
	})
}

func TestBothDevicesAcceptTheSame(t *testing.T) {
	for name, text := range map[string]string{
		"no includes":        "__global__ void k(uint8_t *p) { *p = std::sqrt(M_PI) + FLT_EPSILON; }",
		"an unmarked helper": "int twice(int x) { return 2 * x; }\n__global__ void k(int *p) { *p = twice(*p); }",
		"its own typedefs":   "typedef unsigned int uint32_t;\n#define M_PI 3.14\n__global__ void k(uint32_t *p) { *p = M_PI; }",
		"its own names": "template <int N> struct vector { int x[N]; };\ntypedef vector<2> pair;\nint rand() { return 4; }\n" +
			"__global__ void k(pair *p) { p->x[0] = rand(); }\nint main() {}",
		"types of the host": "#include <pthread.h>\n#define ALIGN(n) __align__(n)\nstatic pthread_once_t once = PTHREAD_ONCE_INIT;\n" +
			"typedef struct { pthread_t id; } Worker;\nvoid start(Worker *);\nenum { Two = 2 };\nconst int One = 1, Three = 3;\n" +
			"struct ALIGN(16) Cell { int x[Two + Three]; };\nstatic_assert(sizeof(Cell) == 32);\n__global__ void k(Cell *c) { c->x[0] = 1; }",
		"older C":             "__global__ void k(uint *p, ushort a, ulong b) { register int c = a; *p = b + c; }",
		"its own short types": "typedef unsigned int uint;\n__global__ void k(uint *p, ushort a) { *p = a; }",
		"instances of a launcher": "template <class T> __global__ void k(T *p) {}\ntemplate <class T> void run(T *p) { k<<<1, 1>>>(p); }\n" +
			"template void run<int>(int *);\ntemplate void run(float *);\ntemplate <> void run<char>(char *) {}\ntemplate __global__ void k<int>(int *);",
		"streams without std": "#include <iostream>\nusing namespace std;\nstruct V { int cout; __device__ int f() { return cout << 1; }\n" +
			"friend ostream &operator<<(ostream &o, V v) { return o << v.cout; }\nV operator+(const string &s); };\n__global__ void k(V *v) { v->f(); }",
		"kernels from macros": "#define MAKE(name) __global__ void name() {}\nMAKE(k)\nint main() { k<<<1, 1>>>(); }",
		"a card's own branch": "#if __CUDA_ARCH__ > 9000\n#include <cub/cub.cuh>\n#endif\n__global__ void k() {}",
		"a guard":             "#ifndef __CUDACC_RTC__\n#include <solver.h>\nSolver solver;\n#endif\n__global__ void k() {}",
	} {
		t.Run(name, func(t *testing.T) { eachCompiler(t, text, func(t *testing.T, err error) { Check(t, err) }) })
	}
}

func TestBothDevicesRefuseTheSame(t *testing.T) {
	for text, words := range map[string][]string{
		"#include <algorithm>\n__global__ void k(int *p) { std::sort(p, p + 9); }":    {"k.cu:2:", "sort"},
		"#include <vector>\n__global__ void k() { std::vector<int> v; }":              {"k.cu:2:", "vector"},
		"#include <stdlib.h>\n__global__ void k(int *p) { *p = rand(); }":             {"k.cu:2:", "rand"},
		"__device__ int absent(int);\n__global__ void k(int *p) { *p = absent(*p); }": {"failed", "absent(int) is used and never defined", "kernels.Link"},
		"\n#include <elf.h>": {"k.cu:2:", "elf.h is not found", "kernels.Include"},
		"#include <mpi.h>\nstruct S { Solver s; __device__ void f(); };": {"k.cu:2:", "Solver", "#ifndef __CUDACC_RTC__"},
	} {
		t.Run(words[1], func(t *testing.T) {
			eachCompiler(t, text, func(t *testing.T, err error) { Refused(t, err, kernels.ErrCompile, words...) })
		})
	}
}

// ptxas is that of the toolkit which 'make test' installs, or of one on the path.
func ptxas(t *testing.T) string {
	for _, name := range []string{installedToolkit + "/bin/ptxas", "ptxas", "/usr/local/cuda/bin/ptxas"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("ptxas is absent")
	return ""
}

// assemble checks without a card that one would take the PTX.
func assemble(t *testing.T, ptx []byte) {
	t.Helper()
	dir := t.TempDir()
	Check(t, os.WriteFile(filepath.Join(dir, "k.ptx"), ptx, 0o600))
	if out, err := exec.Command(ptxas(t), "-arch=sm_90", "-o", filepath.Join(dir, "k.cubin"), filepath.Join(dir, "k.ptx")).CombinedOutput(); err != nil {
		t.Errorf("ptxas: %v\n%s", err, out)
	}
}

func TestExistingCodeAssembles(t *testing.T) {
	for _, name := range []string{"program.cu", "standard.cu", "templates.cu.ptx", "options.cu.ptx", "cub.cu.ptx", "curand.cu.ptx"} {
		Subtest(t, name, func(t *testing.T) {
			code := []byte(existing(name))
			if !strings.HasSuffix(name, compile.Suffix) {
				NeedNVRTC(t)
				code = Must(compile.Portable(Must(compile.ReadSource(compile.Beside("testdata/existing/"+name), name)))).Code
			}
			assemble(t, code)
		})
	}
}
