// The kernels of labels.cu, for a share of a label map or for its pages.
#include "../labels/borders.cuh"
#include "../parts/share.cuh"

#define LABEL_PARAMETERS const Cast c, PART_PARAMETERS, const Coding coding, const unsigned *paints, Optional<const unsigned char *> distances
#define CODES(shadows) CodesIn<Paged>{texture, unfiltered, coding.full, shadows, PAGED}
#define MAPS Maps{distances, nullptr, share.origin}

__global__ void __launch_bounds__(block_threads, 4)
    share_labels(LABEL_PARAMETERS, Word *words, Optional<cudaTextureObject_t> depths, Optional<cudaTextureObject_t> shadows) {
    const auto v = CODES(shadows);
    const Part part(c, share, depths, true);
    Borders borders(coding, paints);
    const bool found = first_border(c, v, MAPS, part.ray, part.hit, borders, part.from > 0);
    part.keep(share, words, found ? surface_word(c, lit(c, v, part.ray, borders.border), part.ray.depth(c, borders.border.k)) : 0);
}

// For pages only. With no capacity it changes nothing but the count in heads.
__global__ void __launch_bounds__(block_threads) list_paged_borders(LABEL_PARAMETERS, unsigned *heads, uint4 *nodes, int width, unsigned capacity,
                                                                    Optional<cudaTextureObject_t> depths, Optional<cudaTextureObject_t> shadows) {
    add_borders(c, CODES(shadows), MAPS, Pixel(c, depths), Borders(coding, paints), {heads, nodes}, width, capacity);
}

// Launch one warp.
__global__ void pick_share_border(LABEL_PARAMETERS, float limit, Picked *picked) {
    Ray ray = {};
    bool hit = threadIdx.x == 0 && make_ray(c, c.corner.x, c.corner.y, limit, ray);
    share.narrow(c, ray, hit, true);
    pick_first(c, CODES(0), MAPS, ray, hit, Borders(coding, paints), picked);
}

// As share_slice.
__global__ void share_codes(const Section s, int2 first, int2 end, PART_PARAMETERS, const Coding coding, Word *words) {
    const int x = first.x + thread_position().x, y = first.y + thread_position().y;
    if (x < end.x && y < end.y && share.has(s.inside(x, y))) words[share.index(x, y)] = number_word(CODES(0).at(s.inside(x, y)));
}

// The words have a margin as wide as the outline.
__global__ void draw_codes(cudaSurfaceObject_t picture, const Section s, const Word *words, const Coding coding, const unsigned *paints, int outline) {
    const int3 t = thread_position();
    if (t.x >= s.extent.x || t.y >= s.extent.y) return;
    paint_label(picture, s, t.x, t.y, coding, paints, outline,
                [&](int x, int y) { return unsigned(words[(y + outline) * (s.extent.x + 2 * outline) + x + outline] >> 32); });
}
