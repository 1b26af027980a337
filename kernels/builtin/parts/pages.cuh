// Reading a volume of which the device holds only some bricks, or one block.
// Positions are always those of the whole volume at its finest level.
#pragma once
#include "../raycast/march.cuh"

// A brick's slot also holds so many voxels of its neighbours on every side.
constexpr int apron = 3;
constexpr int most_levels = 32;
// A slot is its place in the pool, with so many bits for each axis.
constexpr int slot_bits = 10, slot_mask = (1 << slot_bits) - 1;

struct Level {
    float3 scale; // its voxels for one of the finest level
    float3 width, per_width; // of a brick, in voxels of the finest level
    int3 bricks;
    int first;  // the number of its first brick
    float size; // of a pixel that it is fine enough for
};

struct Directory {
    float3 extent, side; // of the volume, and of a brick
    int levels;          // the last one's bricks are always there
    unsigned most_listed;

    // These are the cast's.
    unsigned stamp;
    int exact, finest;   // no other level will do; the finest that any pixel needs
    float3 pixel_growth; // a pixel's size is linear in the position
    float pixel_size;

    Level level[most_levels];

    __device__ int wanted(float3 p) const {
        const float size = pixel_size + dot(pixel_growth, p);
        int l = finest;
        while (!exact && l + 1 < levels && level[l + 1].size <= size) l++;
        return l;
    }

    // Where a slot has its brick's first voxel.
    __device__ float3 corner(unsigned slot) const {
        return make_float3(slot & slot_mask, slot >> slot_bits & slot_mask, slot >> 2 * slot_bits) * (side + splat(2 * apron)) + splat(apron);
    }
};

// Entry is a brick's slot plus 1, or 0, and the stamp of the last cast that listed it.
struct alignas(8) Entry {
    unsigned slot, stamp;
};

// Brick takes the positions in a box to the texture.
struct Brick {
    float3 low, high, scale, shift;

    __device__ bool holds(float3 p) const { return p.x >= low.x & p.x <= high.x & p.y >= low.y & p.y <= high.y & p.z >= low.z & p.z <= high.z; }
#ifdef __CUDA_ARCH__
    // The filter's weights have 8 bits. Rounding down never carries a position over to the next weight.
    __device__ float3 operator()(float3 p) const {
        return make_float3(__fmaf_rd(p.x, scale.x, shift.x), __fmaf_rd(p.y, scale.y, shift.y), __fmaf_rd(p.z, scale.z, shift.z));
    }
#else
    float3 operator()(float3 p) const { return p * scale + shift; }
#endif
};

struct Pages {
    const Directory *directory; // null for a block
    Entry *entries;
    unsigned *list; // a count, and then the bricks that were used or missed

    // seen may be out of date, as it comes through a cache.
    __device__ void note(int brick, unsigned seen) const {
        const unsigned stamp = directory->stamp;
        if (seen == stamp || atomicExch(&entries[brick].stamp, stamp) == stamp) return;
        if (const unsigned place = atomicAdd(list, 1u); place < directory->most_listed) list[1 + place] = brick;
    }

    // The finest brick that is there, from the level that a position needs. It asks for
    // the next finer one, or in an exact cast for the finest.
    __device__ Brick find(float3 p) const {
        const Directory &d = *directory;
        Brick b = {splat(0), d.extent};
        unsigned missed_stamp = 0;
        for (int l = d.wanted(p), missed = -1;; l++) {
            const Level &level = d.level[l];
            const float3 at = clamp3(floor3(p * level.per_width), splat(0), make_float3(level.bricks.x - 1, level.bricks.y - 1, level.bricks.z - 1));
            const int number = level.first + index_of(make_int3(at.x, at.y, at.z), level.bricks);
            const auto [slot, stamp] = entries[number];
            b.low = clamp3(at * level.width, b.low, b.high), b.high = clamp3(at * level.width + level.width, b.low, b.high);
            if (d.exact ? missed < 0 : slot) note(number, stamp);
            if (!slot) {
                missed = number, missed_stamp = stamp;
                continue;
            }
            if (!d.exact && missed >= 0) note(missed, missed_stamp);
            b.scale = level.scale, b.shift = d.corner(slot - 1) - at * d.side;
            return b;
        }
    }
};

static __device__ __noinline__ Brick find_apart(Pages pages, float3 p) { return pages.find(p); }

// Paged is the Where of a field. It remembers the last brick.
struct Paged {
    Pages pages;
    cudaTextureObject_t unfiltered;
    mutable Brick brick;

    // A block's texture starts at origin.
    __device__ Paged(Pages pages, cudaTextureObject_t unfiltered, float3 origin)
        : pages(pages), unfiltered(unfiltered), brick{splat(pages.directory ? infinity() : -infinity()), splat(infinity()), splat(1), origin * -1} {}

    __device__ float3 place(float3 p) const {
        if (!brick.holds(p) && pages.directory) {
            p = clamp3(p, splat(.5f), pages.directory->extent - splat(.5f));
            if (!brick.holds(p)) brick = find_apart(pages, p);
        }
        return brick(p);
    }

    // For the unfiltered texture. From a voxel's centre, the shift rounds nothing into the next.
    __device__ float3 operator()(float3 p) const { return place(floor3(p) + splat(.5f)); }

#ifndef __CUDA_ARCH__
    __noinline__ // or every fetch has a copy of the filter, and the build takes minutes
#endif
    __device__ float read(cudaTextureObject_t texture, float3 p) const { return Dense{texture}.sample(place(texture == unfiltered ? floor3(p) + splat(.5f) : p)); }
};

// Bricked is Dense for pages. It reads a whole batch from the brick at its middle, so with
// gradients a batch may reach apron - 1.5 voxels from there, and without them one more.
struct Bricked {
    static constexpr bool careful = false;
    cudaTextureObject_t texture, shadows;
    Paged where;

    __device__ float sample(float3 p) const { return Dense{texture}.sample(where.brick(p)); }
    __device__ float3 differences(float3 p) const { return Dense{texture}.differences(where.brick(p)) * where.brick.scale; }
};

constexpr int plain_batch = 8, shaded_batch = 4;

INLINE void approach(const Bricked &v, float3 p) {
    const Paged &w = v.where;
    if (!w.brick.holds(p) && w.pages.directory) w.brick = w.pages.find(clamp3(p, splat(0), w.pages.directory->extent));
}

#ifndef __CUDA_ARCH__
INLINE bool fetch_together(const Bricked &v, const Ray &ray, Batch<8> &b, const float *carried, bool second_skipped) {
    return fetch_together(Dense{v.texture}, Ray{v.where.brick(ray.origin), ray.step * v.where.brick.scale}, b, carried, second_skipped);
}
#endif

#define PART_PARAMETERS                                                                                                \
    cudaTextureObject_t texture, cudaTextureObject_t unfiltered, Optional<const Directory *> directory,                \
        Optional<Entry *> entries, Optional<unsigned *> list, const Share share
#define PAGED Paged({directory, entries, list}, unfiltered, share.origin)
