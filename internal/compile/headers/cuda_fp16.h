// Half precision as a storage type: it converts to float for arithmetic.
#pragma once

struct __half {
    unsigned short bits;
    __half() = default;
#ifdef __CUDA_ARCH__
    __device__ __half(float f) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(f)); }
    __device__ operator float() const {
        float f;
        asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(bits));
        return f;
    }
#else
    __half(float f) : bits(cugl::to_half(f)) {}
    operator float() const { return cugl::from_half(bits); }
#endif
};
typedef __half half;

static inline __device__ __half __float2half(float f) { return f; }
static inline __device__ __half __float2half_rn(float f) { return f; }
static inline __device__ float __half2float(__half h) { return h; }
static inline __device__ unsigned short __half_as_ushort(__half h) { return h.bits; }
static inline __device__ __half __ushort_as_half(unsigned short bits) {
    __half h;
    h.bits = bits;
    return h;
}
