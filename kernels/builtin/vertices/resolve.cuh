// From keys to colours and depths.
#pragma once
#include "raster.cuh"

struct Resolving {
    Window window;
    float eye_z[2], eye_w[2]; // homogeneous, at window depth 0 and for each unit more, in pixels at w = 1
    float up, shading;
    int extent[2], grain; // of the picture, which has grain by grain pixels for each key
    int blend, payload, last_colour;
    float log_scale, log_bias, scale, bias; // take a value to 0..1, as levelOf of levels.glsl does
    float colour[4];

    __device__ float w(float depth) const { return eye_w[0] + eye_w[1] * depth; }
    __device__ float z(float depth) const { return (eye_z[0] + eye_z[1] * depth) / w(depth); }
};

static __device__ float3 unpack(unsigned rgba) { return make_float3(rgba & 255, rgba >> 8 & 255, rgba >> 16 & 255); }

// From 0 to 255.
static __device__ float3 colour_of(const Resolving &r, unsigned payload, const unsigned *colours) {
    float value = __uint_as_float(payload);
    if (r.payload == Rgba) return unpack(payload);
    if (r.payload == None || value != value) return make_float3(255 * r.colour[0], 255 * r.colour[1], 255 * r.colour[2]);
    if (r.log_scale != 0) value = __log2f(fmaxf(value * r.log_scale + r.log_bias, 1e-37f));
    return unpack(colours[int(__saturatef(value * r.scale + r.bias) * r.last_colour + .5f)]);
}

// Eye-dome lighting: a pixel darkens as the pixels around it stand in front of
// it, most of all those above and to the left.
static __device__ float light_at(const Resolving &r, const Key *keys, int x, int y, float depth) {
    const Window &window = r.window;
    const float z = r.z(depth), w = r.w(depth);
    float shade = 0;
    for (int reach = 1; reach <= 4; reach *= 4)
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) {
                const int nx = x + dx * reach, ny = y + dy * reach;
                if (!(dx | dy) || nx < 0 || ny < 0 || nx >= window.size[0] || ny >= window.size[1]) continue;
                const Key key = keys[ny * window.size[0] + nx];
                if (key == empty) continue;
                const float slope = (r.z(window.depth(key)) - z) * w / reach;
                shade += (1 + .45f * (dy * r.up - dx)) * __log2f(1 + fminf(fmaxf(slope, 0.f), 32.f));
            }
    return exp2f(-r.shading * shade / 16);
}

// Draws the keys that are in front of depths, and stores theirs negated. paint gives a colour from 0 to 255.
template <class Paint> INLINE void resolve_with(const Resolving &r, const Key *keys, cudaSurfaceObject_t picture, cudaSurfaceObject_t depths, Paint paint) {
    const Window &window = r.window;
    const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= r.extent[0] || y >= r.extent[1]) return;
    const int column = x / r.grain, line = y / r.grain;
    const Key key = keys[line * window.size[0] + column];
    if (key >> 32 >= window.order(fabsf(surf2Dread<float>(depths, 4 * x, y)))) {
        if (!r.blend) surf2Dwrite(make_uchar4(0, 0, 0, 0), picture, 4 * x, y);
        return;
    }
    const float3 c = paint(column, line, key);
    surf2Dwrite(make_uchar4(c.x + .5f, c.y + .5f, c.z + .5f, 255), picture, 4 * x, y);
    surf2Dwrite(-window.depth(key), depths, 4 * x, y);
}

__global__ void resolve(const Resolving r, const Key *keys, const unsigned *colours, cudaSurfaceObject_t picture, cudaSurfaceObject_t depths) {
    resolve_with(r, keys, picture, depths, [&](int x, int y, Key key) {
        return colour_of(r, key, colours) * (r.shading > 0 ? light_at(r, keys, x, y, r.window.depth(key)) : 1);
    });
}
