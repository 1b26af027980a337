// What lies on a pixel's ray besides volumes: sorted fragments, and behind them any projections.
#pragma once
#include "../raycast/fragments.cuh"
#include "../raycast/pixel.cuh"

// Takes the next surface off a list. Fragments that cover different samples lie
// side by side, as two triangles do at their edge, so they add up.
INLINE float4 take_surface(const Lists &lists, unsigned &node, int samples) {
    const unsigned all = (1u << samples) - 1;
    float4 sum = {};
    for (unsigned covered = 0; node && covered != all;) {
        const uint4 n = lists[node];
        const unsigned mask = n.w >> 24 & all;
        if (mask & covered) break;
        const float share = float(__popc(mask)) / samples, unit = share / 65535;
        sum.x += (n.z & 0xffff) * unit, sum.y += (n.z >> 16) * unit, sum.z += (n.w & 0xffff) * unit, sum.w += (n.w >> 16 & 255) * share / 255;
        covered |= mask, node = n.x;
    }
    return sum;
}

// Surfaces says how to read the fragments.
struct Surfaces {
    int width, samples;
    int tested; // OpenGL has held them to the depths that end the rays
};

// backdrop has projections, which are opaque at backdrop_depths.
#define GLASS_PARAMETERS                                                                                               \
    Optional<unsigned *> heads, Optional<uint4 *> nodes, const Surfaces surfaces,                                      \
        Optional<cudaSurfaceObject_t> backdrop, Optional<cudaSurfaceObject_t> backdrop_depths

// Glass hands them out from the nearest on.
struct Glass {
    Lists lists;
    unsigned node;
    int samples;
    uchar4 behind;
    float limit, wall; // how far fragments count; where the projections are

    __device__ Glass(const Cast &frame, const Spot &spot, const Line &line, float end, Lists lists, const Surfaces &surfaces,
                     cudaSurfaceObject_t backdrop, cudaSurfaceObject_t backdrop_depths)
        : lists(lists), node(lists.heads ? lists.head(spot.x, spot.y, surfaces.width) : 0), samples(surfaces.samples),
          behind(backdrop ? surf2Dread<uchar4>(backdrop, 4 * spot.x, spot.y) : uchar4{}),
          limit(end < 0 || !surfaces.tested ? line.distance(frame, fabsf(end)) : infinity()),
          wall(behind.w ? distance(frame, line, surf2Dread<float>(backdrop_depths, 4 * spot.x, spot.y)) : infinity()) {}

    static __device__ float distance(const Cast &frame, const Line &line, float depth) { return fminf(line.distance(frame, depth), 0x1p126f); }

    // The distance to the next, or infinity.
    __device__ float next(const Cast &frame, const Line &line) const {
        const float fragment = node ? distance(frame, line, lists.depth(node)) : infinity();
        return fragment > limit ? wall : fminf(fragment, wall);
    }

    __device__ float4 take(const Cast &frame, const Line &line) {
        if (node && distance(frame, line, lists.depth(node)) <= fminf(limit, wall)) return take_surface(lists, node, samples);
        wall = infinity(), node = 0;
        return solid(make_float3(behind.x, behind.y, behind.z) * (1.f / 255));
    }
};
