// Light on the spheres that the keys name: the lamps, less what their neighbours block.
#pragma once
#include "resolve.cuh"
#include "spheres.cuh"

constexpr int occlusion_samples = 32;

// The pixels of each 4 by 4 sample in different places, and resolve_spheres averages them.
INLINE float dither(int x, int y) { return ((((x ^ y) & 1) << 3 | (y & 1) << 2 | ((x ^ y) & 2) | (y & 2) >> 1) + .5f) / 16; }

// Finds how much of each pixel's sky is blocked, from 0 to 255, by what the
// picture shows within reach pixels. Its samples lie on a spiral that widens by a
// constant factor, so a crevice and a valley of the whole cloud count alike.
__global__ void occlude(SOURCE_PARAMETERS, Optional<const void *> radii, const Raster raster, const Optics o, const Resolving r, float reach, float3 key,
                        const Key *keys, unsigned char *blocked) {
    const Window &window = r.window;
    const int column = thread_index(), line = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= window.size[0] || line >= window.size[1]) return;
    const Key own = keys[line * window.size[0] + column];
    if (own == empty) return;
    const Sphere s({x, y, z, w, layout}, radii, raster, o, own);
    float3 normal;
    s.meets(o, column, line, normal);
    const float3 sight = o.sight(column, line);
    const float depth = window.depth(own), height = r.z(depth), per_pixel = r.w(depth), pixels = s.radius * per_pixel, turn = dither(column, line);
    const float nearest = fmaxf(.25f * pixels, 1.5f), furthest = fmaxf(3 * pixels, reach), growth = __powf(furthest / nearest, 1.f / occlusion_samples);
    float distance = nearest * __powf(growth, turn), c, d, sum = 0, weights = 0;
    __sincosf(6.2831853f * turn, &d, &c);
#pragma unroll 8
    for (int i = 0; i < occlusion_samples; i++, distance *= growth) {
        const float turned = -0.7373689f * c - 0.6754903f * d; // by the golden angle
        d = 0.6754903f * c - 0.7373689f * d, c = turned;
        const int dx = __float2int_rn(c * distance), dy = __float2int_rn(d * distance);
        if (unsigned(column + dx) >= unsigned(window.size[0]) || unsigned(line + dy) >= unsigned(window.size[1])) continue;
        const float weight = 1 + .8f * (c * key.x + d * key.y);
        const Key other = keys[(line + dy) * window.size[0] + column + dx];
        weights += weight;
        if (other == empty) continue;
        const float behind = (height - r.z(window.depth(other))) * per_pixel, spread = 1 + behind * o.w_per;
        const float3 to = along(make_float3(dx * o.aspect * spread, dy * spread, 0), sight, behind);
        const float squared = dot(to, to), per_length = inverse_root(squared);
        sum += weight * __saturatef(dot(normal, to) * per_length - .05f) * __saturatef(2 - squared * per_length / furthest);
    }
    blocked[line * window.size[0] + column] = 255 * __saturatef(sum / fmaxf(weights, 1));
}

// The mean over the pixels nearby that show about the same place.
INLINE float blocked_around(const Resolving &r, const Key *keys, const unsigned char *blocked, int x, int y, float depth, float within) {
    const Window &window = r.window;
    float sum = 0, count = 0;
    for (int line = max(y - 2, 0); line < min(y + 2, window.size[1]); line++)
        for (int column = max(x - 2, 0); column < min(x + 2, window.size[0]); column++) {
            const int i = line * window.size[0] + column;
            if (keys[i] != empty && fabsf(r.z(window.depth(keys[i])) - r.z(depth)) * r.w(depth) <= within) sum += blocked[i], count++;
        }
    return sum / (255 * fmaxf(count, 1));
}

// r.shading is 0 for no light at all. The lamps are those of lighting.glsl.
__global__ void resolve_spheres(SOURCE_PARAMETERS, Optional<const void *> radii, const Raster raster, const Optics o, const Resolving r, float occlusion, float3 key,
                                const Key *keys, const unsigned char *blocked, const unsigned *colours, cudaSurfaceObject_t picture, cudaSurfaceObject_t depths) {
    const Source source = {x, y, z, w, layout};
    resolve_with(r, keys, picture, depths, [&](int column, int line, Key own) {
        const float3 colour = colour_of(r, source.payload(unsigned(own)), colours);
        if (r.shading == 0) return colour;
        float3 normal;
        Sphere(source, radii, raster, o, own).meets(o, column, line, normal);
        const float3 to_eye = normalize(o.sight(column, line)) * -1;
        const float diffuse = .20f + .30f * dot(normal, to_eye) + .62f * fmaxf(dot(normal, key), 0);
        const float shine = __powf(fmaxf(dot(normal, to_eye + key) * inverse_root(2 + 2 * fmaxf(dot(to_eye, key), -.3f)), 1e-3f), 32);
        const float open = occlusion > 0 ? exp2f(-6 * occlusion * blocked_around(r, keys, blocked, column, line, r.window.depth(own), 6)) : 1;
        return clamp3(along(colour * diffuse, splat(255), .25f * shine), splat(0), splat(255)) * open;
    });
}
