// Several things along one ray.
#include "mixture.cuh"
#include "packed.cuh"
#include "sorting.cuh"

using Member = MemberIn<Whole>;
constexpr int member_bytes = sizeof(Member);

// Launch one thread.
__global__ void set_member(void *table, int index, const Cast c, const Transform to_voxels, cudaTextureObject_t texture,
                           cudaTextureObject_t unfiltered, Optional<const unsigned char *> distances, const uint4 *sums,
                           Optional<cudaTextureObject_t> shadows) {
    ((Member *)table)[index] = {c, to_voxels, {{texture, shadows}, unfiltered, c.log}, {distances}, sums};
}

__global__ void __launch_bounds__(block_threads, 4)
    cast_mixed(const Cast frame, const void *table, int count, GLASS_PARAMETERS, cudaSurfaceObject_t picture, Optional<cudaTextureObject_t> depths) {
    const Spot spot(frame);
    if (!spot.drawn) return;
    const Gathered g = mix_along(frame, spot, Line(frame, spot.x, spot.y), all_or_nothing(true), (const Member *)table, count, heads, nodes, surfaces,
                                 backdrop, backdrop_depths, depths);
    const float4 colour = premultiplied(g.light, g.clear);
    spot.write(frame, picture, heads ? with_glow(colour) : colour);
}
