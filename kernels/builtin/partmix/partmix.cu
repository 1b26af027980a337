// The kernel of mixture.cuh, where some members are paged, or all are blocks with one share.
#include "../mix/mixture.cuh"
#include "../parts/share.cuh"

using Member = MemberIn<Paged>;
constexpr int member_bytes = sizeof(Member);

// Launch one thread.
__global__ void set_part(void *table, int index, const Cast c, const Transform to_voxels, PART_PARAMETERS, Optional<const unsigned char *> distances,
                         const uint4 *sums, Optional<cudaTextureObject_t> shadows) {
    ((Member *)table)[index] = {c, to_voxels, {{texture, shadows}, unfiltered, c.log, PAGED}, {distances, nullptr, share.origin}, sums};
}

// The share is in the first member's voxels.
__global__ void __launch_bounds__(block_threads, 4)
    share_mixed(const Cast frame, const void *table, int count, const Share share, GLASS_PARAMETERS, Word *words, Optional<cudaTextureObject_t> depths) {
    const Spot spot(frame);
    if (!spot.drawn) return;
    const Member *members = (const Member *)table;
    const Line line(frame, spot.x, spot.y);
    const float2 between = share.crossing(members->to_voxels(line.origin), times(members->to_voxels.rows, line.direction));
    words[share.index(spot.x, spot.y)] =
        between.x < between.y ? gathered_word(mix_along(frame, spot, line, between, members, count, heads, nodes, surfaces, backdrop, backdrop_depths, depths)) : 0;
}
