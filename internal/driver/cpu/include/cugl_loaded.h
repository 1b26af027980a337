// What a source that is loaded at run time has beyond the built-in kernels.
#pragma once
#include <assert.h>

// As under NVRTC. __CUDA_ARCH__ stays undefined: it is how a source tells a card from this device.
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __managed__
#define __builtin_align__(n) __align__(n)

// As a template, a function costs little until it is used, and gives way to one of
// the same name in the source or in a newer C library.
#define CUGL_SPARE template <int = 0> static inline

// Only a source that names one of their functions waits for these to compile.
#if defined CUGL_SCAN || defined CUGL_RARE_FUNCTIONS
#include "cugl_functions.h"
#include "cugl_integers.h"
#include "cugl_rounding.h"
#endif

namespace std {
using ::cugl_fmaxf, ::cugl_fminf, ::cugl_sqrtf;
}

// Takes the place of the C library's, which would end the process.
__attribute__((visibility("hidden"))) void cugl_assert_fail(const char *, const char *, unsigned, const char *) asm("__assert_fail");
void cugl_assert_fail(const char *claim, const char *file, unsigned line, const char *) {
    cugl::halt("%s:%u: assert(%s) failed", file, line, claim);
}

CUGL_SPARE void __trap() { cugl::halt("%s was called", "__trap"); }
CUGL_SPARE void __brkpt() { cugl::halt("%s was called", "__brkpt"); }
CUGL_SPARE void __builtin_assume(bool) {}
CUGL_SPARE void __nanosleep(unsigned) { __builtin_ia32_pause(); }
CUGL_SPARE long long clock64() { return __builtin_ia32_rdtsc(); }
CUGL_SPARE long clock() { return clock64(); }

#define CUGL_SCOPED(name)                                                                          \
    template <class... A> static inline auto name##_block(A... args) { return name(args...); }     \
    template <class... A> static inline auto name##_system(A... args) { return name(args...); }
CUGL_SCOPED(atomicAdd)
CUGL_SCOPED(atomicSub)
CUGL_SCOPED(atomicExch)
CUGL_SCOPED(atomicMin)
CUGL_SCOPED(atomicMax)
CUGL_SCOPED(atomicAnd)
CUGL_SCOPED(atomicOr)
CUGL_SCOPED(atomicXor)
CUGL_SCOPED(atomicInc)
CUGL_SCOPED(atomicDec)
CUGL_SCOPED(atomicCAS)

// Loads and stores with hints for a card's caches.
#define CUGL_LOAD(name) template <class T> static inline T name(const T *p) { asm volatile("" ::: "memory"); return *p; }
#define CUGL_STORE(name) template <class T> static inline void name(T *p, typename cugl::same<T>::type value) { *p = value; }
CUGL_LOAD(__ldca)
CUGL_LOAD(__ldcg)
CUGL_LOAD(__ldcs)
CUGL_LOAD(__ldlu)
CUGL_LOAD(__ldcv)
CUGL_STORE(__stwb)
CUGL_STORE(__stcg)
CUGL_STORE(__stcs)
CUGL_STORE(__stwt)
