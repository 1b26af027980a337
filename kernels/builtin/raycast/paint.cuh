// Painting slices and vertices in a field's colours.
#pragma once
#include "lookup.cuh"

#define PAINT_PARAMETERS const Lookup lookup, cudaTextureObject_t paint_texture, cudaTextureObject_t paint_unfiltered, const unsigned *colours

__global__ void paint_slice(cudaSurfaceObject_t picture, const Section s, PAINT_PARAMETERS) {
    const int3 t = thread_position();
    if (t.x >= s.extent.x || t.y >= s.extent.y) return;
    paint_level(picture, s, t.x, t.y, lookup.level(paint_texture, paint_unfiltered, s.inside(t.x, t.y)), colours);
}

// A vertex starts with its position.
__global__ void find_levels(float *levels, const float4 *vertices, int count, const Lookup lookup, cudaTextureObject_t texture,
                            cudaTextureObject_t unfiltered) {
    const int i = thread_position().x;
    if (i < count) levels[i] = lookup.level(texture, unfiltered, make_float3(vertices[i].x, vertices[i].y, vertices[i].z));
}
