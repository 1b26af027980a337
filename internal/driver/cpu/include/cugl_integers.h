// Integer intrinsics, and those that treat a word as two or four small integers.
#pragma once

CUGL_SPARE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
CUGL_SPARE unsigned umax(unsigned a, unsigned b) { return max(a, b); }
CUGL_SPARE long long llmin(long long a, long long b) { return min(a, b); }
CUGL_SPARE long long llmax(long long a, long long b) { return max(a, b); }
CUGL_SPARE unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
CUGL_SPARE unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

CUGL_SPARE unsigned long long __brevll(unsigned long long x) { return (unsigned long long)__brev(x) << 32 | __brev(x >> 32); }
CUGL_SPARE long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
CUGL_SPARE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
CUGL_SPARE int __mul24(int a, int b) { return (long long)(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8); }
CUGL_SPARE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
CUGL_SPARE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
CUGL_SPARE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
CUGL_SPARE unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
CUGL_SPARE unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }
CUGL_SPARE unsigned __sad(int a, int b, unsigned sum) { return llabs((long long)a - b) + sum; }
CUGL_SPARE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return llabs((long long)a - b) + sum; }

CUGL_SPARE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned n) { return ((uint64_t)high << 32 | low) << min(n, 32u) >> 32; }
CUGL_SPARE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned n) { return ((uint64_t)high << 32 | low) >> min(n, 32u); }
CUGL_SPARE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) { return __funnelshift_lc(low, high, n & 31); }
CUGL_SPARE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) { return __funnelshift_rc(low, high, n & 31); }

CUGL_SPARE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++) result |= (((uint64_t)y << 32 | x) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

// The position of the offset'th set bit from base, which counts; a negative offset looks down.
CUGL_SPARE unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base % 32 & 1 ? base : ~0u;
    for (const int step = offset > 0 ? 1 : -1; base < 32; base += step)
        if (mask >> base & 1 && (offset -= step) == 0) return base;
    return ~0u;
}

namespace cugl {

template <class T> static inline int part(unsigned word, int i) { return T(word >> 8 * sizeof(T) * i); }

template <class A, class B> static inline unsigned dot_parts(unsigned a, unsigned b, unsigned sum) {
    for (int i = 0; i < int(4 / sizeof(A)); i++) sum += part<A>(a, i) * part<B>(b, i);
    return sum;
}

template <class T> static inline int saturate(int x) {
    constexpr int span = 1 << 8 * sizeof(T), least = T(-1) < 0 ? -span / 2 : 0;
    return min(max(x, least), least + span - 1);
}

template <class T, class F> static inline unsigned each_part(unsigned a, unsigned b, F f) {
    constexpr int width = 8 * sizeof(T);
    unsigned result = 0;
    for (int i = 0; i < 32 / width; i++) result |= (f(part<T>(a, i), part<T>(b, i)) & ((1u << width) - 1)) << width * i;
    return result;
}

} // namespace cugl

#define CUGL_DOTS(I, Byte, Short, Bytes, Shorts)                                                                                  \
    CUGL_SPARE I __dp4a(I a, I b, I sum) { return cugl::dot_parts<Byte, Byte>(a, b, sum); }                                       \
    CUGL_SPARE I __dp2a_lo(I a, I b, I sum) { return cugl::dot_parts<Short, Byte>(a, b, sum); }                                   \
    CUGL_SPARE I __dp2a_hi(I a, I b, I sum) { return __dp2a_lo(a, b >> 16, sum); }                                                \
    CUGL_SPARE I __dp4a(Bytes a, Bytes b, I sum) { return __dp4a(cugl::bits<I>(a), cugl::bits<I>(b), sum); }                      \
    CUGL_SPARE I __dp2a_lo(Shorts a, Bytes b, I sum) { return __dp2a_lo(cugl::bits<I>(a), cugl::bits<I>(b), sum); }               \
    CUGL_SPARE I __dp2a_hi(Shorts a, Bytes b, I sum) { return __dp2a_hi(cugl::bits<I>(a), cugl::bits<I>(b), sum); }
CUGL_DOTS(int, int8_t, int16_t, char4, short2)
CUGL_DOTS(unsigned, uint8_t, uint16_t, uchar4, ushort2)

// The expression sees parts a and b, of the type T.
#define CUGL_PARTS(name, Part, expression)                                                          \
    CUGL_SPARE unsigned name(unsigned x, unsigned y = 0) {                                          \
        typedef Part T;                                                                             \
        return cugl::each_part<T>(x, y, [](auto a, auto b) -> int { return expression; });          \
    }
#define CUGL_SIMD(name, sign, expression) CUGL_PARTS(__v##name##2, sign##16_t, expression) CUGL_PARTS(__v##name##4, sign##8_t, expression)
#define CUGL_SIMD_BOTH(name, expression) CUGL_SIMD(name##s, int, expression) CUGL_SIMD(name##u, uint, expression)
#define CUGL_SIMD_ORDER(name, test) CUGL_SIMD_BOTH(cmp##name, -(a test b)) CUGL_SIMD_BOTH(set##name, a test b)
CUGL_SIMD(abs, int, abs(a))
CUGL_SIMD(absss, int, cugl::saturate<T>(abs(a)))
CUGL_SIMD(neg, int, -a)
CUGL_SIMD(negss, int, cugl::saturate<T>(-a))
CUGL_SIMD(add, int, a + b)
CUGL_SIMD(addss, int, cugl::saturate<T>(a + b))
CUGL_SIMD(addus, uint, cugl::saturate<T>(a + b))
CUGL_SIMD(sub, int, a - b)
CUGL_SIMD(subss, int, cugl::saturate<T>(a - b))
CUGL_SIMD(subus, uint, cugl::saturate<T>(a - b))
CUGL_SIMD(haddu, uint, (a + b) >> 1)
CUGL_SIMD(cmpeq, int, -(a == b))
CUGL_SIMD(cmpne, int, -(a != b))
CUGL_SIMD(seteq, int, a == b)
CUGL_SIMD(setne, int, a != b)
CUGL_SIMD_BOTH(avg, (a + b + (a + b >= 0)) >> 1)
CUGL_SIMD_BOTH(absdiff, abs(a - b))
CUGL_SIMD_BOTH(min, min(a, b))
CUGL_SIMD_BOTH(max, max(a, b))
CUGL_SIMD_ORDER(lt, <)
CUGL_SIMD_ORDER(le, <=)
CUGL_SIMD_ORDER(gt, >)
CUGL_SIMD_ORDER(ge, >=)
CUGL_SPARE unsigned __vsads2(unsigned a, unsigned b) { return __dp2a_lo(__vabsdiffs2(a, b), 0x0101u, 0u); }
CUGL_SPARE unsigned __vsadu2(unsigned a, unsigned b) { return __dp2a_lo(__vabsdiffu2(a, b), 0x0101u, 0u); }
CUGL_SPARE unsigned __vsads4(unsigned a, unsigned b) { return __dp4a(__vabsdiffs4(a, b), 0x01010101u, 0u); }
CUGL_SPARE unsigned __vsadu4(unsigned a, unsigned b) { return __dp4a(__vabsdiffu4(a, b), 0x01010101u, 0u); }
