// Label maps: their borders as lit surfaces, their slices, and the ids that they hold.
#include "borders.cuh"

// find_ranges for a label map. A cell's range is everything if it holds a border, and else nothing.
__global__ void find_borders(float2 *ranges, cudaTextureObject_t unfiltered, float full, Cells cells, int3 first, int3 end) {
    int3 c = thread_position();
    c = make_int3(c.x + first.x, c.y + first.y, c.z + first.z);
    if (!inside(c, end)) return;
    const Codes codes = {0, unfiltered, full};
    const float3 corner = make_float3(c.x, c.y, c.z) * cells.side + splat(.5f);
    const unsigned own = codes.at(corner);
    unsigned differences = 0;
    for (int z = 0; z <= cells.side && !differences; z++)
        for (int y = 0; y <= cells.side; y++)
            for (int x = 0; x <= cells.side; x++) differences |= codes.at(corner + make_float3(x, y, z)) ^ own;
    ranges[index_of(c, cells.count)] = all_or_nothing(differences);
}

constexpr int listed_codes = 4096;

// Puts each code plus 1 in a hash set that starts zeroed, as long as it finds room. It reads a box of the texture.
__global__ void list_codes(unsigned long long *set, cudaTextureObject_t unfiltered, float full, int3 at, int3 size) {
    const int3 t = thread_position();
    if (t.x >= size.x || t.y >= size.y) return;
    unsigned long long last = 0;
    for (int z = 0; z < size.z; z++) {
        const unsigned long long key = Codes{0, unfiltered, full}.at(make_float3(at.x + t.x, at.y + t.y, at.z + z) + splat(.5f)) + 1ull;
        for (unsigned tries = 0, slot = unsigned(key) * 2654435761u >> 20; key != last && tries < 32; tries++) {
            unsigned long long *entry = set + (slot + tries) % listed_codes;
            if (*entry == key || (*entry == 0 && (atomicCAS(entry, 0ull, key) == 0 || *(volatile unsigned long long *)entry == key))) break;
        }
        last = key;
    }
}

#define LABEL_PARAMETERS const Coding coding, cudaTextureObject_t texture, cudaTextureObject_t unfiltered, const unsigned *paints

// For labels that are all opaque or hidden. It draws as cast_iso does.
__global__ void __launch_bounds__(block_threads, 10)
    cast_labels(const Cast c, LABEL_PARAMETERS, Optional<const unsigned char *> distances, cudaSurfaceObject_t picture,
                Optional<cudaTextureObject_t> depths, cudaSurfaceObject_t hits, Optional<cudaTextureObject_t> shadows) {
    const Codes v = {texture, unfiltered, coding.full, shadows};
    const Pixel pixel(c, depths);
    Borders borders(coding, paints);
    const bool found = first_border(c, v, {distances}, pixel.ray, pixel.hit, borders);
    if (found) surf2Dwrite(-pixel.ray.depth(c, borders.border.k), hits, 4 * pixel.x, pixel.y);
    pixel.write(c, picture, found ? solid(lit(c, v, pixel.ray, borders.border)) : float4{});
}

__global__ void __launch_bounds__(block_threads)
    list_borders(const Cast c, LABEL_PARAMETERS, Optional<const unsigned char *> distances, unsigned *heads, uint4 *nodes, int width,
                 unsigned capacity, Optional<cudaTextureObject_t> depths, Optional<cudaTextureObject_t> shadows) {
    add_borders(c, Codes{texture, unfiltered, coding.full, shadows}, {distances}, Pixel(c, depths), Borders(coding, paints), {heads, nodes}, width, capacity);
}

// Launch one warp.
__global__ void pick_border(const Cast c, LABEL_PARAMETERS, Optional<const unsigned char *> distances, float limit, Picked *picked) {
    Ray ray = {};
    const bool hit = threadIdx.x == 0 && make_ray(c, c.corner.x, c.corner.y, limit, ray);
    pick_first(c, Codes{texture, unfiltered, coding.full}, {distances}, ray, hit, Borders(coding, paints), picked);
}

__global__ void paint_labels(cudaSurfaceObject_t picture, const Section s, const Coding coding, cudaTextureObject_t unfiltered,
                             const unsigned *paints, int outline) {
    const int3 t = thread_position();
    if (t.x >= s.extent.x || t.y >= s.extent.y) return;
    const Codes v = {0, unfiltered, coding.full};
    paint_label(picture, s, t.x, t.y, coding, paints, outline, [&](int x, int y) { return v.at(s.inside(x, y)); });
}
