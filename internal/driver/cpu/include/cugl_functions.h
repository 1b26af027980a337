// The rest of CUDA's maths library. Single precision is worked out in double.
#pragma once

#undef sinpif
#undef cospif

// Whole and half turns are exact.
CUGL_SPARE void sincospi(double x, double *sine, double *cosine) {
    const double turn = fmod(x, 2), quarters = rint(2 * turn), angle = (turn - quarters / 2) * M_PI, s = sin(angle), c = cos(angle);
    const int quadrant = quarters == quarters ? int(quarters) & 3 : 0;
    const double sines[] = {s, c, -s, -c, s};
    *sine = sines[quadrant] == 0 ? copysign(0., x) : sines[quadrant];
    *cosine = sines[quadrant + 1] + 0.;
}
CUGL_SPARE void sincospif(float x, float *sine, float *cosine) {
    double s, c;
    sincospi(x, &s, &c);
    *sine = s, *cosine = c;
}
CUGL_SPARE double sinpi(double x) { double s, c; return sincospi(x, &s, &c), s; }
CUGL_SPARE double cospi(double x) { double s, c; return sincospi(x, &s, &c), c; }

CUGL_SPARE double erfcx(double x) {
    if (!(x > 100)) return expl((long double)x * x) * erfcl(x);
    const double t = .5 / x / x;
    return M_2_SQRTPI / 2 / x * (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t))));
}

namespace cugl {

// Solves erf(x) = y, given y in [0, 1] and also 1 - y, since only the smaller is exact.
// Winitzki's approximation starts Halley's method.
CUGL_SPARE double inverse_erf(double y, double rest) {
    if (!(rest > 0)) return rest == 0 ? INFINITY : NAN;
    const double l = log(rest * (1 + y)), b = 2 / (M_PI * .147) + l / 2;
    long double x = y < .01 ? y / M_2_SQRTPI : sqrt(sqrt(b * b - l / .147) - b);
    for (int i = 0; i < 4; i++) {
        const long double step = (y < .5 ? erfl(x) - y : rest - erfcl(x)) / (M_2_SQRTPI * expl(-x * x));
        x -= step / (1 + x * step);
    }
    return x;
}

// An infinity wins over a NaN, and nothing overflows on the way.
template <class T> static inline long double length(int n, const T *values) {
    long double sum = 0;
    for (int i = 0; i < n; i++) {
        if (__builtin_isinf(values[i])) return INFINITY;
        sum += (long double)values[i] * values[i];
    }
    return sqrtl(sum);
}

// The modified Bessel function of the first kind, by its series, whose terms all have one sign.
CUGL_SPARE double bessel_i(int order, long double x) {
    long double term = order ? x / 2 : 1, sum = term;
    for (int k = 1; fabsl(term) > fabsl(sum) * 0x1p-60; k++) sum += term *= x * x / (4. * k * (k + order));
    return sum;
}

} // namespace cugl

CUGL_SPARE double erfinv(double y) { return copysign(cugl::inverse_erf(fabs(y), 1 - fabs(y)), y); }
CUGL_SPARE double erfcinv(double y) { return y > 1 ? -cugl::inverse_erf(y - 1, 2 - y) : cugl::inverse_erf(1 - y, y); }
CUGL_SPARE double normcdf(double x) { return erfcl(-x * M_SQRT1_2l) / 2; }
CUGL_SPARE double normcdfinv(double p) { return -M_SQRT2 * erfcinv(2 * p); }
CUGL_SPARE double rcbrt(double x) { return 1 / cbrtl(x); }
CUGL_SPARE double cyl_bessel_i0(double x) { return cugl::bessel_i(0, x); }
CUGL_SPARE double cyl_bessel_i1(double x) { return cugl::bessel_i(1, x); }

#define CUGL_SINGLE(name) CUGL_SPARE float name##f(float x) { return name(double(x)); }
CUGL_SINGLE(sinpi)
CUGL_SINGLE(cospi)
CUGL_SINGLE(erfcx)
CUGL_SINGLE(erfinv)
CUGL_SINGLE(erfcinv)
CUGL_SINGLE(normcdf)
CUGL_SINGLE(normcdfinv)
CUGL_SINGLE(rcbrt)
CUGL_SINGLE(cyl_bessel_i0)
CUGL_SINGLE(cyl_bessel_i1)

// CUDA overloads these for float too.
CUGL_SPARE void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
CUGL_SPARE void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }

#define CUGL_NORMS(T, f)                                                                               \
    CUGL_SPARE T norm##f(int n, const T *values) { return cugl::length(n, values); }                   \
    CUGL_SPARE T rnorm##f(int n, const T *values) { return 1 / cugl::length(n, values); }              \
    CUGL_SPARE T rhypot##f(T x, T y) { const T v[] = {x, y}; return rnorm##f(2, v); }                  \
    CUGL_SPARE T norm4d##f(T x, T y, T z, T w) { const T v[] = {x, y, z, w}; return norm##f(4, v); }   \
    CUGL_SPARE T rnorm4d##f(T x, T y, T z, T w) { const T v[] = {x, y, z, w}; return rnorm##f(4, v); }
CUGL_NORMS(float, f)
CUGL_NORMS(double, )
CUGL_SPARE double norm3d(double x, double y, double z) { return norm4d(x, y, z, 0); }
CUGL_SPARE double rnorm3d(double x, double y, double z) { return rnorm4d(x, y, z, 0); }

// The built-in kernels' forms overflow when a square does.
CUGL_SPARE float cugl_norm3df(double x, double y, double z) { return sqrt(x * x + y * y + z * z); }
CUGL_SPARE float cugl_rnorm3df(double x, double y, double z) { return 1 / sqrt(x * x + y * y + z * z); }
#define norm3df cugl_norm3df
#define rnorm3df cugl_rnorm3df

CUGL_SPARE float fdividef(float a, float b) { return a / b; }
CUGL_SPARE double fdivide(double a, double b) { return a / b; }
