package kernels_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/compile"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/kernels"
)

// answer is an expression in CUDA C++ and its value. It may use x, which is 0.375f, and one, which is 1u.
type answer struct {
	expression string
	want       float64
}

const (
	sample   = 0.375
	preamble = `
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#ifdef __CUDACC__
#define SHARED_HEADER_BRANCH 1
#endif
#ifdef __CUDACC_RTC__
namespace header { typedef unsigned long long uint64_t; }
#endif
#ifndef __CUDA_ARCH__
typedef unsigned long long uint64_t;
// Stand-ins that a source needed while the CPU device lacked them.
static float cyl_bessel_i1f(float) { return 42; }
template <class T> T __shfl_up_sync(unsigned, T, unsigned) { return 42; }
#define STAND_INS (cyl_bessel_i1f(x) + __shfl_up_sync(1, 1, 1u))
#else
#define STAND_INS 84
#endif
#if defined __CUDA_ARCH__ && (__CUDA_ARCH__ < 610 || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1206)
// Early releases of NVRTC 12 declare the dot products, but cannot link them.
#define WITH_DOTS(expression, otherwise) otherwise
#else
#define WITH_DOTS(expression, otherwise) expression
#endif
__device__ float cosine_half_turns(float x) { float s, c; sincospif(x, &s, &c); return c; }
template <class T> __device__ T added(T *cell, T a, T b) { *cell = a; atomicAdd(cell, b); return *cell; }
__device__ int scoped(int *cell) { *cell = 1; atomicAdd_block(cell, 4); atomicMax_system(cell, 3); atomicCAS_block(cell, 5, 9); return *cell; }
__device__ __half h(float f) { return __float2half(f); }
__device__ __nv_bfloat16 b(float f) { return __float2bfloat16(f); }
`
)

var libraryAnswers = []answer{
	{"cosine_half_turns(x)", math.Cos(math.Pi * sample)}, {"sinpi(x + 1001.)", -math.Sin(math.Pi * sample)},
	{"erfinvf(x)", math.Erfinv(sample)}, {"erfinv(-.999 * one)", math.Erfinv(-.999)}, {"erfinvf(x * 1e-20f)", sample * 1e-20 * math.SqrtPi / 2},
	{"erfcinvf(1 + x)", math.Erfcinv(1 + sample)}, {fmt.Sprintf("erfcinv(%v * one)", math.Erfc(20)), 20},
	{"normcdff(-x)", math.Erfc(sample/math.Sqrt2) / 2}, {"normcdfinvf(.975f * one)", 1.959963984540054},
	{"erfcxf(x)", math.Exp(sample*sample) * math.Erfc(sample)}, {"erfcx(1e9 * one)", 1e-9 / math.SqrtPi},
	{"rhypotf(8 * x, 4)", .2}, {"norm3df(2e30f * one, 3e30f, 6e30f)", 7e30}, {"rnorm3df(2 * one, 3, 6)", 1. / 7},
	{"norm4d(1e300 * one, 1e300, 1e300, 1e300)", 2e300}, {"rcbrtf(8 * one)", .5}, {"exp10f(x)", math.Pow(10, sample)},
	{"cyl_bessel_i0f(one)", 1.2660658777520084}, {"cyl_bessel_i1(-1. * one)", -0.565159103992485}, {"j0f(x)", math.J0(sample)},
}

var exactAnswers = []answer{
	{"SHARED_HEADER_BRANCH", 1}, {"STAND_INS", 84}, {"scoped((int *)cell)", 9},
	{"sinpif(3 * one)", 0}, {"cospif(one + .5f)", 0}, {"erfinvf(one)", math.Inf(1)},

	{"__fadd_ru(one, 1e-20f)", 1 + 0x1p-23}, {"__fsub_rd(one, 1e-20f)", 1 - 0x1p-24}, {"__fdiv_rz(-1, 3 * one)", -0x1.555554p-2},
	{"__fdiv_rn(1, 3 * one)", 0x1.555556p-2}, {"__dsqrt_rd(2 * one)", 0x1.6a09e667f3bccp0}, {"__fmaf_ru(x, x, 1e-20f)", sample*sample + 0x1p-26},
	{"__fmul_rn(one + 0x1p-12f, one + 0x1p-12f) - 1", 0x1p-11}, {"__double2float_ru(one + 1e-12)", 1 + 0x1p-23},
	{"__int2float_rz(0x7fffffff * one)", 0x1p31 - 128}, {"__ull2float_rd(0ull - one)", 0x1p64 - 0x1p40}, {"__ll2double_ru((1ll << 53) + one)", 0x1p53 + 2},
	{"__double2int_rn(2.5 * one)", 2}, {"__float2ll_rd(-x)", -1}, {"__float2uint_ru(x)", 1}, {"__double2uint_rz(-5. * one)", 0},
	{"__double2int_ru(1e30 * one)", math.MaxInt32}, {"__hiloint2double(__double2hiint(x), 1)", sample + 0x1p-54},

	{"__byte_perm(0x33221100 * one, 0x77665544, 0x0725)", 0x00772255}, {"__funnelshift_l(0xf0000000, one, 36)", 0x1f},
	{"__funnelshift_rc(7, 5 * one, 40)", 5}, {"__brevll(one) >> 60", 8}, {"__umul64hi(3ull << 62, 8 * one)", 6}, {"__mul64hi(-1, one)", -1},
	{"__mul24(0x7fffffe * one, 3)", -6}, {"__rhadd(-7, 2 * one)", -2}, {"__sad(-3, 4 * one, 10)", 17}, {"__fns(0xf0f0 * one, 5, 4)", 12},
	{"WITH_DOTS(__dp4a(int(0xff020304 * one), 0x05060708, 100), 160)", 100 - 5 + 12 + 21 + 32}, {"WITH_DOTS(__dp2a_hi(0x00020300 * one, 0x05060708u, 1u), 4619)", 1 + 10 + 0x300*6},
	{"__vaddus4(0xf0017f80 * one, 0x20017f80)", 0xff02feff}, {"__vsubss2(0x80000005 * one, 0x00010007)", 0x8000fffe},
	{"__vcmpgts4(0x01ff0280 * one, 0x0000027f)", 0xff000000}, {"__vsadu4(0x010203ff * one, 0x04020100)", 3 + 2 + 255},

	{"float(h(2048 * one) + h(1))", 2048}, {"float(h(2048 * one) + h(3))", 2052}, {"float(h(300 * one) * h(300))", math.Inf(1)},
	{"float(-h(one) / h(3))", -0x1.554p-2}, {"h(x) < h(1)", 1}, {"float(__hfma(h(one + 0x1p-10f), h(1 - 0x1p-10f), h(-1)))", -0x1p-20},
	{"float(__hadd_sat(h(x), h(1)))", 1}, {"float(hsqrt(h(2 * one)))", 0x1.6ap0}, {"float(__hmax(__ushort_as_half(0x7fff), h(x)))", sample},
	{"float(__float2half_ru(1e-20f * x))", 0x1p-24}, {"float(__float2half_rz(1e9f * x))", 65504}, {"float(__int2half_rd(-2049 * int(one)))", -2050},
	{"float(__double2half(one + 0x1p-11 + 0x1p-40))", 1 + 0x1p-10}, {"__half2int_rn(h(2.5f * one))", 2}, {"__half_raw(h(one)).x", 0x3c00},
	{"__high2float(__hfma2(__floats2half2_rn(1, x), __float2half2_rn(2), make_half2(h(0), h(1))))", 2*sample + 1},
	{"__half22float2(__lowhigh2highlow(__floats2half2_rn(1, x)) * __half2half2(h(4))).x", 4 * sample},
	{"__hgt2_mask(__floats2half2_rn(x, 1), __float2half2_rn(.5f))", 0xffff0000}, {"sizeof(half2) * 10 + alignof(half2)", 44},
	{"float(added((__half *)cell + 1, h(1), h(x)))", 1 + sample}, {"float(__shfl_sync(1, __floats2half2_rn(1, x), 0).y)", sample},
	{"float(b(256 * one) + b(1))", 256}, {"float(b(256 * one) + b(3))", 260}, {"float(__float2bfloat16_rd(-257.f * one))", -258},
	{"float(__ll2bfloat16_ru((1ll << 60) + one))", 0x1p60 + 0x1p53}, {"__bfloat16_as_ushort(b(x))", 0x3ec0},
	{"__bfloat1622float2(__hmul2(__floats2bfloat162_rn(1, x), __bfloat162bfloat162(b(0x1p100f)))).y", sample * 0x1p100},
}

// answersSource has a kernel that works out each expression.
func answersSource(answers []answer) string {
	var text strings.Builder
	text.WriteString(preamble + "__global__ void work(double *out, void *cell, float x, unsigned one) {\n")
	for _, a := range answers {
		fmt.Fprintf(&text, "    *out++ = %s;\n", a.expression)
	}
	return text.String() + "}\n"
}

func TestFunctions(t *testing.T) {
	answers := slices.Concat(libraryAnswers, exactAnswers)
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		out := Must(cudamem.NewBuffer[float64](d, len(answers)))
		loaded := suite{d, s, Must(kernels.Load(d, "answers.cu", answersSource(answers)))}
		Check(t, loaded.launch("work", oneThread, out, Upload(t, s, []int64{0}), float32(sample), uint32(1)))
		for i, got := range Read(t, s, out.View) {
			a := answers[i]
			if got != a.want && (i >= len(libraryAnswers) || !(math.Abs(got/a.want-1) < 2e-6)) {
				t.Errorf("%s is %v, want %v", a.expression, got, a.want)
			}
		}
	})
	Subtest(t, "compiles for a card", func(t *testing.T) {
		NeedNVRTC(t)
		source := compile.Source{Name: "answers.cu", Files: map[string]string{"answers.cu": answersSource(answers)}}
		Check(t, Err(compile.ForCard(source, AnyDriver(90))))
	})
}

// The CPU device compiles these functions only for a source that names one.
func TestRareFunctionAlone(t *testing.T) {
	Each(t, func(t *testing.T, d *cudamem.Device, s *cudamem.Stream) {
		for call, want := range map[string]float32{"__vmaxu4(*p, 9)": 9, "norm3df(*p, 3, 6)": 7} {
			values := Upload(t, s, []float32{2})
			loaded := suite{d, s, Must(kernels.Load(d, "rare.cu", "__global__ void k(float *p) { *p = "+call+"; }"))}
			Check(t, loaded.launch("k", oneThread, values))
			Equal(t, Read(t, s, values.View), []float32{want})
		}
	})
}
