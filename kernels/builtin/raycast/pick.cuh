// One pixel's ray, marched as for drawing, to find the voxel that gives it its look.
// Each thread takes a stretch of the ray, so that a pick does not wait for a long chain of loads.
#pragma once
#include "modes.cuh"

constexpr int stretches = 32;

// What a search looks for, and what its amount is.
enum Search {
    find_dimmed,   // where the light left falls to the goal; that light
    find_extreme,  // the greatest reading times the goal; that product
    find_mean,     // nothing; the sum of readings over length
    find_closest,  // the reading closest to the goal; minus the difference
    find_crossing, // the iso level
};

// Stretch is what a search found in one part of the ray.
struct Stretch {
    float amount, length;
    int found;
    float3 position, voxel; // the voxel's centre
};

// Piecewise hands a function every part of the ray as a piece.
template <class Take> struct Piecewise : Mode<> {
    Take taker;

    __device__ Piecewise(Take taker) : taker(taker) {}
    template <class Field> __device__ bool take(const Cast &, const Field &, const Ray &, const Piece &p) { return taker(p); }
    template <class Field> __device__ bool take(const Cast &, const Field &, const Ray &, const Batch<batch> &b) {
#pragma unroll 1
        for (int i = 0; i < batch && b.k[i] < b.k[i + 1]; i++)
            if (!taker(Piece{{b.k[i], b.k[i + 1]}, {b.value[i], b.value[i + 1]}, b.value[i], no_face, false})) return false;
        return true;
    }
};

// The voxel nearest a place may be an empty one beside a sharp edge, so each that
// the place is interpolated from is weighed by a merit. Cubes meet only at a face.
template <class Field, class Merit> INLINE void choose_voxel(const Cast &c, const Field &v, const Ray &ray, float k, Merit merit, Stretch &s) {
    const float3 p = s.position = ray.at(k), margin = splat(1e-3f);
    float most = -1;
#pragma unroll 1
    for (int i = 0; i < (c.nearest ? 3 : 8); i++) {
        const float3 near = c.nearest ? ray.at(k + (i == 2 ? -1 : i) / 128.f) : p + make_float3(i & 1, i >> 1 & 1, i >> 2) - splat(.5f);
        const float3 centre = floor3(clamp3(near, c.box_min + margin, c.box_max - margin)) + splat(.5f), d = p - centre;
        const float reading = v.voxel(centre);
        const float weight = c.nearest ? 1 : __saturatef(1 - fabsf(d.x)) * __saturatef(1 - fabsf(d.y)) * __saturatef(1 - fabsf(d.z));
        const float score = (merit(reading) + 1e-9f) * weight;
        if (reading == reading && score > most) most = score, s.voxel = centre, s.found = 1;
    }
}

// Each lane of a warp searches its part of the ray. Every search but find_dimmed and find_crossing needs c.nearest.
template <class Field> INLINE Stretch search_stretch(const Cast &c, const Field &v, Ray ray, bool hit, const uint4 *sums, Search search, float goal) {
    const float length = (ray.last - ray.first) / stretches, from = ray.first + length * threadIdx.x;
    // A crossing just between two stretches must belong to one.
    ray.origin = ray.at(from), ray.last = fminf(length + (search == find_crossing) / 4.f, ray.last - from), ray.first = 0;

    Stretch s = {search == find_extreme || search == find_closest ? -infinity() : 0};
    Composite<true> light(c, ray, sums);
    Crossing crossing;
    float k = -1;
    Piecewise mode([&](const Piece &p) {
        const float reading = p.value[0], width = p.k[1] - p.k[0], before = light.clear;
        if (search == find_crossing) return crossing.take(c, v, ray, p);
        if (search == find_dimmed) {
            light.take(c, v, ray, p);
            if (light.clear < goal) k = p.k[0] + width * __saturatef(log2f(goal / before) / log2f(light.clear / before));
            return k < 0;
        }
        const float score = search == find_extreme ? goal * reading : -fabsf(reading - goal);
        if (search == find_mean && is_finite(reading)) s.amount += reading * width, s.length += width;
        if (search != find_mean && score > s.amount) s.amount = score, k = p.k[0] + width / 2;
        return true;
    });
    march(c, v, Maps{}, ray, hit, mode);

    if (crossing.found) k = crossing.refine(c, v, ray);
    if (search == find_dimmed) s.amount = light.clear;
    auto merit = [&](float reading) -> float {
        const float level = c.levels(reading);
        if (search == find_dimmed) return -light.segment(bin_of(level), bin_of(level), 1).depth;
        if (search == find_crossing) return level >= c.iso;
        return (search == find_extreme ? goal * reading : -fabsf(reading - goal)) == s.amount;
    };
    if (k >= 0) choose_voxel(c, v, ray, k, merit, s);
    return s;
}
