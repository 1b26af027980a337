// bfloat16: the top half of a float.
#pragma once

namespace cugl {
struct brain16 {
    enum { mantissa = 7, least_exponent = -126 };
    static __device__ unsigned short narrow(float f) {
        const unsigned u = __float_as_uint(f);
        return f != f ? 0x7fff : (u + 0x7fff + (u >> 16 & 1)) >> 16;
    }
    static __device__ float widen(unsigned short h) { return __uint_as_float(unsigned(h) << 16); }
};
} // namespace cugl

#define CUGL_FORMAT cugl::brain16
#define CUGL_H __nv_bfloat16
#define CUGL_H2 __nv_bfloat162
#define CUGL_NAME(before, after) before##bfloat16##after
#define CUGL_WIDEN_PAIR __bfloat162bfloat162
#include <cugl_small_float.h>

typedef cugl_bfloat16_raw __nv_bfloat16_raw;
typedef cugl_bfloat162_raw __nv_bfloat162_raw;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
