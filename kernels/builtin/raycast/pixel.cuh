// From a thread to its pixel and its ray, and from a colour back to the picture.
#pragma once
#include "ray.cuh"

// Seven blocks a multiprocessor leave a thread 72 registers; with fewer it spills in the inner loop.
constexpr int block_width = 8, block_height = 16, block_threads = block_width * block_height, resident_blocks = 7;

struct Spot {
    int x, y;
    bool drawn;

    __device__ Spot(const Cast &c, int height = block_height) {
        // The texture unit works on four lanes at a time, and is fastest if they form a square.
        const int lane = threadIdx.y * block_width + threadIdx.x;
        x = blockIdx.x * block_width + (lane & 1) + (lane >> 1 & 2) + (lane >> 2 & 4);
        y = blockIdx.y * height + lane / 32 * 4 + (lane >> 1 & 1) + (lane >> 2 & 2);
        drawn = x < c.extent.x && y < c.extent.y;
        x += c.corner.x, y += c.corner.y;
    }

    // The window depth at which the ray ends. The device's own surfaces are stored
    // negated, so that OpenGL can tell them from its own.
    __device__ float end(const Cast &c, Optional<cudaTextureObject_t> depths) const {
        return depths ? tex2D<float>(depths, x + .5f, y + .5f) : c.far_depth;
    }

    __device__ void write(const Cast &c, cudaSurfaceObject_t picture, float4 colour) const {
        if (!drawn || (c.blend && colour.w == 0) || c.blend == blend_keep) return;
        uchar4 under = {};
        if (c.blend) under = surf2Dread<uchar4>(picture, 4 * x, y);
        const float kept = c.blend == blend_add ? 1 : 1 - colour.w;
        auto over = [&](float top, unsigned char bottom) -> unsigned char { return fminf(fminf(top, colour.w) * 255 + bottom * kept + .5f, 255.f); };
        surf2Dwrite(make_uchar4(over(colour.x, under.x), over(colour.y, under.y), over(colour.z, under.z), over(colour.w, under.w)),
                    picture, 4 * x, y);
    }
};

struct Pixel : Spot {
    bool hit;
    Ray ray = {};

    __device__ Pixel(const Cast &c, Optional<cudaTextureObject_t> depths, int height = block_height) : Spot(c, height) {
        hit = drawn && make_ray(c, x, y, fabsf(end(c, depths)), ray);
    }
};

INLINE float4 solid(float3 c) { return make_float4(c.x, c.y, c.z, 1); }

// Sprites give light and stop none, but a premultiplied colour needs as much alpha.
INLINE float4 with_glow(float4 c) { return make_float4(c.x, c.y, c.z, __saturatef(fmaxf(c.w, fmaxf(c.x, fmaxf(c.y, c.z))))); }
