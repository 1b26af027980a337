// The kernels of raycast.cu, for a share of a volume or for its pages.
#include "../raycast/lookup.cuh"
#include "../raycast/pick.cuh"
#include "share.cuh"
#include "upkeep.cuh"

#define SHARE_KERNEL(name, blocks)                                                                                     \
    __global__ void __launch_bounds__(block_threads, blocks)                                                           \
        name(const Cast c, PART_PARAMETERS, int paired, Optional<const unsigned *> holes,                              \
             Optional<const unsigned char *> distances, const float2 *ranges, const uint4 *__restrict__ sums,          \
             Word *words, Optional<cudaTextureObject_t> depths, Optional<cudaTextureObject_t> shadows)

#define MAPS Maps{distances, ranges, share.origin}
#define HAS_HOLES (holes && __ldg(holes))
#define CAREFUL CarefulIn<Paged>{{texture, shadows}, unfiltered, c.log, PAGED}

// A mode's quick kernel is for what Dense can read, in steps that are short enough for Bricked. Only the
// device knows whether there are holes, so the two may be launched as a pair, of which one does nothing.
#define KERNEL_PAIR(name, blocks, word)                                                                                \
    SHARE_KERNEL(quick_##name, blocks) {                                                                               \
        if (HAS_HOLES) return;                                                                                         \
        const Part part(c, share, depths);                                                                             \
        const Bricked v = {texture, shadows, PAGED};                                                                   \
        part.keep(share, words, word);                                                                                 \
    }                                                                                                                  \
    SHARE_KERNEL(share_##name, 4) {                                                                                    \
        if (paired && !HAS_HOLES) return;                                                                              \
        const Part part(c, share, depths);                                                                             \
        const auto v = CAREFUL;                                                                                        \
        part.keep(share, words, word);                                                                                 \
    }

template <class Field> INLINE Word extreme_word(const Cast &c, const Field &v, const Maps &maps, const Part &part, Extreme mode) {
    if (any_lane(part.hit)) march(c, v, maps, part.ray, part.hit, mode);
    return mode.found() ? number_word(rank(mode.best)) : 0;
}

KERNEL_PAIR(plain, 7, gathered_word(composite<Composite<false, plain_batch>>(c, v, MAPS, sums, part)))
KERNEL_PAIR(shaded, 6, gathered_word(composite<Composite<true, shaded_batch>>(c, v, MAPS, sums, part, -part.from)))
KERNEL_PAIR(maximum, 7, extreme_word(c, v, MAPS, part, Extreme(1, HAS_HOLES)))

SHARE_KERNEL(share_minimum, 4) {
    const Part part(c, share, depths);
    part.keep(share, words, extreme_word(c, CAREFUL, MAPS, part, Extreme(-1, HAS_HOLES)));
}

// Its words are two floats, which are merged by adding them.
SHARE_KERNEL(share_average, 4) {
    const Part part(c, share, depths);
    Average mode;
    if (any_lane(part.hit)) march(c, CAREFUL, MAPS, part.ray, part.hit, mode);
    part.keep(share, words, (Word)__float_as_uint(mode.length) << 32 | __float_as_uint(mode.sum));
}

SHARE_KERNEL(share_iso, 4) {
    const Part part(c, share, depths, true);
    float3 colour;
    float depth;
    const bool found = find_surface(c, CAREFUL, MAPS, part, [&](float3) { return colour_of(sums, c.iso); }, colour, depth);
    part.keep(share, words, found ? surface_word(c, colour, depth) : 0);
}

// What words hold.
enum Holding { holding_light, holding_glow, holding_maximum, holding_minimum, holding_average, holding_surface };

// Draws the words of all the shares, as the kernel for a whole volume would have.
__global__ void draw_words(const Cast c, Holding holding, const Word *words, Optional<const uint4 *> sums, cudaSurfaceObject_t picture,
                           Optional<cudaTextureObject_t> depths, Optional<cudaSurfaceObject_t> hits) {
    const Spot spot(c);
    if (!spot.drawn) return;
    const Word word = words[(spot.y - c.corner.y) * c.extent.x + spot.x - c.corner.x];
    const unsigned high = word >> 32;
    if (holding == holding_light || holding == holding_glow) {
        const Gathered g = gathered_of(word);
        const float4 colour = premultiplied(g.light, g.clear);
        spot.write(c, picture, holding == holding_glow ? with_glow(colour) : colour);
    } else if (holding == holding_surface) {
        if (word) surf2Dwrite(-__uint_as_float(high ^ nearer_flip(c)), hits, 4 * spot.x, spot.y);
        spot.write(c, picture, word ? solid(unpack(word)) : float4{});
    } else {
        Average mean;
        mean.sum = __uint_as_float(word), mean.length = __uint_as_float(high);
        const float level = holding == holding_average ? mean.level(c) : holding == holding_maximum ? unrank(high) : -unrank(high);
        write_projection(c, Pixel(c, depths), sums, high != 0, level, picture, hits);
    }
}

// Each of these takes the pixels or vertices from first up to end. A slice leaves the words of other shares alone.

__global__ void share_slice(const Section s, int2 first, int2 end, const Lookup lookup, PART_PARAMETERS, Word *words) {
    const int x = first.x + thread_position().x, y = first.y + thread_position().y;
    if (x >= end.x || y >= end.y || !share.has(lookup.place(s.inside(x, y)))) return;
    words[share.index(x, y)] = number_word(__float_as_uint(lookup.level(texture, unfiltered, s.inside(x, y), PAGED)));
}

__global__ void share_levels(float *levels, const float4 *vertices, int first, int end, const Lookup lookup, PART_PARAMETERS) {
    if (const int i = first + thread_position().x; i < end)
        levels[i] = lookup.level(texture, unfiltered, make_float3(vertices[i].x, vertices[i].y, vertices[i].z), PAGED);
}

__global__ void draw_slice(cudaSurfaceObject_t picture, const Section s, const Word *words, const unsigned *colours) {
    const int3 t = thread_position();
    if (t.x >= s.extent.x || t.y >= s.extent.y) return;
    const Word word = words[t.y * s.extent.x + t.x];
    paint_level(picture, s, t.x, t.y, __uint_as_float(word ? word >> 32 : 0x7fc00000), colours);
}

// Launch one warp.
__global__ void pick_share(const Cast c, PART_PARAMETERS, const uint4 *sums, float limit, Search search, float goal, Stretch *results) {
    Ray ray = {};
    bool hit = make_ray(c, c.corner.x, c.corner.y, limit, ray);
    share.narrow(c, ray, hit, search == find_crossing);
    results[threadIdx.x] = search_stretch(c, CarefulIn<Paged>{{texture}, unfiltered, c.log, PAGED}, ray, hit, sums, search, goal);
}

// Row says where the words of a row are, in a picture that has only those between its first and its last.
struct Row {
    int start, first, count;
};

// Each word is XORed with flip.
__global__ void unpack_rows(Word *words, int2 extent, const Row *rows, const Word *packed, Word flip) {
    const int3 t = thread_position();
    if (t.x >= extent.x || t.y >= extent.y) return;
    const Row row = rows[t.y];
    words[t.y * extent.x + t.x] = (unsigned(t.x - row.first) < unsigned(row.count) ? packed[row.start + t.x - row.first] : 0) ^ flip;
}
