// The grid of cells that skipping.cuh keeps maps of.
#pragma once
#include "../optional.cuh"
#include "field.cuh"
#include "transfer.cuh"

struct Cells {
    int3 count; // x is a multiple of 4
    int side; // voxels
};

INLINE int3 thread_position() {
    return make_int3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                     blockIdx.z * blockDim.z + threadIdx.z);
}
INLINE bool inside(int3 p, int3 size) { return p.x < size.x && p.y < size.y && p.z < size.z; }
INLINE int index_of(int3 p, int3 size) { return (p.z * size.y + p.y) * size.x + p.x; }

// Filtering may round a last bit outwards.
INLINE float2 filtered_range(float low, float high) {
    constexpr float outwards = 1 + 0x1p-21f, inwards = 1 - 0x1p-21f;
    return make_float2(low * (low < 0 ? outwards : inwards), high * (high > 0 ? outwards : inwards));
}

INLINE float2 all_or_nothing(bool all) { return all ? make_float2(-infinity(), infinity()) : make_float2(infinity(), -infinity()); }
