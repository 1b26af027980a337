// Empty-space skipping. A cell is the space between voxel centres n*c and
// n*(c+1), so every sample in it lies within the range of those (n+1)^3 voxels.
// Ranges change with the data; distances to the nearest visible cell change with
// the ranges or the transfer function. Both are cheap enough to redo every frame.
#pragma once
#include "transfer.cuh"

struct Cells {
    int3 count;
    int side; // voxels
};

constexpr int farthest = 32; // cells; the cost of a rebuild grows with it

INLINE int3 thread_position() {
    return make_int3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                     blockIdx.z * blockDim.z + threadIdx.z);
}
INLINE bool inside(int3 p, int3 size) { return p.x < size.x && p.y < size.y && p.z < size.z; }
INLINE int index_of(int3 p, int3 size) { return (p.z * size.y + p.y) * size.x + p.x; }

// Finds the least and greatest value of the cells from first up to end. NaN is
// left out, so a cell of nothing else gets an empty range.
__global__ void find_ranges(float2 *ranges, cudaTextureObject_t nearest, Cells cells, int3 first, int3 end) {
    int3 c = thread_position();
    c = make_int3(c.x + first.x, c.y + first.y, c.z + first.z);
    if (!inside(c, end)) return;
    const float3 corner = make_float3(c.x, c.y, c.z) * cells.side + make_float3(.5f, .5f, .5f);
    float low = infinity(), high = -infinity();
    auto take = [&](float x, float y, float z) {
        const float value = tex3D<float>(nearest, corner.x + x, corner.y + y, corner.z + z);
        low = fminf(low, value), high = fmaxf(high, value);
    };
    const float side = cells.side;
    for (float z = 0; z <= side; z++)
        for (float y = 0; y <= side; y++) {
            take(side, y, z);
            for (float x = 0; x < side; x += 4) take(x, y, z), take(x + 1, y, z), take(x + 2, y, z), take(x + 3, y, z);
        }
    // Filtering may round a last bit outwards.
    constexpr float outwards = 1 + 0x1p-21f, inwards = 1 - 0x1p-21f;
    ranges[index_of(c, cells.count)] = make_float2(low * (low < 0 ? outwards : inwards), high * (high > 0 ? outwards : inwards));
}

// Marks the cells that can show: those with opacity, or without sums, those
// that reach into an interval of levels.
__global__ void classify(unsigned char *distances, const float2 *ranges, int count, Levels levels, const uint4 *sums,
                         float2 interval) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const float2 range = ranges[i];
    const float low = fminf(levels(range.x), levels(range.y)), high = fmaxf(levels(range.x), levels(range.y));
    const bool shows = sums ? sums_between(sums, bin_of(low), bin_of(high)).w != 0 : high >= interval.x && low <= interval.y;
    distances[i] = shows && range.x <= range.y ? 0 : farthest;
}

// One axis of the Chebyshev distance transform, which is separable.
__global__ void spread(unsigned char *__restrict__ out, const unsigned char *__restrict__ in, int3 count, int axis) {
    const int3 c = thread_position();
    if (!inside(c, count)) return;
    const int i = index_of(c, count), stride = axis == 0 ? 1 : axis == 1 ? count.x : count.x * count.y;
    const int before = axis == 0 ? c.x : axis == 1 ? c.y : c.z;
    const int after = (axis == 0 ? count.x : axis == 1 ? count.y : count.z) - 1 - before;
    int distance = in[i];
    // Past the edge this reads the edge again, from further off, which changes nothing.
    auto reach = [&](int n) { return max(n, min((int)in[i - min(n, before) * stride], (int)in[i + min(n, after) * stride])); };
    for (int n = 1; n < distance; n += 4) distance = min(distance, min(min(reach(n), reach(n + 1)), min(reach(n + 2), reach(n + 3))));
    out[i] = distance;
}
