// A field's colours at places that are not on its own rays.
#pragma once
#include "cells.cuh"
#include "section.cuh"

// Lookup reads a field's level at a position in another's coordinates. Outside it is NaN.
struct Lookup {
    float3 rows[3], shift, extent;
    Logarithm log;
    Levels levels;

    __device__ float3 place(float3 position) const { return times(rows, position) + shift; }

    template <class Where = Whole> __device__ float level(cudaTextureObject_t texture, cudaTextureObject_t unfiltered, float3 position, Where where = {}) const {
        const float3 p = place(position), beyond = p - clamp3(p, splat(0), extent);
        if (!(dot(beyond, beyond) < 1e-5f)) return __int_as_float(0x7fc00000);
        return levels(CarefulIn<Where>{{texture}, unfiltered, log, where}.value(p));
    }
};

INLINE unsigned colour_at(const unsigned *colours, float level) { return colours[int(__saturatef(level) * (bins - 1) + .5f)]; }

// Over an earlier slice, what lies below the range or at its very start is left out, unless it adds its light.
INLINE void paint_level(cudaSurfaceObject_t picture, const Section &s, int x, int y, float level, const unsigned *colours) {
    s.write(picture, x, y, s.covers(x, y) && (s.covering == cover_over ? level > 0 : level == level), unpack(colour_at(colours, level)), 1);
}
