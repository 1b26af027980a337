// Ray casting: one thread a pixel, writing premultiplied RGBA8.
#include "casts.cuh"
#include "pick.cuh"
#include "paint.cuh"
#include "skipping.cuh"
#include "slopes.cuh"

// Job is what a kernel is launched with.
struct Job {
    const Cast &c;
    Maps maps;
    const uint4 *sums;
    cudaSurfaceObject_t picture;
    Optional<cudaTextureObject_t> depths;
    Optional<cudaSurfaceObject_t> hits; // for the depth of a surface, or of a projection's far side
    bool holes;
};

template <class Compositing, class Field> INLINE void composite(const Job &job, const Field &v) {
    const Pixel pixel(job.c, job.depths);
    const Gathered g = composite<Compositing>(job.c, v, job.maps, job.sums, pixel);
    pixel.write(job.c, job.picture, premultiplied(g.light, g.clear));
}

template <class Field, class Projection> INLINE void project(const Job &job, const Field &v, Projection mode) {
    const Pixel pixel(job.c, job.depths);
    if (any_lane(pixel.hit)) march(job.c, v, job.maps, pixel.ray, pixel.hit, mode);
    write_projection(job.c, pixel, job.sums, mode.found(), mode.level(job.c), job.picture, job.hits);
}

template <class Field, class Paint> INLINE void surface(const Job &job, const Field &v, Paint paint) {
    const Pixel pixel(job.c, job.depths);
    float3 colour;
    float depth;
    const bool found = find_surface(job.c, v, job.maps, pixel, paint, colour, depth);
    if (found) surf2Dwrite(-depth, job.hits, 4 * pixel.x, pixel.y);
    pixel.write(job.c, job.picture, found ? solid(colour) : float4{});
}

#define CAST_PARAMETERS                                                                                                \
    const Cast c, cudaTextureObject_t texture, cudaTextureObject_t unfiltered, Optional<const unsigned *> holes,       \
        Optional<const unsigned char *> distances, const float2 *ranges, const uint4 *__restrict__ sums,               \
        cudaSurfaceObject_t picture, Optional<cudaTextureObject_t> depths, Optional<cudaSurfaceObject_t> hits,         \
        Optional<cudaTextureObject_t> shadows

// Only the device knows whether there are holes, so each kernel holds its mode for both kinds of field.
#define CAST_KERNEL(name, draw)                                                                                        \
    __global__ void __launch_bounds__(block_threads, resident_blocks) name(CAST_PARAMETERS) {                          \
        const Job job = {c, {distances, ranges}, sums, picture, depths, hits, holes && __ldg(holes)};                  \
        if (job.holes || c.nearest || c.log.scale) {                                                                   \
            const Careful v = {{texture, shadows}, unfiltered, c.log};                                                 \
            draw;                                                                                                      \
        } else {                                                                                                       \
            const Dense v = {texture, shadows};                                                                        \
            draw;                                                                                                      \
        }                                                                                                              \
    }

CAST_KERNEL(cast_plain, composite<Composite<false>>(job, v))
CAST_KERNEL(cast_shaded, composite<Composite<true>>(job, v))
CAST_KERNEL(cast_maximum, project(job, v, Extreme(1, job.holes)))
CAST_KERNEL(cast_minimum, project(job, v, Extreme(-1, job.holes)))
CAST_KERNEL(cast_average, project(job, v, Average()))
CAST_KERNEL(cast_iso, surface(job, v, [&](float3) { return colour_of(sums, c.iso); }))

// cast_shaded for a lit volume whose slopes are stored. It has no holes, logarithm or gradient opacity.
#define SLOPED_KERNEL(name, batch, blocks, shading, ...)                                                               \
    __global__ void __launch_bounds__(block_threads, blocks)                                                           \
        name(const Cast c, cudaTextureObject_t texture, cudaTextureObject_t texels,                                    \
             Optional<const unsigned char *> distances, const uint4 *__restrict__ sums, cudaSurfaceObject_t picture,   \
             Optional<cudaTextureObject_t> depths, Optional<cudaTextureObject_t> shadows) {                            \
        composite<Sloped<batch, shading>>({c, {distances}, sums, picture, depths}, __VA_ARGS__);                       \
    }

SLOPED_KERNEL(cast_sloped_bytes, 6, 5, shading_none, SlopedBytes{texels})
SLOPED_KERNEL(cast_shadowed_bytes, 4, 6, shading_exact, SlopedBytes{texels, shadows})
SLOPED_KERNEL(cast_sparse_bytes, 8, 4, shading_sparse, SlopedBytes{texels, shadows})
SLOPED_KERNEL(cast_sloped_wide, 8, 5, shading_none, SlopedWide{{texture}, texels})
SLOPED_KERNEL(cast_shadowed_wide, 4, 6, shading_exact, SlopedWide{{texture, shadows}, texels})
SLOPED_KERNEL(cast_sparse_wide, 8, 4, shading_sparse, SlopedWide{{texture, shadows}, texels})

// cast_iso in the colours of another field, and in its own where that has no value.
__global__ void __launch_bounds__(block_threads)
    cast_painted(const Cast c, cudaTextureObject_t texture, cudaTextureObject_t unfiltered, Optional<const unsigned char *> distances,
                 const uint4 *sums, cudaSurfaceObject_t picture, Optional<cudaTextureObject_t> depths, cudaSurfaceObject_t hits,
                 Optional<cudaTextureObject_t> shadows, PAINT_PARAMETERS) {
    surface({c, {distances}, sums, picture, depths, hits}, Careful{{texture, shadows}, unfiltered, c.log}, [&](float3 p) {
        const float level = lookup.level(paint_texture, paint_unfiltered, p);
        return level == level ? unpack(colour_at(colours, level)) : colour_of(sums, c.iso);
    });
}

// Launch one warp.
__global__ void pick_ray(const Cast c, cudaTextureObject_t texture, cudaTextureObject_t unfiltered, const uint4 *sums, float limit,
                         Search search, float goal, Stretch *results) {
    Ray ray = {};
    const bool hit = make_ray(c, c.corner.x, c.corner.y, limit, ray);
    results[threadIdx.x] = search_stretch(c, Careful{{texture}, unfiltered, c.log}, ray, hit, sums, search, goal);
}
