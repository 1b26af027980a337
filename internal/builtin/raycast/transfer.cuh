// The transfer function, as running sums over its bins: x, y and z sum colour
// times extinction, and w extinction. They are integers, so a difference is
// exact, and is zero exactly where every bin between is transparent.
#pragma once
#include "vector.cuh"

constexpr int bins = 512;

// Levels maps a texture's values so that the displayed range is 0 to 1.
struct Levels {
    float scale, bias;
    __device__ float operator()(float value) const { return value * scale + bias; }
};

// The bin nearest a level. Adding 2^23 rounds without a conversion instruction.
INLINE int bin_of(float level) { return __float_as_int(__saturatef(level) * (bins - 1) + 0x1p23f) & (2 * bins - 1); }

// What lies between two bins, both included.
INLINE uint4 sums_between(const uint4 *sums, int low, int high) {
    const uint4 a = sums[low], b = sums[high + 1];
    return make_uint4(b.x - a.x, b.y - a.y, b.z - a.z, b.w - a.w);
}

INLINE float3 colour_of(const uint4 *sums, float level) {
    const int bin = bin_of(level);
    const uint4 s = sums_between(sums, bin, bin);
    return make_float3(s.x, s.y, s.z) * reciprocal(s.w);
}
