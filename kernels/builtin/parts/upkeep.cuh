// Putting bricks in the directory, and what they hold in the cells.
#pragma once
#include "../labels/codes.cuh"
#include "pages.cuh"

// Arrival is a brick that has been written to its slot.
struct Arrival {
    int number, evicted; // that of the slot's last brick, or -1
    unsigned slot;
    int3 at;         // among its level's bricks
    int3 first, end; // the cells whose middles it has
};

#ifdef __CUDA_ARCH__
constexpr int cell_lanes = 32;
#else
constexpr int cell_lanes = 1;
#endif

// A row of blocks takes an arrival, all of one level, and a warp a cell. known has the finest
// level that each cell's range was found in. labels is the full code of a label map, or negative.
__global__ void place_bricks(const Arrival *arrivals, int level, const Directory *directory, Entry *entries, cudaTextureObject_t unfiltered, float labels,
                             Cells cells, float2 *ranges, unsigned char *known, Optional<unsigned *> holes) {
    const Arrival a = arrivals[blockIdx.y];
    const int thread = blockIdx.x * blockDim.x + threadIdx.x, lane = thread % cell_lanes;
    if (thread == 0 && a.evicted >= 0) entries[a.evicted].slot = 0;
    if (thread == 0) entries[a.number].slot = a.slot + 1;
    const float3 side = directory->side, scale = directory->level[level].scale, corner = directory->corner(a.slot) + splat(.5f);
    const int3 count = make_int3(a.end.x - a.first.x, a.end.y - a.first.y, a.end.z - a.first.z);
    auto within = [&](float3 voxel) { return clamp3(voxel - make_float3(a.at.x, a.at.y, a.at.z) * side, splat(-apron), side + splat(apron - 1)); };
    for (int i = thread / cell_lanes; i < count.x * count.y * count.z; i += gridDim.x * blockDim.x / cell_lanes) {
        const int3 c = make_int3(a.first.x + i % count.x, a.first.y + i / count.x % count.y, a.first.z + i / count.x / count.y);
        const float3 p = make_float3(c.x, c.y, c.z) * cells.side + splat(.5f);
        const float3 from = within(floor3(p * scale - splat(.5f))), to = within(floor3(splat(.5f) - (p + splat(cells.side)) * scale) * -1);
        const int rows = to.y - from.y + 1, planes = to.z - from.z + 1;
        const Codes codes = {0, unfiltered, labels};
        const unsigned own = labels < 0 ? 0 : codes.at(corner + from);
        float low = infinity(), high = -infinity(), nan_if_holes = 0;
        unsigned differences = 0;
        for (int row = lane; row < rows * planes; row += cell_lanes)
            for (float x = from.x; x <= to.x; x++) {
                const float3 voxel = corner + make_float3(x, from.y + row % rows, from.z + row / rows);
                if (labels >= 0) {
                    differences |= codes.at(voxel) ^ own;
                    continue;
                }
                const float value = Dense{unfiltered}.sample(voxel);
                low = fminf(low, value), high = fmaxf(high, value), nan_if_holes += value * 0;
            }
        if (holes && nan_if_holes != 0) *holes = 1;
        const float2 range = labels < 0 ? filtered_range(least_of_lanes(low), -least_of_lanes(-high)) : all_or_nothing(any_lane(differences));
        if (const int cell = index_of(c, cells.count); lane == 0 && level <= known[cell]) ranges[cell] = range, known[cell] = level;
    }
}

// A coarse level may have averaged away what a finer one would show. So a cell
// cannot be skipped until it has been seen at the level that its pixels need. Only the planes from
// first up to end are held to that, so that a moving camera can spread the cost over several frames.
__global__ void open_cells(float2 *ranges, const float2 *seen, const unsigned char *known, Cells cells, const Directory *directory, int first, int end) {
    const int3 c = thread_position();
    if (!inside(c, cells.count)) return;
    const int cell = index_of(c, cells.count);
    const bool open = c.z >= first && c.z < end && known[cell] > directory->wanted((make_float3(c.x, c.y, c.z) + splat(.5f)) * cells.side);
    ranges[cell] = open ? all_or_nothing(true) : seen[cell];
}
