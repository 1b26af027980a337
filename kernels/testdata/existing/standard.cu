#include <assert.h>
#include <math_constants.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <type_traits>
#include <utility>

struct Padded { char a; double b; };
static_assert(offsetof(Padded, b) == 8 && sizeof(std::size_t) == 8 && sizeof(std::int_least16_t) == 2);
static_assert(std::is_same_v<decltype(std::sqrt(2.f)), float> && std::is_same_v<decltype(std::pow(2.f, 2.0)), double>);
static_assert(std::is_same<std::common_type_t<int, float, char>, float>::value && std::is_same_v<std::decay_t<const int &>, int>);
static_assert(std::is_same_v<std::make_unsigned_t<short>, std::uint16_t> && std::is_same_v<std::remove_pointer_t<int *const>, int>);
static_assert(std::is_integral_v<const long> && !std::is_signed_v<unsigned> && std::is_pointer_v<void *> && !std::is_pointer_v<const int>);
static_assert(std::is_convertible_v<int, float> && std::is_same_v<std::remove_reference_t<int &&>, int>);
constexpr float Far = std::numeric_limits<float>::infinity();

template <class T, std::enable_if_t<std::is_floating_point<T>::value, int> = 0> __device__ T halved(T x) { return x / 2; }

// Two is an argument, so that the device does the work.
__global__ void maths(double *out, float two) {
    assert(two == 2);
    int exponent;
    std::frexp(two, &exponent);
    const double all[] = {
        std::sqrt(two * 8), std::sqrt(int(two) * 8), std::pow(two, 3), std::pow(double(two), 3.f), std::abs(-two), std::fabs(-two),
        std::floor(M_PI * two), std::round(std::exp(two)), std::fmax(two, 3), std::atan2(0.f, two), double(std::isnan(NAN * two)),
        double(std::isinf(Far * two)), double(exponent), halved(two), M_E, M_SQRT2, M_PI_2, CUDART_PI,
    };
    memcpy(out, all, sizeof all);
}

__global__ void limits(double *out) {
    using F = std::numeric_limits<float>;
    using D = std::numeric_limits<double>;
    const double all[] = {
        F::max(), F::lowest(), F::min(), F::epsilon(), F::digits10, D::max(), D::epsilon(), D::denorm_min(), D::digits, DBL_MAX, FLT_EPSILON,
        std::numeric_limits<int>::min(), std::numeric_limits<std::uint8_t>::max(), double(std::numeric_limits<std::int64_t>::max()),
        std::numeric_limits<unsigned>::lowest(), INT16_MIN, UINT32_MAX, double(SIZE_MAX), CHAR_BIT, HUGE_VAL,
    };
    memcpy(out, all, sizeof all);
}

__global__ void algorithms(int *out, int two) {
    using namespace std;
    std::array<int, 3> a{two, 7, 5};
    std::swap(a[0], a.back());
    for (int x : a) *out++ = x;
    const auto [low, high] = std::make_pair(std::min(two, 1), std::max({two, 9, 4}));
    *out++ = low, *out++ = high, *out++ = std::clamp(two, 3, 4), *out++ = min(two, 5), *out++ = sqrt(two * 8.f);
}
