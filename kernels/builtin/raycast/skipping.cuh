// Empty-space skipping. A cell is the space between voxel centres n*c and
// n*(c+1), so every sample in it lies within the range of those (n+1)^3 voxels.
// Ranges change with the data; distances to the nearest visible cell change with
// the ranges or the transfer function. Both are cheap enough to redo every frame.
#pragma once
#include "cells.cuh"

// Finds the least and greatest value of the cells from first up to end. NaN is
// left out, so a cell of nothing else gets an empty range. holes, unless it is
// null, is set if any value is not finite.
__global__ void find_ranges(float2 *ranges, Optional<unsigned *> holes, cudaTextureObject_t unfiltered, Cells cells, int3 first,
                            int3 end) {
    int3 c = thread_position();
    c = make_int3(c.x + first.x, c.y + first.y, c.z + first.z);
    if (!inside(c, end)) return;
    const float3 corner = make_float3(c.x, c.y, c.z) * cells.side + make_float3(.5f, .5f, .5f);
    float low = infinity(), high = -infinity(), nan_if_holes = 0;
    auto take = [&](float x, float y, float z) {
        const float value = tex3D<float>(unfiltered, corner.x + x, corner.y + y, corner.z + z);
        low = fminf(low, value), high = fmaxf(high, value), nan_if_holes += value * 0;
    };
    const float side = cells.side;
    for (float z = 0; z <= side; z++)
        for (float y = 0; y <= side; y++) {
            take(side, y, z);
            for (float x = 0; x < side; x += 4) take(x, y, z), take(x + 1, y, z), take(x + 2, y, z), take(x + 3, y, z);
        }
    if (holes && nan_if_holes != 0) *holes = 1;
    ranges[index_of(c, cells.count)] = filtered_range(low, high);
}

// While distances are worked out, bit j of a cell's byte says that it is at least
// reach(j) cells from anything visible. Taking the nearer of two is then an AND,
// which does four cells in one word.
INLINE constexpr int reach(int bit) { return 0x28170d0805030201ull >> 8 * bit & 0xff; }

// The bits that a cell n away cannot clear, in each byte.
INLINE constexpr unsigned beyond(int n) {
    unsigned bits = 0;
    for (int j = 0; j < 8; j++) bits |= reach(j) <= n ? 0x01010101u << j : 0;
    return bits;
}

// Marks the cells that can show: those with opacity, or without sums, those
// that reach into an interval of levels, of which there is another for a volume with holes.
__global__ void classify(unsigned char *marks, const float2 *ranges, int count, Logarithm log, Levels levels,
                         Optional<const uint4 *> sums, float2 interval, Optional<const unsigned *> holes, float2 interval_with_holes) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    if (holes && *holes) interval = interval_with_holes;
    const float2 range = ranges[i];
    const float a = levels(log(range.x)), b = levels(log(range.y)), low = fminf(a, b), high = fmaxf(a, b);
    const bool shows = sums ? sums_between(sums, bin_of(low), bin_of(high) + one_bin).w != 0 : high >= interval.x && low <= interval.y;
    marks[i] = shows && range.x <= range.y ? 0 : 0xff;
}

// ANDs what away(n) gives for the cells n away, for every n that matters.
template <int n = 1, class F> INLINE unsigned nearest(F away) {
    if constexpr (n == reach(7)) {
        return ~0u;
    } else {
        constexpr unsigned kept = beyond(n);
        return (away(n) | kept) & nearest<n + 1>(away);
    }
}

// One axis of the Chebyshev distance transform, which is separable. The last
// axis turns the bits into distances. With a side of 1 only greater positions
// count, and with -1 only lesser ones.
__global__ void spread(unsigned *__restrict__ out, const unsigned *__restrict__ in, int3 words, int axis, int side) {
    const int3 p = thread_position();
    if (!inside(p, words)) return;
    const int i = index_of(p, words);
    unsigned bits = in[i];
    if (axis == 0) {
        auto word = [&](int n) -> unsigned long long { return (unsigned)(p.x + n) < words.x ? in[i + n] : ~0u; };
        auto shifted = [&](int n) { return (unsigned)((word((n >> 2) + 1) << 32 | word(n >> 2)) >> 8 * (n & 3)); };
        bits &= nearest([&](int n) { return shifted(n); }) | (side < 0 ? ~0u : 0);
        bits &= nearest([&](int n) { return shifted(-n); }) | (side > 0 ? ~0u : 0);
    } else {
        const int stride = axis == 1 ? words.x : words.x * words.y;
        const int own = axis == 1 ? p.y : p.z, before = side > 0 ? 0 : own, after = side < 0 ? 0 : (axis == 1 ? words.y : words.z) - 1 - own;
        // Past the edge this reads the edge again, from further off, which changes nothing.
        bits &= nearest([&](int n) { return in[i - min(n, before) * stride] & in[i + min(n, after) * stride]; });
    }
    if (axis == 2) {
        unsigned distances = 0;
        for (int j = 0; j < 8; j++) distances += (bits >> j & 0x01010101) * (reach(j) - (j ? reach(j - 1) : 0));
        bits = distances;
    }
    out[i] = bits;
}
