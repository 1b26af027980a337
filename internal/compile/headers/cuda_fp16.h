// Half precision.
#pragma once

namespace cugl {
struct binary16 {
    enum { mantissa = 10, least_exponent = -14 };
#ifdef __CUDA_ARCH__
    static __device__ unsigned short narrow(float f) {
        unsigned short h;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(f));
        return h;
    }
    static __device__ float widen(unsigned short h) {
        float f;
        asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h));
        return f;
    }
#else
    static unsigned short narrow(float f) { return to_half(f); }
    static float widen(unsigned short h) { return from_half(h); }
#endif
};
} // namespace cugl

#define CUGL_FORMAT cugl::binary16
#define CUGL_H __half
#define CUGL_H2 __half2
#define CUGL_NAME(before, after) before##half##after
#define CUGL_WIDEN_PAIR __half2half2
#include <cugl_small_float.h>

typedef cugl_half_raw __half_raw;
typedef cugl_half2_raw __half2_raw;
typedef __half half, __nv_half;
typedef __half2 half2, __nv_half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
