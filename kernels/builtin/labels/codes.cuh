// Reading a label map. A code is a voxel as it is stored: its id plus a bias.
#pragma once
#include "../raycast/cells.cuh"

// Coding says how to read codes, and how they look.
struct Coding {
    float full; // the code that reads as 1, or 0 if the texture holds 32-bit integers
    unsigned bias;
    int styled; // how many codes have a paint of their own
    float opacity; // scales that of the surfaces
};

// A prime, so that ids with a common stride get different colours.
constexpr int automatic_paints = 509;

template <class Where> struct CodesIn {
    static constexpr bool careful = false;
    cudaTextureObject_t texture, unfiltered;
    float full;
    cudaTextureObject_t shadows;
    Where where;

    __device__ unsigned at(float3 p) const {
        if (full != 0) return where.read(unfiltered, p) * full + .5f;
        p = where(p);
        return tex3D<unsigned>(unfiltered, p.x, p.y, p.z);
    }

    // An interpolated code means nothing, but one fetch tells that all around are the same.
    __device__ float sample(float3 p) const { return full != 0 ? where.read(texture, p) * full : -1; }

    // The code with the most weight among the eight voxels around a point. Its borders are smooth.
    __device__ unsigned commonest(float3 p) const {
        const float3 low = floor3(p - splat(.5f)) + splat(.5f), share = p - low;
        unsigned code[8];
        float weight[8], most = 0;
#pragma unroll
        for (int i = 0; i < 8; i++) {
            code[i] = at(low + make_float3(i & 1, i >> 1 & 1, i >> 2));
            weight[i] = (i & 1 ? share.x : 1 - share.x) * (i & 2 ? share.y : 1 - share.y) * (i & 4 ? share.z : 1 - share.z);
        }
        unsigned best = 0;
#pragma unroll
        for (int i = 0; i < 8; i++) {
            float sum = weight[i];
#pragma unroll
            for (int j = i + 1; j < 8; j++) sum += code[j] == code[i] ? weight[j] : 0;
            if (sum > most) most = sum, best = code[i];
        }
        return best;
    }

    // The gradient of being in one label, smoothed over a ball that is five voxels across.
    __device__ float3 slope(float3 p, unsigned code) const {
        const float3 low = floor3(p - splat(2)) + splat(.5f);
        float3 sum = {};
#pragma unroll 1
        for (int z = 0; z < 5; z++)
#pragma unroll
            for (int i = 0; i < 25; i++) {
                const float3 voxel = low + make_float3(i % 5, i / 5, z), d = voxel - p;
                const float weight = 1 - dot(d, d) * (1 / 6.25f);
                if (weight > 0) sum = along(sum, d, at(voxel) == code ? weight : -weight);
            }
        return sum;
    }
};

using Codes = CodesIn<Whole>;

// paints has automatic_paints colours, and then a code and a colour for each styled label, by code.
INLINE unsigned paint_of(const unsigned *paints, const Coding &coding, unsigned code) {
    const unsigned *styled = paints + automatic_paints;
    for (int low = 0, end = coding.styled; low < end;) {
        const int middle = (low + end) / 2;
        if (styled[2 * middle] == code) return styled[2 * middle + 1];
        if (styled[2 * middle] < code) low = middle + 1;
        else end = middle;
    }
    return paints[(code - coding.bias) % automatic_paints];
}
