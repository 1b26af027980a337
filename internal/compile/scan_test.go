package compile

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

// spell writes signatures on one line, with whichever parts they have.
func spell(kernels []Signature) string {
	var all []string
	for _, k := range kernels {
		var params []string
		for _, p := range k.Params {
			text := strings.TrimSpace(p.Type + " " + p.Name)
			if p.Size > 0 {
				text += fmt.Sprintf("<%d %d %c>", p.Size, p.Align, "aif"[p.Class])
			}
			params = append(params, text)
		}
		all = append(all, k.Entry+"("+strings.Join(params, ", ")+")")
	}
	return strings.Join(all, " ")
}

func TestScan(t *testing.T) {
	for _, c := range [][2]string{
		{`__global__ void a(void) {} __global__ void b() { if (1) {} }`, "a() b()"},
		{`extern "C" { __global__ void __launch_bounds__(256, 2) k(unsigned int, long long n) {} }`, "k(unsigned int, long long n)"},
		{`__global__ void k(float const *__restrict__ a, float *const b, const int c, int d[3], float **e) {}`,
			"k(const float* a, float* b, int c, int* d, float** e)"},
		{`__global__ void k(std::uint8_t *a, ns::T, const __grid_constant__ struct S s, int n = 3) {}`,
			"k(std::uint8_t* a, ns::T, S s, int n)"},
		{`__global__ void k(Pair<int, float> p, int n) {}`, "k(Pair < int , float > p, int n)"},
		{`namespace a::b { namespace { __global__ void k() {} } } __global__ void l() {}`, "a::b::k() l()"},
		{"// __global__ void a() {}\n/* __global__ void b() {} */ const char *s = \"__global__ void c() {\"; char d = '{';", ""},
		{"#define K \\\n __global__ void a() {}\n__global__ void declared(int);", ""},
		{`template <class T> __global__ void k(T v) {} __device__ void f() {}`, ""},
		{`}} __global__ ) { __global__ {`, ""},
	} {
		if got := spell(Scan(c[0])); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestPTXSignatures(t *testing.T) {
	const ptx = `// .entry commented(.param .u8 x)
.version 9.0
.target sm_100
.func helper(.param .b32 h) {}
.visible .entry _ZN2ns4stepEPf(
	.param .u64 .ptr .global .align 1 p0, .param .f32 p1,
	.param .align 16 .b8 p2[48], .param .s16 p3, .param .b64 p4
) .maxntid 256, 1, 1 {}
.entry bare {}`
	kernels := PTXSignatures(ptx)
	if got, want := spell(kernels), "_ZN2ns4stepEPf(<8 8 i>, <4 4 f>, <48 16 a>, <2 2 i>, <8 8 a>) bare()"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !IsPTX(ptx) || IsPTX("/*\n.version 8.0\n.target sm_60 */ __global__ void k() {}") {
		t.Error("PTX and source are confused")
	}
}

func TestDemangle(t *testing.T) {
	for entry, want := range map[string]string{
		"plain": "plain", "_Z4step3Box": "step", "_ZN1a2bc4stepEPf": "step", "_ZL5localv": "local",
		"_Z4stepIfEvT_": "_Z4stepIfEvT_", "_Z99short": "_Z99short", "_Z": "_Z",
	} {
		if got := demangle(entry); got != want {
			t.Errorf("%s is named %s, want %s", entry, got, want)
		}
	}
}

func TestAnnotateLeavesAmbiguousKernelsBare(t *testing.T) {
	compiled := PTXSignatures(".entry a(.param .f32 x) .entry b(.param .f32 x)")
	Annotate(compiled, Scan(`__global__ void a(float x) {}
#if WIDE
__global__ void b(double x) {}
#else
__global__ void b(float x) {}
#endif`))
	if got, want := spell(compiled), "a(float x<4 4 f>) b(<4 4 f>)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func sourceOf(t *testing.T, files ...string) Source {
	t.Helper()
	folder := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		folder[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	source, err := ReadSource(func(name string) ([]byte, error) { return fs.ReadFile(folder, name) }, files[0])
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestTranslateSeesWhatThePreprocessorLeaves(t *testing.T) {
	unit, err := Translate(sourceOf(t,
		"main.cu", `#include "lib/a.cuh" // twice
#include "lib/a.cuh"
// #include "unused.cuh"
#include "stdint.h"
#ifdef __CUDA_ARCH__
#include "absent.cuh"
__global__ void card_only() {}
#endif
MAKE(made)`,
		"lib/a.cuh", "#pragma once\n#include \"../b.cuh\"\n__global__ void included(int32_t n) {}",
		"b.cuh", "#include \"lib/a.cuh\"\n#define MAKE(name) __global__ void name(float x) {}",
		"unused.cuh", "#error"))
	if got, want := spell(unit.Kernels), "included(int32_t n) made(float x)"; got != want || err != nil {
		t.Errorf("got %s and error %v, want %s", got, err, want)
	}
	if unit.Defines != "" {
		t.Errorf("kernels that never synchronise pay for %q", unit.Defines)
	}
	_, err = Translate(sourceOf(t, "twice.cu", "__global__ void k(int) {} __global__ void k(float) {}"))
	if !errors.Is(err, ErrCompile) || !strings.Contains(err.Error(), "two kernels are named k") {
		t.Errorf("overloaded kernels gave %v", err)
	}
}

func TestHeadersThatIncludeEachOtherAreWrittenOnce(t *testing.T) {
	files := []string{"main.cu", "#if 0\n#include \"h39\"\n#endif\n#include \"h39\"\n#include \"h0\"\n#include \"again\"\n#include \"again\"",
		"again", "#ifndef FIRST\n#define FIRST\n__global__ void first() {}\n#else\n__global__ void second() {}\n#endif"}
	for i := range 40 {
		text := fmt.Sprintf("__global__ void k%d() {}\n", i)
		for j := range i {
			text += fmt.Sprintf("#include \"h%d\"\n", j)
		}
		guards := []string{"#pragma once\n%[2]s", "#ifndef H%d\n#define H%[1]d\n%s#endif // H\n"}
		files = append(files, fmt.Sprint("h", i), fmt.Sprintf(guards[i%2], i, text))
	}
	if unit, err := Translate(sourceOf(t, files...)); err != nil || len(unit.Kernels) != 42 {
		t.Errorf("got %s and error %v", spell(unit.Kernels), err)
	}
}
