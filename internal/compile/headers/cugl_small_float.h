// A 16-bit float, its pair and their functions. cuda_fp16.h and cuda_bf16.h each include
// this with their own names. A float has enough bits that arithmetic in it rounds rightly.

#ifndef CUGL_SMALL
// As templates they cost little until they are used, and give way to a source's own.
#define CUGL_SMALL template <int = 0> static inline __device__

namespace cugl {

template <class A, class B> struct both {};
template <class A> struct both<A, A> { typedef A type; };
template <bool> struct provided {};
template <> struct provided<true> { typedef int type; };

enum class towards { rn, rz, ru, rd };

template <class Format> static inline __device__ unsigned short narrow(double x, towards mode) {
    constexpr int mantissa = Format::mantissa, least = Format::least_exponent, infinity = 0x7fff >> mantissa << mantissa;
    if (x != x) return 0x7fff;
    const int sign = __double_as_longlong(x) < 0 ? 0x8000 : 0, exponent = max(int(__double_as_longlong(x) >> 52 & 0x7ff) - 1023, least);
    if (exponent == 1024) return sign | infinity;
    const bool outwards = mode == (sign ? towards::rd : towards::ru), nearest = mode == towards::rn;
    const double steps = scalbn(fabs(x), mantissa - exponent);
    const int magnitude = ((exponent - least) << mantissa) + int(nearest ? rint(steps) : outwards ? ceil(steps) : floor(steps));
    return sign | min(magnitude, nearest || outwards ? infinity : infinity - 1);
}

// Rounds to odd, so that a second rounding gives what one would have.
static inline __device__ double to_odd(unsigned long long u) { return u >> 53 ? double((u >> 11 | ((u & 2047) != 0)) << 11) : double(u); }
static inline __device__ double to_odd(long long i) { return i < 0 ? -to_odd(0ull - i) : to_odd(0ull + i); }

} // namespace cugl
#endif

struct CUGL_NAME(cugl_, _raw) { unsigned short x; };
struct __align__(4) CUGL_NAME(cugl_, 2_raw) { unsigned short x, y; };

struct CUGL_H {
    unsigned short bits;
    CUGL_H() = default;
    __device__ CUGL_H(float f) : bits(CUGL_FORMAT::narrow(f)) {}
    template <class T, typename cugl::provided<!__is_class(T)>::type = 0, class = decltype(T() * 1.)>
    __device__ CUGL_H(T x) : bits(cugl::narrow<CUGL_FORMAT>(x, cugl::towards::rn)) {}
    __device__ CUGL_H(CUGL_NAME(cugl_, _raw) raw) : bits(raw.x) {}
    __device__ operator CUGL_NAME(cugl_, _raw)() const { return {bits}; }
    __device__ operator float() const { return CUGL_FORMAT::widen(bits); }
};

struct __align__(4) CUGL_H2 {
    CUGL_H x, y;
    CUGL_H2() = default;
    __device__ CUGL_H2(CUGL_H x, CUGL_H y) : x(x), y(y) {}
    __device__ CUGL_H2(CUGL_NAME(cugl_, 2_raw) raw) : x(CUGL_NAME(cugl_, _raw){raw.x}), y(CUGL_NAME(cugl_, _raw){raw.y}) {}
    __device__ operator CUGL_NAME(cugl_, 2_raw)() const { return {x.bits, y.bits}; }
};

CUGL_SMALL unsigned short CUGL_NAME(__, _as_ushort)(CUGL_H h) { return h.bits; }
CUGL_SMALL short CUGL_NAME(__, _as_short)(CUGL_H h) { return h.bits; }
CUGL_SMALL CUGL_H CUGL_NAME(__ushort_as_, )(unsigned short bits) { return CUGL_NAME(cugl_, _raw){bits}; }
CUGL_SMALL CUGL_H CUGL_NAME(__short_as_, )(short bits) { return CUGL_NAME(__ushort_as_, )(bits); }
CUGL_SMALL CUGL_H CUGL_NAME(__float2, )(float f) { return f; }
CUGL_SMALL CUGL_H CUGL_NAME(__double2, )(double d) { return d; }
CUGL_SMALL float CUGL_NAME(__, 2float)(CUGL_H h) { return h; }
CUGL_SMALL signed char CUGL_NAME(__, 2char_rz)(CUGL_H h) { return min(max(__float2int_rz(h), -128), 127); }
CUGL_SMALL unsigned char CUGL_NAME(__, 2uchar_rz)(CUGL_H h) { return min(__float2uint_rz(h), 255u); }

#define CUGL_NARROW(x, m) CUGL_NAME(__ushort_as_, )(cugl::narrow<CUGL_FORMAT>(x, cugl::towards::m))
#define CUGL_ROUNDED(m)                                                                                               \
    CUGL_SMALL CUGL_H CUGL_NAME(__float2, _##m)(float x) { return cugl::towards::m == cugl::towards::rn ? CUGL_H(x) : CUGL_NARROW(x, m); } \
    CUGL_SMALL CUGL_H CUGL_NAME(__short2, _##m)(short x) { return CUGL_NARROW(x, m); }                                \
    CUGL_SMALL CUGL_H CUGL_NAME(__ushort2, _##m)(unsigned short x) { return CUGL_NARROW(x, m); }                      \
    CUGL_SMALL CUGL_H CUGL_NAME(__int2, _##m)(int x) { return CUGL_NARROW(x, m); }                                    \
    CUGL_SMALL CUGL_H CUGL_NAME(__uint2, _##m)(unsigned x) { return CUGL_NARROW(x, m); }                              \
    CUGL_SMALL CUGL_H CUGL_NAME(__ll2, _##m)(long long x) { return CUGL_NARROW(cugl::to_odd(x), m); }                 \
    CUGL_SMALL CUGL_H CUGL_NAME(__ull2, _##m)(unsigned long long x) { return CUGL_NARROW(cugl::to_odd(x), m); }       \
    CUGL_SMALL short CUGL_NAME(__, 2short_##m)(CUGL_H h) { return min(max(__float2int_##m(h), -32768), 32767); }      \
    CUGL_SMALL unsigned short CUGL_NAME(__, 2ushort_##m)(CUGL_H h) { return min(__float2uint_##m(h), 65535u); }       \
    CUGL_SMALL int CUGL_NAME(__, 2int_##m)(CUGL_H h) { return __float2int_##m(h); }                                   \
    CUGL_SMALL unsigned CUGL_NAME(__, 2uint_##m)(CUGL_H h) { return __float2uint_##m(h); }                            \
    CUGL_SMALL long long CUGL_NAME(__, 2ll_##m)(CUGL_H h) { return __float2ll_##m(h); }                               \
    CUGL_SMALL unsigned long long CUGL_NAME(__, 2ull_##m)(CUGL_H h) { return __float2ull_##m(h); }
CUGL_ROUNDED(rn)
CUGL_ROUNDED(rz)
CUGL_ROUNDED(ru)
CUGL_ROUNDED(rd)

CUGL_SMALL CUGL_H2 CUGL_NAME(make_, 2)(CUGL_H x, CUGL_H y) { return {x, y}; }
CUGL_SMALL CUGL_H2 CUGL_NAME(__halves2, 2)(CUGL_H x, CUGL_H y) { return {x, y}; }
CUGL_SMALL CUGL_H2 CUGL_WIDEN_PAIR(CUGL_H h) { return {h, h}; }
CUGL_SMALL CUGL_H2 CUGL_NAME(__float2, 2_rn)(float f) { return {f, f}; }
CUGL_SMALL CUGL_H2 CUGL_NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
CUGL_SMALL CUGL_H2 CUGL_NAME(__float22, 2_rn)(float2 f) { return {f.x, f.y}; }
CUGL_SMALL float2 CUGL_NAME(__, 22float2)(CUGL_H2 a) { return make_float2(a.x, a.y); }
CUGL_SMALL float __low2float(CUGL_H2 a) { return a.x; }
CUGL_SMALL float __high2float(CUGL_H2 a) { return a.y; }
CUGL_SMALL CUGL_H CUGL_NAME(__low2, )(CUGL_H2 a) { return a.x; }
CUGL_SMALL CUGL_H CUGL_NAME(__high2, )(CUGL_H2 a) { return a.y; }
CUGL_SMALL CUGL_H2 CUGL_NAME(__low2, 2)(CUGL_H2 a) { return {a.x, a.x}; }
CUGL_SMALL CUGL_H2 CUGL_NAME(__high2, 2)(CUGL_H2 a) { return {a.y, a.y}; }
CUGL_SMALL CUGL_H2 CUGL_NAME(__lows2, 2)(CUGL_H2 a, CUGL_H2 b) { return {a.x, b.x}; }
CUGL_SMALL CUGL_H2 CUGL_NAME(__highs2, 2)(CUGL_H2 a, CUGL_H2 b) { return {a.y, b.y}; }
CUGL_SMALL CUGL_H2 __lowhigh2highlow(CUGL_H2 a) { return {a.y, a.x}; }

// Each defines a function for one value, from an expression in the floats a, b and c, and one for pairs.
#define CUGL_UNARY(one, two, expression)                                          \
    CUGL_SMALL CUGL_H one(CUGL_H x) { const float a = x; return expression; }     \
    CUGL_SMALL CUGL_H2 two(CUGL_H2 a) { return {one(a.x), one(a.y)}; }
#define CUGL_BINARY(one, two, expression)                                                      \
    CUGL_SMALL CUGL_H one(CUGL_H x, CUGL_H y) { const float a = x, b = y; return expression; } \
    CUGL_SMALL CUGL_H2 two(CUGL_H2 a, CUGL_H2 b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define CUGL_FUSED(suffix, expression)                                                                                              \
    CUGL_SMALL CUGL_H __hfma##suffix(CUGL_H a, CUGL_H b, CUGL_H c) { const CUGL_H sum = double(a) * double(b) + double(c); return expression; } \
    CUGL_SMALL CUGL_H2 __hfma2##suffix(CUGL_H2 a, CUGL_H2 b, CUGL_H2 c) { return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)}; }
// Beside another type, a value converts to float.
#define CUGL_OPERATOR(op)                                                                                                          \
    template <class T> static inline __device__ typename cugl::both<T, CUGL_H>::type operator op(T a, T b) { return float(a) op float(b); } \
    CUGL_SMALL CUGL_H2 operator op(CUGL_H2 a, CUGL_H2 b) { return {a.x op b.x, a.y op b.y}; }                                      \
    CUGL_SMALL CUGL_H &operator op##=(CUGL_H &a, CUGL_H b) { return a = a op b; }                                                  \
    CUGL_SMALL CUGL_H2 &operator op##=(CUGL_H2 &a, CUGL_H2 b) { return a = a op b; }
#define CUGL_OPERATION(name, op)                                   \
    CUGL_OPERATOR(op)                                              \
    CUGL_BINARY(__h##name, __h##name##2, a op b)                   \
    CUGL_BINARY(__h##name##_rn, __h##name##2_rn, a op b)           \
    CUGL_BINARY(__h##name##_sat, __h##name##2_sat, __saturatef(a op b))
CUGL_OPERATION(add, +)
CUGL_OPERATION(sub, -)
CUGL_OPERATION(mul, *)
CUGL_OPERATOR(/)
CUGL_BINARY(__hdiv, __h2div, a / b)
CUGL_BINARY(__hmin, __hmin2, a == b ? __int_as_float(__float_as_int(a) | __float_as_int(b)) : fminf(a, b))
CUGL_BINARY(__hmax, __hmax2, a == b ? __int_as_float(__float_as_int(a) & __float_as_int(b)) : fmaxf(a, b))
CUGL_BINARY(__hmin_nan, __hmin2_nan, a != a || b != b ? a + b : float(__hmin(x, y)))
CUGL_BINARY(__hmax_nan, __hmax2_nan, a != a || b != b ? a + b : float(__hmax(x, y)))
CUGL_FUSED(, sum)
CUGL_FUSED(_sat, __saturatef(sum))
CUGL_FUSED(_relu, __hmax_nan(sum, CUGL_H(0.f)))
CUGL_UNARY(__hneg, __hneg2, -a)
CUGL_UNARY(__habs, __habs2, fabsf(a))
CUGL_UNARY(hrcp, h2rcp, 1 / a)
#define CUGL_MATHS(name) CUGL_UNARY(h##name, h2##name, name##f(a))
CUGL_MATHS(ceil)
CUGL_MATHS(floor)
CUGL_MATHS(rint)
CUGL_MATHS(trunc)
CUGL_MATHS(sqrt)
CUGL_MATHS(rsqrt)
CUGL_MATHS(sin)
CUGL_MATHS(cos)
CUGL_MATHS(tanh)
CUGL_MATHS(exp)
CUGL_MATHS(exp2)
CUGL_MATHS(exp10)
CUGL_MATHS(log)
CUGL_MATHS(log2)
CUGL_MATHS(log10)

CUGL_SMALL CUGL_H2 __hcmadd(CUGL_H2 a, CUGL_H2 b, CUGL_H2 c) {
    return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}
CUGL_SMALL bool __hisnan(CUGL_H h) { return float(h) != float(h); }
CUGL_SMALL CUGL_H2 __hisnan2(CUGL_H2 a) { return {float(__hisnan(a.x)), float(__hisnan(a.y))}; }
CUGL_SMALL int __hisinf(CUGL_H h) { return isinf(float(h)) ? float(h) < 0 ? -1 : 1 : 0; }

#define CUGL_STEPS(T, negate, one)                                                          \
    CUGL_SMALL T operator+(T a) { return a; }                                               \
    CUGL_SMALL T operator-(T a) { return negate(a); }                                       \
    CUGL_SMALL T &operator++(T &a) { return a += one; }                                     \
    CUGL_SMALL T &operator--(T &a) { return a -= one; }                                     \
    CUGL_SMALL T operator++(T &a, int) { const T old = a; return ++a, old; }                \
    CUGL_SMALL T operator--(T &a, int) { const T old = a; return --a, old; }
CUGL_STEPS(CUGL_H, __hneg, CUGL_H(1.f))
CUGL_STEPS(CUGL_H2, __hneg2, CUGL_WIDEN_PAIR(1.f))

#define CUGL_TEST(name, expression)                                                                                        \
    CUGL_SMALL bool __h##name(CUGL_H x, CUGL_H y) { const float a = x, b = y; return expression; }                         \
    CUGL_SMALL CUGL_H2 __h##name##2(CUGL_H2 a, CUGL_H2 b) { return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))}; } \
    CUGL_SMALL unsigned __h##name##2_mask(CUGL_H2 a, CUGL_H2 b) { return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; } \
    CUGL_SMALL bool __hb##name##2(CUGL_H2 a, CUGL_H2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define CUGL_COMPARISON(name, op)                           \
    CUGL_TEST(name, a == a && b == b && a op b)             \
    CUGL_TEST(name##u, a != a || b != b || a op b)          \
    CUGL_SMALL bool operator op(CUGL_H2 a, CUGL_H2 b) { return float(a.x) op float(b.x) && float(a.y) op float(b.y); }
CUGL_COMPARISON(eq, ==)
CUGL_COMPARISON(ne, !=)
CUGL_COMPARISON(lt, <)
CUGL_COMPARISON(le, <=)
CUGL_COMPARISON(gt, >)
CUGL_COMPARISON(ge, >=)

// The CPU device has these for any type.
#ifdef __CUDA_ARCH__
namespace cugl {
CUGL_SMALL unsigned word_of(CUGL_H2 a) { return a.x.bits | unsigned(a.y.bits) << 16; }
CUGL_SMALL CUGL_H2 CUGL_NAME(, _pair)(unsigned word) { return CUGL_NAME(cugl_, 2_raw){(unsigned short)word, (unsigned short)(word >> 16)}; }
} // namespace cugl

#define CUGL_SMALL_SHUFFLE(name)                                                                                                   \
    CUGL_SMALL CUGL_H2 name(unsigned mask, CUGL_H2 a, int n, int width = 32) { return cugl::CUGL_NAME(, _pair)(name(mask, cugl::word_of(a), n, width)); } \
    template <class T> static inline __device__ typename cugl::both<T, CUGL_H>::type name(unsigned mask, T h, int n, int width = 32) {  \
        return CUGL_NAME(__ushort_as_, )(name(mask, unsigned(h.bits), n, width));                                                  \
    }
CUGL_SMALL_SHUFFLE(__shfl_sync)
CUGL_SMALL_SHUFFLE(__shfl_up_sync)
CUGL_SMALL_SHUFFLE(__shfl_down_sync)
CUGL_SMALL_SHUFFLE(__shfl_xor_sync)
CUGL_SMALL CUGL_H __ldg(const CUGL_H *p) { return *p; }
CUGL_SMALL CUGL_H2 __ldg(const CUGL_H2 *p) { return *p; }

namespace cugl {
template <class F> static inline __device__ CUGL_H2 update_pair(CUGL_H2 *p, F f) {
    for (unsigned old = *(unsigned *)p, expected;;) {
        expected = old;
        old = atomicCAS((unsigned *)p, expected, word_of(f(CUGL_NAME(, _pair)(expected))));
        if (old == expected) return CUGL_NAME(, _pair)(old);
    }
}
} // namespace cugl
CUGL_SMALL CUGL_H2 atomicAdd(CUGL_H2 *p, CUGL_H2 v) { return cugl::update_pair(p, [v](CUGL_H2 a) { return a + v; }); }
CUGL_SMALL CUGL_H atomicAdd(CUGL_H *p, CUGL_H v) {
    const bool high = (size_t)p & 2;
    const CUGL_H2 old = cugl::update_pair((CUGL_H2 *)(p - high), [v, high](CUGL_H2 a) { return high ? CUGL_H2(a.x, a.y + v) : CUGL_H2(a.x + v, a.y); });
    return high ? old.y : old.x;
}
#endif

#undef CUGL_FORMAT
#undef CUGL_H
#undef CUGL_H2
#undef CUGL_NAME
#undef CUGL_WIDEN_PAIR
