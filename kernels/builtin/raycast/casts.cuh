// A pixel's whole ray, in the modes that need more than the march.
#pragma once
#include "modes.cuh"
#include "pixel.cuh"

#ifdef __CUDA_ARCH__
// One table serves both of a kernel's fields.
INLINE uint4 *shared_sums() {
    __shared__ uint4 sums[bins + 1];
    return sums;
}
#endif

// Gathered is the light from a stretch of a ray, and the share of what lies behind that comes through.
struct Gathered {
    float3 light;
    float clear;
};

// The whole block calls it. cut_k is where the ray came into the volume.
template <class Compositing, class Field>
INLINE Gathered composite(const Cast &c, const Field &v, const Maps &maps, const uint4 *sums, const Pixel &pixel, float cut_k = 0) {
    float from = pixel.hit ? 0 : infinity();
    if (maps.distances && any_lane(pixel.hit)) skip(c, maps, pixel.ray, Tracks(c, maps, pixel.ray), Mode<>(), from);
#ifdef __CUDA_ARCH__
    // From shared memory the sums do not queue behind the volume's fetches. Blocks that meet nothing load none.
    uint4 *const near_sums = shared_sums();
    if (__syncthreads_or(from < infinity())) {
        for (int i = threadIdx.y * block_width + threadIdx.x; i <= bins; i += block_threads) near_sums[i] = __ldg(sums + i);
        __syncthreads();
    }
    sums = near_sums;
#endif
    if (!any_lane(from < infinity())) return {{}, 1};
    Compositing mode(c, pixel.ray, sums);
    mode.cut_k = cut_k;
    march(c, v, maps, pixel.ray, pixel.hit, mode, from);
    return {mode.light(), mode.clear};
}

// Finds the lit colour and the depth of the first crossing, if there is one.
template <class Field, class Paint> INLINE bool find_surface(const Cast &c, const Field &v, const Maps &maps, const Pixel &pixel, Paint paint, float3 &colour, float &depth) {
    Crossing mode;
    if (any_lane(pixel.hit)) march(c, v, maps, pixel.ray, pixel.hit, mode);
    if (!mode.found) return false;
    const float k = mode.refine(c, v, pixel.ray);
    const float3 g = Field::careful && mode.face != no_face ? face_normal(c, mode.face) : gradient_at(c, v, pixel.ray.at(k));
    colour = Lamps(c, pixel.ray).paint(c, paint(pixel.ray.at(k)), g, shade_at(c, v, pixel.ray.at(k)));
    depth = pixel.ray.depth(c, k);
    return true;
}

// hits, if it is given, keeps the depth of the furthest projection's far side.
INLINE void write_projection(const Cast &c, const Pixel &pixel, const uint4 *sums, bool found, float level, cudaSurfaceObject_t picture, cudaSurfaceObject_t hits) {
    pixel.write(c, picture, found ? solid(colour_of(sums, level)) : float4{});
    if (!hits || !found) return;
    const float back = pixel.ray.depth(c, pixel.ray.last), other = surf2Dread<float>(hits, 4 * pixel.x, pixel.y);
    if ((back - other) * (c.far_depth - c.near_depth) > 0) surf2Dwrite(back, hits, 4 * pixel.x, pixel.y);
}
