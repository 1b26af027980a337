// Drawing a share of a volume into a word for each pixel, which can be drawn again or merged with others.
// Every word of nothing is 0.
#pragma once
#include "../raycast/casts.cuh"
#include "../voxels/scalar.cuh"
#include "pages.cuh"

typedef unsigned long long Word;

// Share is the box that a launch draws. It has no end where the volume has one.
struct Share {
    float3 low, high;
    float3 origin; // of a block's texture and cells
    int2 corner;   // the pixel of the first word
    int width;     // of their rows

    __device__ int index(int x, int y) const { return (y - corner.y) * width + x - corner.x; }
    __device__ bool has(float3 p) const { return p.x >= low.x && p.y >= low.y && p.z >= low.z && p.x < high.x && p.y < high.y && p.z < high.z; }

    // Where a line comes in and goes out. Neighbours get the same number for the face between them.
    __device__ float2 crossing(float3 from, float3 step) const {
        float2 k = all_or_nothing(true);
        auto slab = [&](float from, float step, float low, float high) {
            if (fabsf(step) > 1e-12f) clip_slab(from, step, low, high, k.x, k.y);
            else if (!(from >= low && from < high)) k.y = -infinity();
        };
        slab(from.x, step.x, low.x, high.x), slab(from.y, step.y, low.y, high.y), slab(from.z, step.z, low.z, high.z);
        return k;
    }

    // Cuts a ray down to whole pairs of steps, which are lit together, and gives the k at which it then starts.
    // A search for the first of something starts a pair early, so that nothing falls between two shares.
    __device__ float narrow(const Cast &c, Ray &ray, bool &hit, bool early) const {
        const float2 k = crossing(ray.origin, ray.step);
        const float from = fmaxf(2 * ceilf(k.x / 2) - 2 * early, 0.f), to = fminf(2 * ceilf(k.y / 2), ray.last);
        if (!(hit = hit && k.x < k.y && to > fmaxf(from, ray.first))) return 0;
        ray.origin = ray.at(from), ray.start += from * c.step, ray.first = fmaxf(ray.first - from, 0.f), ray.last = to - from;
        return from;
    }
};

// Red, green, blue and alpha from the low end, with so much for 1. These are merged one over another.
constexpr int word_one = 1 << 15;

INLINE Word gathered_word(Gathered g) {
    auto part = [](float x) -> Word { return unsigned(fminf(fmaxf(x, 0.f) * word_one + .5f, 65535.f)); };
    return part(g.light.x) | part(g.light.y) << 16 | part(g.light.z) << 32 | part(1 - g.clear) << 48;
}

INLINE Gathered gathered_of(Word w) {
    auto part = [&](int n) { return unsigned(w >> 16 * n & 0xffff) * (1.f / word_one); };
    return {make_float3(part(0), part(1), part(2)), 1 - part(3)};
}

// Of all the other words but those of Average, the greatest counts.

INLINE Word number_word(unsigned bits) { return (Word)bits << 32 | 1; }

INLINE float unrank(unsigned r) { return __uint_as_float(r ^ (int(~r) >> 31 | 0x80000000)); }

INLINE unsigned nearer_flip(const Cast &c) { return c.far_depth > c.near_depth ? ~0u : 0; }

INLINE Word surface_word(const Cast &c, float3 colour, float depth) {
    auto byte = [](float share) -> unsigned { return __saturatef(share) * 255 + .5f; };
    return Word(__float_as_uint(depth) ^ nearer_flip(c)) << 32 | byte(colour.x) | byte(colour.y) << 8 | byte(colour.z) << 16 | 0xffu << 24;
}

// Part is a pixel whose ray is cut down to a share.
struct Part : Pixel {
    float from;

    __device__ Part(const Cast &c, const Share &share, Optional<cudaTextureObject_t> depths, bool early = false) : Pixel(c, depths) {
        from = share.narrow(c, ray, hit, early);
    }

    __device__ void keep(const Share &share, Word *words, Word word) const {
        if (drawn) words[share.index(x, y)] = word;
    }
};
