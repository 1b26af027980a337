// Ray casting: one thread a pixel, writing premultiplied RGBA8.
#include "modes.cuh"

// Window depths that end the rays, or 0 for none. An isosurface's are stored
// negated, so that OpenGL can tell them from its own.
typedef cudaTextureObject_t OptionalDepths;
typedef cudaSurfaceObject_t OptionalSurface;

// Seven blocks a multiprocessor leave a thread 72 registers; with fewer it spills in the inner loop.
constexpr int block_width = 8, block_height = 16, block_threads = block_width * block_height, resident_blocks = 7;

struct Pixel {
    int x, y;
    bool drawn, hit;
    Ray ray = {};

    __device__ Pixel(const Cast &c, OptionalDepths depths) {
        // The texture unit works on four lanes at a time, and is fastest if they form a square.
        const int lane = threadIdx.y * block_width + threadIdx.x;
        x = blockIdx.x * block_width + (lane & 1) + (lane >> 1 & 2) + (lane >> 2 & 4);
        y = blockIdx.y * block_height + lane / 32 * 4 + (lane >> 1 & 1) + (lane >> 2 & 2);
        drawn = x < c.extent.x && y < c.extent.y;
        x += c.corner.x, y += c.corner.y;
        hit = drawn && make_ray(c, x, y, depths ? fabsf(tex2D<float>(depths, x + .5f, y + .5f)) : c.far_depth, ray);
    }

    __device__ void write(const Cast &c, cudaSurfaceObject_t picture, float4 colour) const {
        if (!drawn || (c.blend && colour.w == 0)) return;
        uchar4 under = {};
        if (c.blend) under = surf2Dread<uchar4>(picture, 4 * x, y);
        auto over = [&](float top, unsigned char bottom) -> unsigned char {
            return fminf(top, colour.w) * 255 + bottom * (1 - colour.w) + .5f;
        };
        surf2Dwrite(make_uchar4(over(colour.x, under.x), over(colour.y, under.y), over(colour.z, under.z), over(colour.w, under.w)),
                    picture, 4 * x, y);
    }
};

INLINE float4 solid(float3 c) { return make_float4(c.x, c.y, c.z, 1); }

template <bool Shaded>
INLINE void composite(const Cast &c, const Volume &v, const uint4 *sums, cudaSurfaceObject_t picture, OptionalDepths depths) {
    const Pixel pixel(c, depths);
#ifdef __CUDA_ARCH__
    // From shared memory the sums do not queue behind the volume's fetches.
    __shared__ uint4 near_sums[bins + 1];
    if (__syncthreads_or(pixel.hit)) {
        for (int i = threadIdx.y * block_width + threadIdx.x; i <= bins; i += block_threads) near_sums[i] = __ldg(sums + i);
        __syncthreads();
    }
    sums = near_sums;
#endif
    float4 colour = {};
    if (any_lane(pixel.hit)) {
        Composite<Shaded> mode(c, pixel.ray, sums);
        march(c, v, pixel.ray, pixel.hit, mode);
        colour = mode.result();
    }
    pixel.write(c, picture, colour);
}

template <class Projection>
INLINE void project(const Cast &c, const Volume &v, const uint4 *sums, cudaSurfaceObject_t picture, OptionalDepths depths,
                    Projection mode) {
    const Pixel pixel(c, depths);
    if (any_lane(pixel.hit)) march(c, v, pixel.ray, pixel.hit, mode);
    pixel.write(c, picture, mode.found() ? solid(colour_of(sums, mode.level())) : float4{});
}

#define CAST_KERNEL(name)                                                                                         \
    __global__ void __launch_bounds__(block_threads, resident_blocks)                                             \
        name(const Cast c, cudaTextureObject_t texture, const unsigned char *distances, const float2 *ranges,     \
             const uint4 *__restrict__ sums, cudaSurfaceObject_t picture, OptionalDepths depths, OptionalSurface hits)

CAST_KERNEL(cast_plain) { composite<false>(c, {texture, distances, ranges}, sums, picture, depths); }
CAST_KERNEL(cast_shaded) { composite<true>(c, {texture, distances, ranges}, sums, picture, depths); }
CAST_KERNEL(cast_maximum) { project(c, {texture, distances, ranges}, sums, picture, depths, Extreme(1)); }
CAST_KERNEL(cast_minimum) { project(c, {texture, distances, ranges}, sums, picture, depths, Extreme(-1)); }
CAST_KERNEL(cast_average) { project(c, {texture, distances, ranges}, sums, picture, depths, Average()); }

CAST_KERNEL(cast_iso) {
    const Volume v = {texture, distances, ranges};
    const Pixel pixel(c, depths);
    Crossing mode;
    if (any_lane(pixel.hit)) march(c, v, pixel.ray, pixel.hit, mode);
    float4 colour = {};
    if (mode.found) {
        const float k = mode.refine(c, v, pixel.ray);
        const float3 g = gradient_at(c, v, pixel.ray.at(k));
        const float squared = dot(g, g);
        const Light light = Lamps(times(c.to_eye, pixel.ray.step)).on(normalize(g), squared > 1e-30f && squared < infinity() ? c.lighting : 0);
        colour = solid(along(colour_of(sums, c.iso) * light.diffuse, make_float3(1, 1, 1), light.highlight));
        surf2Dwrite(-pixel.ray.depth(c, k), hits, 4 * pixel.x, pixel.y);
    }
    pixel.write(c, picture, colour);
}
