// Numbers whose type is known only at run time.
#pragma once

// The values of driver.Scalar.
enum Scalar { U8 = 1, I8, U16, I16, U32, I32, F16, F32, U64, I64, F64 };

#ifdef __CUDA_ARCH__
static __device__ float from_half(unsigned short h) {
    float f;
    asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h));
    return f;
}
static __device__ unsigned short to_half(float f) {
    unsigned short h;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(f));
    return h;
}
#else
using cugl::from_half, cugl::to_half;
#endif

static __device__ float load(const char *p, int scalar) {
    switch (scalar) {
    case U8: return *(const unsigned char *)p;
    case I8: return *(const signed char *)p;
    case U16: return *(const unsigned short *)p;
    case I16: return *(const short *)p;
    case U32: return *(const unsigned *)p;
    case I32: return *(const int *)p;
    case F16: return from_half(*(const unsigned short *)p);
    case F32: return *(const float *)p;
    case U64: return *(const unsigned long long *)p;
    case I64: return *(const long long *)p;
    default: return *(const double *)p;
    }
}

// Orders floats as unsigned integers.
static __device__ unsigned rank(float f) { return __float_as_uint(f) ^ (__float_as_int(f) >> 31 | 0x80000000); }
