// What kernels use from the C++ library, which NVRTC does not have. The CPU device
// refuses a name in std that this file and standard.h do not mention.
// Parameters have reserved names, since a source's macros come first.
#pragma once
#include <cugl_standard.h>

namespace std {

using nullptr_t = decltype(nullptr);
using ::printf, ::malloc, ::free, ::memcpy, ::memset;
// NVRTC itself has initializer_list, move and forward.

template <class _T, _T _V> struct integral_constant {
    using value_type = _T;
    using type = integral_constant;
    static constexpr _T value = _V;
    __device__ constexpr operator _T() const { return _V; }
};
template <bool _V> using bool_constant = integral_constant<bool, _V>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...> using void_t = void;
template <class _T> __device__ _T &&declval();

template <bool, class _T = void> struct enable_if {};
template <class _T> struct enable_if<true, _T> { using type = _T; };
template <bool _V, class _T = void> using enable_if_t = typename enable_if<_V, _T>::type;
template <bool, class _T, class> struct conditional { using type = _T; };
template <class _T, class _U> struct conditional<false, _T, _U> { using type = _U; };
template <bool _V, class _T, class _U> using conditional_t = typename conditional<_V, _T, _U>::type;

#define CUGL_REMOVE(name, alias, pattern)                                  \
    template <class _T> struct name { using type = _T; };                  \
    template <class _T> struct name<pattern> { using type = _T; };         \
    template <class _T> using alias = typename name<_T>::type;
#define CUGL_CHANGE(name, alias, ...)                                      \
    template <class _T> struct name { using type = __VA_ARGS__; };         \
    template <class _T> using alias = typename name<_T>::type;
#define CUGL_TRAIT(name, constant, ...)                                    \
    template <class _T> struct name : bool_constant<(__VA_ARGS__)> {};     \
    template <class _T> constexpr bool constant = name<_T>::value;
#define CUGL_RELATION(name, constant, ...)                                         \
    template <class _T, class _U> struct name : bool_constant<(__VA_ARGS__)> {};   \
    template <class _T, class _U> constexpr bool constant = name<_T, _U>::value;

CUGL_REMOVE(remove_const, remove_const_t, const _T)
CUGL_REMOVE(remove_volatile, remove_volatile_t, volatile _T)
CUGL_REMOVE(__unpointed, __unpointed_t, _T *)
CUGL_REMOVE(remove_reference, remove_reference_t, _T &)
template <class _T> struct remove_reference<_T &&> { using type = _T; };
template <class, class> constexpr bool __same = false;
template <class _T> constexpr bool __same<_T, _T> = true;
CUGL_CHANGE(remove_cv, remove_cv_t, remove_const_t<remove_volatile_t<_T>>)
template <class _T, class... _U> constexpr bool __among = (__same<remove_cv_t<_T>, _U> || ...);
template <class _T> __device__ _T __by_value(_T);

CUGL_RELATION(is_same, is_same_v, __same<_T, _U>)
CUGL_RELATION(is_base_of, is_base_of_v, __is_base_of(_T, _U))
CUGL_RELATION(is_convertible, is_convertible_v, __is_convertible_to(_T, _U))
CUGL_TRAIT(is_void, is_void_v, __among<_T, void>)
template <class _T> constexpr bool __whole =
    __among<_T, bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long, unsigned long, long long, unsigned long long>;
template <class _T> constexpr bool __number = __whole<_T> || __among<_T, float, double>;
CUGL_TRAIT(is_integral, is_integral_v, __whole<_T>)
CUGL_TRAIT(is_floating_point, is_floating_point_v, __among<_T, float, double>)
CUGL_TRAIT(is_arithmetic, is_arithmetic_v, __number<_T>)
CUGL_TRAIT(is_signed, is_signed_v, __among<_T, char, signed char, short, int, long, long long, float, double>)
CUGL_TRAIT(is_unsigned, is_unsigned_v, is_integral_v<_T> && !is_signed_v<_T>)
CUGL_TRAIT(is_const, is_const_v, !__same<_T, remove_const_t<_T>>)
CUGL_TRAIT(is_reference, is_reference_v, !__same<_T, remove_reference_t<_T>>)
CUGL_TRAIT(is_pointer, is_pointer_v, !__among<_T, __unpointed_t<remove_cv_t<_T>>>)
CUGL_TRAIT(is_enum, is_enum_v, __is_enum(_T))
CUGL_TRAIT(is_class, is_class_v, __is_class(_T))
CUGL_TRAIT(is_empty, is_empty_v, __is_empty(_T))
CUGL_TRAIT(is_standard_layout, is_standard_layout_v, __is_standard_layout(_T))
CUGL_TRAIT(is_trivially_copyable, is_trivially_copyable_v, __is_trivially_copyable(_T))
CUGL_CHANGE(remove_pointer, remove_pointer_t, conditional_t<is_pointer_v<_T>, __unpointed_t<remove_cv_t<_T>>, _T>)
CUGL_CHANGE(decay, decay_t, decltype(__by_value(declval<_T>())))
CUGL_CHANGE(underlying_type, underlying_type_t, __underlying_type(_T))

template <class _T, class _C, class _S, class _I, class _L, class _LL>
using __as_wide = conditional_t<sizeof(_T) == 1, _C, conditional_t<sizeof(_T) == 2, _S, conditional_t<sizeof(_T) == 4, _I,
    conditional_t<__among<_T, long, unsigned long>, _L, _LL>>>>;
CUGL_CHANGE(make_signed, make_signed_t, __as_wide<_T, signed char, short, int, long, long long>)
CUGL_CHANGE(make_unsigned, make_unsigned_t, __as_wide<_T, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>)

template <class _T, class... _U> struct common_type { using type = decay_t<_T>; };
template <class _T, class _U, class... _W>
struct common_type<_T, _U, _W...> : common_type<decltype(true ? declval<_T>() : declval<_U>()), _W...> {};
template <class... _T> using common_type_t = typename common_type<_T...>::type;

template <class _T> struct numeric_limits {
    static_assert(is_arithmetic_v<_T>, "numeric_limits needs a built-in number");
    static constexpr bool is_specialized = true, is_integer = is_integral_v<_T>, is_exact = is_integer, is_signed = is_signed_v<_T>;
    static constexpr bool has_infinity = !is_integer, has_quiet_NaN = !is_integer, is_iec559 = !is_integer;
    static constexpr bool __single = __among<_T, float>;
    static constexpr int radix = 2;
    static constexpr int digits = __among<_T, bool> ? 1 : is_integer ? 8 * sizeof(_T) - is_signed : __single ? FLT_MANT_DIG : DBL_MANT_DIG;
    static constexpr int digits10 = (digits - !is_integer) * 30103 / 100000;
    static __device__ constexpr _T __real(float _F, double _D) { return is_integer ? _T() : __single ? _T(_F) : _T(_D); }
    static __device__ constexpr _T max() { return is_integer ? _T(~0ull >> (64 - digits)) : __real(FLT_MAX, DBL_MAX); }
    static __device__ constexpr _T lowest() { return is_signed ? _T(-max() - is_integer) : _T(); }
    static __device__ constexpr _T min() { return is_integer ? lowest() : __real(FLT_MIN, DBL_MIN); }
    static __device__ constexpr _T epsilon() { return __real(FLT_EPSILON, DBL_EPSILON); }
    static __device__ constexpr _T denorm_min() { return __real(FLT_TRUE_MIN, DBL_TRUE_MIN); }
    static __device__ constexpr _T infinity() { return __real(INFINITY, HUGE_VAL); }
    static __device__ constexpr _T quiet_NaN() { return __real(NAN, NAN); }
};

template <class _T> __device__ constexpr const _T &min(const _T &_A, const _T &_B) { return _B < _A ? _B : _A; }
template <class _T> __device__ constexpr const _T &max(const _T &_A, const _T &_B) { return _A < _B ? _B : _A; }
template <class _T> __device__ constexpr const _T &clamp(const _T &_V, const _T &_A, const _T &_B) { return _V < _A ? _A : _B < _V ? _B : _V; }
template <class _T> __device__ constexpr _T min(initializer_list<_T> _L) {
    _T _A = *_L.begin();
    for (const _T &_B : _L) _A = std::min(_A, _B);
    return _A;
}
template <class _T> __device__ constexpr _T max(initializer_list<_T> _L) {
    _T _A = *_L.begin();
    for (const _T &_B : _L) _A = std::max(_A, _B);
    return _A;
}
template <class _T> __device__ constexpr void swap(_T &_A, _T &_B) {
    _T _C = std::move(_A);
    _A = std::move(_B), _B = std::move(_C);
}

template <class _T, class _U> struct pair {
    _T first{};
    _U second{};
    constexpr pair() = default;
    __device__ constexpr pair(const _T &_A, const _U &_B) : first(_A), second(_B) {}
};
template <class _T, class _U> __device__ constexpr pair<_T, _U> make_pair(_T _A, _U _B) { return {_A, _B}; }

template <class _T, size_t _N> struct array {
    using value_type = _T;
    _T __items[_N];
    __device__ constexpr size_t size() const { return _N; }
    __device__ constexpr void fill(const _T &_V) { for (_T &_A : __items) _A = _V; }
#define CUGL_ACCESS(qualifier)                                                        \
    __device__ constexpr qualifier _T &operator[](size_t _I) qualifier { return __items[_I]; }   \
    __device__ constexpr qualifier _T &front() qualifier { return __items[0]; }                  \
    __device__ constexpr qualifier _T &back() qualifier { return __items[_N - 1]; }              \
    __device__ constexpr qualifier _T *data() qualifier { return __items; }                      \
    __device__ constexpr qualifier _T *begin() qualifier { return __items; }                     \
    __device__ constexpr qualifier _T *end() qualifier { return __items + _N; }
    CUGL_ACCESS()
    CUGL_ACCESS(const)
};

// Integers, and floats that are mixed with other types, are taken as doubles.
template <class... _T> using __if_mixed = enable_if_t<(__number<_T> && ...) && !(__same<_T, float> && ...) && !(__same<_T, double> && ...)>;

} // namespace std

#define CUGL_MATH(name)                                                                                       \
    template <class... _T, class = std::__if_mixed<_T...>>                                                    \
    __device__ auto name(_T... _A) -> decltype(name(double(_A)...)) { return name(double(_A)...); }           \
    namespace std { using ::name; }
CUGL_MATH(acos) CUGL_MATH(acosh) CUGL_MATH(asin) CUGL_MATH(asinh) CUGL_MATH(atan) CUGL_MATH(atan2) CUGL_MATH(atanh)
CUGL_MATH(cbrt) CUGL_MATH(ceil) CUGL_MATH(copysign) CUGL_MATH(cos) CUGL_MATH(cosh) CUGL_MATH(erf) CUGL_MATH(erfc) CUGL_MATH(exp)
CUGL_MATH(exp2) CUGL_MATH(expm1) CUGL_MATH(fabs) CUGL_MATH(fdim) CUGL_MATH(floor) CUGL_MATH(fma) CUGL_MATH(fmax) CUGL_MATH(fmin)
CUGL_MATH(fmod) CUGL_MATH(hypot) CUGL_MATH(lgamma) CUGL_MATH(llrint) CUGL_MATH(llround) CUGL_MATH(log) CUGL_MATH(log10)
CUGL_MATH(log1p) CUGL_MATH(log2) CUGL_MATH(logb) CUGL_MATH(lrint) CUGL_MATH(lround) CUGL_MATH(nearbyint) CUGL_MATH(nextafter)
CUGL_MATH(pow) CUGL_MATH(remainder) CUGL_MATH(rint) CUGL_MATH(round) CUGL_MATH(sin) CUGL_MATH(sinh) CUGL_MATH(sqrt) CUGL_MATH(tan)
CUGL_MATH(tanh) CUGL_MATH(tgamma) CUGL_MATH(trunc) CUGL_MATH(isfinite) CUGL_MATH(isinf) CUGL_MATH(isnan) CUGL_MATH(signbit)

namespace std {
using ::abs, ::labs, ::llabs, ::frexp, ::frexpf, ::ilogb, ::ilogbf, ::ldexp, ::ldexpf, ::modf, ::modff, ::remquo, ::remquof,
::scalbn, ::scalbnf, ::acosf, ::acoshf, ::asinf, ::asinhf, ::atanf, ::atan2f, ::atanhf, ::cbrtf, ::ceilf, ::copysignf, ::cosf,
::coshf, ::erff, ::erfcf, ::expf, ::exp2f, ::expm1f, ::fabsf, ::fdimf, ::floorf, ::fmaf, ::fmaxf, ::fminf, ::fmodf, ::hypotf,
::lgammaf, ::llrintf, ::llroundf, ::logf, ::log10f, ::log1pf, ::log2f, ::logbf, ::lrintf, ::lroundf, ::nearbyintf, ::nextafterf,
::powf, ::remainderf, ::rintf, ::roundf, ::sinf, ::sinhf, ::sqrtf, ::tanf, ::tanhf, ::tgammaf, ::truncf;
}

// NVRTC 12.0's pow with an int exponent calls a function that exists nowhere.
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 6 && !defined(CUGL_TOOLKIT)
template <class _T, class _U, class = std::enable_if_t<std::__number<_T> && std::__number<_U>>> __device__ auto cugl_pow(_T _A, _U _B) {
    using _R = std::conditional_t<std::__same<_T, float> && std::__same<_U, float>, float, double>;
    return pow(_R(_A), _R(_B));
}
namespace std { using ::cugl_pow; }
#define pow(...) cugl_pow(__VA_ARGS__)
#endif
