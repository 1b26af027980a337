// Arithmetic and conversions that name their rounding: to nearest, towards zero, up or down.
#pragma once

namespace cugl {

// The values are those of the processor's control register.
enum rounding { rn, rd, ru, rz };

// Keeps the compiler from folding a value, or fusing it into another operation.
template <class T> static inline T opaque(T x) {
    asm volatile("" : "+m"(x));
    return x;
}

template <rounding mode, class F, class... T> static inline auto rounded(F f, T... operands) {
    if (mode == rn) return opaque(f(opaque(operands)...));
    const unsigned control = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(control | mode << 13);
    const auto result = opaque(f(opaque(operands)...));
    __builtin_ia32_ldmxcsr(control);
    return result;
}

// Saturates. As on a card, NaN gives 0 from float to 32 bits, and otherwise only the top bit.
template <class To, rounding mode, class From> static inline To to_integer(From x) {
    constexpr To top = To(1ull << (8 * sizeof(To) - 1)), least = top < 0 ? top : 0, most = ~least;
    if (x != x) return sizeof(To) == 4 && sizeof(From) == 4 ? 0 : top;
    x = mode == rn ? rint(x) : mode == rd ? floor(x) : mode == ru ? ceil(x) : x;
    return x >= (From)most ? most : x <= (From)least ? least : (To)x;
}

struct add { template <class T> T operator()(T a, T b) { return a + b; } };
struct subtract { template <class T> T operator()(T a, T b) { return a - b; } };
struct multiply { template <class T> T operator()(T a, T b) { return a * b; } };
struct divide { template <class T> T operator()(T a, T b) { return a / b; } };
struct root { template <class T> T operator()(T a) { return sqrt(a); } };
struct fuse { template <class T> T operator()(T a, T b, T c) { return fma(a, b, c); } };
template <class To> struct cast { template <class T> To operator()(T a) { return a; } };

} // namespace cugl

#define CUGL_ARITHMETIC(m, T, p, fused)                                                                  \
    CUGL_SPARE T __##p##add_##m(T a, T b) { return cugl::rounded<cugl::m>(cugl::add(), a, b); }          \
    CUGL_SPARE T __##p##sub_##m(T a, T b) { return cugl::rounded<cugl::m>(cugl::subtract(), a, b); }     \
    CUGL_SPARE T __##p##mul_##m(T a, T b) { return cugl::rounded<cugl::m>(cugl::multiply(), a, b); }     \
    CUGL_SPARE T __##p##div_##m(T a, T b) { return cugl::rounded<cugl::m>(cugl::divide(), a, b); }       \
    CUGL_SPARE T __##p##rcp_##m(T a) { return __##p##div_##m(1, a); }                                    \
    CUGL_SPARE T __##p##sqrt_##m(T a) { return cugl::rounded<cugl::m>(cugl::root(), a); }                \
    CUGL_SPARE T __##fused##_##m(T a, T b, T c) { return cugl::rounded<cugl::m>(cugl::fuse(), a, b, c); }
#define CUGL_CONVERSIONS(m, T, I, name)                                                  \
    CUGL_SPARE I __##T##2##name##_##m(T x) { return cugl::to_integer<I, cugl::m>(x); }   \
    CUGL_SPARE T __##name##2##T##_##m(I x) { return cugl::rounded<cugl::m>(cugl::cast<T>(), x); }
#define CUGL_PRECISION(m, T, p, fused)       \
    CUGL_ARITHMETIC(m, T, p, fused)          \
    CUGL_CONVERSIONS(m, T, int, int)         \
    CUGL_CONVERSIONS(m, T, unsigned, uint)   \
    CUGL_CONVERSIONS(m, T, long long, ll)    \
    CUGL_CONVERSIONS(m, T, unsigned long long, ull)
#define CUGL_ROUNDING(m)                                                                                  \
    CUGL_PRECISION(m, float, f, fmaf)                                                                     \
    CUGL_PRECISION(m, double, d, fma)                                                                     \
    CUGL_SPARE float __fmaf_ieee_##m(float a, float b, float c) { return __fmaf_##m(a, b, c); }           \
    CUGL_SPARE float __double2float_##m(double x) { return cugl::rounded<cugl::m>(cugl::cast<float>(), x); }
CUGL_ROUNDING(rn)
CUGL_ROUNDING(rz)
CUGL_ROUNDING(ru)
CUGL_ROUNDING(rd)

CUGL_SPARE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
CUGL_SPARE int __double2loint(double x) { return __double_as_longlong(x); }
CUGL_SPARE double __hiloint2double(int high, int low) { return __longlong_as_double((unsigned long long)high << 32 | unsigned(low)); }
