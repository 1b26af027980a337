// Finding and drawing the borders of labels.
#pragma once
#include "../raycast/fragments.cuh"
#include "../raycast/modes.cuh"
#include "../raycast/pixel.cuh"
#include "../raycast/section.cuh"
#include "codes.cuh"

// Border is where a ray goes into a label that shows, or out of one into none.
struct Border {
    float k;
    unsigned code, paint;
    bool cut;     // the ray starts inside
    float3 apart; // from the voxel before to the one after
};

// Borders finds the next one, from a place on.
struct Borders : Mode<8> {
    const Coding &coding;
    const unsigned *paints;
    unsigned code;
    float k; // up to which the ray is in that code
    bool found = false;
    Border border = {};

    __device__ Borders(const Coding &coding, const unsigned *paints) : coding(coding), paints(paints) {}

    template <class Field> static __device__ unsigned code_at(const Cast &c, const Field &v, float3 p) { return c.nearest ? v.at(p) : v.commonest(p); }

    template <class Field> __device__ void start(const Cast &c, const Field &v, const Ray &ray) {
        k = ray.first, code = v.at(ray.at(k));
        if (fabsf(v.sample(ray.at(k)) - code) > 1.f / 128) code = code_at(c, v, ray.at(k));
        border = {k, code, paint_of(paints, coding, code), true};
        found = border.paint >> 24;
    }

    template <class Field> __device__ bool take(const Cast &c, const Field &v, const Ray &ray, const Batch<batch> &b) {
        unsigned unsure = 0;
#pragma unroll
        for (int i = 1; i <= batch; i++) unsure |= (b.value[i] < 0 || fabsf(b.value[i] - code) > 1.f / 128) << i;
        idle = !unsure || b.value[0] < 0;
        for (; unsure; unsure &= unsure - 1) {
            const int i = __ffs(unsure) - 1;
            const float ahead = fminf(floorf(b.k[0]) + i, ray.last);
            if (ahead <= k) continue;
            const unsigned next = code_at(c, v, ray.at(ahead));
            if (next == code) continue;
            const unsigned entered = paint_of(paints, coding, next), left = paint_of(paints, coding, code);
            if ((entered | left) >> 24) {
                float front = fmaxf(ahead - 1, k), back = ahead;
                for (int n = 0; n < 4; n++) (code_at(c, v, ray.at((front + back) / 2)) == code ? front : back) = (front + back) / 2;
                border = {back, entered >> 24 ? next : code, entered >> 24 ? entered : left, false, floor3(ray.at(back)) - floor3(ray.at(front))};
                found = true;
            }
            code = next, k = ahead, unsure = (2 << batch) - (1 << i); // the rest were held to the old code
            if (found) return false;
        }
        return true;
    }

    // Every lane of a warp must call this. It reports whether there is another border.
    template <class Field> __device__ bool next(const Cast &c, const Field &v, const Maps &maps, const Ray &ray, bool wanted) {
        wanted = wanted && !found && k < ray.last;
        if (any_lane(wanted)) march(c, v, maps, ray, wanted, *this, wanted ? floorf(k) : 0);
        const bool any = found;
        found = false, idle = true;
        return any;
    }
};

template <class Field> INLINE float3 lit(const Cast &c, const Field &v, const Ray &ray, const Border &b) {
    if (b.cut || c.lighting == 0) return unpack(b.paint);
    const float3 g = c.nearest ? face_normal(c, b.apart.x != 0 ? 0 : b.apart.y != 0 ? 1 : 2) : times(c.gradient, v.slope(ray.at(b.k), b.code));
    return Lamps(c, ray).paint(c, unpack(b.paint), g, shade_at(c, v, ray.at(b.k)));
}

// Each of these is for every lane of a warp.

// The start of a ray that is resumed is no cut.
template <class Field> INLINE bool first_border(const Cast &c, const Field &v, const Maps &maps, const Ray &ray, bool hit, Borders &borders, bool resumed = false) {
    if (hit) borders.start(c, v, ray);
    borders.found &= !resumed;
    return borders.next(c, v, maps, ray, hit);
}

// Adds each border to its pixel's fragments, until no light is left.
template <class Field>
INLINE void add_borders(const Cast &c, const Field &v, const Maps &maps, const Pixel &pixel, Borders borders, const Lists &lists, int width, unsigned capacity) {
    if (pixel.hit) borders.start(c, v, pixel.ray);
    float clear = 1;
    for (bool going = pixel.hit; any_lane(going);) {
        if (!(going = borders.next(c, v, maps, pixel.ray, going))) continue;
        const Border &b = borders.border;
        const float alpha = (b.paint >> 24) / 255.f * borders.coding.opacity;
        lists.add(lists.head(pixel.x, pixel.y, width), capacity, pixel.ray.depth(c, b.k), lit(c, v, pixel.ray, b) * alpha, alpha);
        going = (clear *= 1 - alpha) > opaque;
    }
}

// Picked is the first border along one ray.
struct Picked {
    float alpha; // 0 if there is none
    float3 position, voxel;
};

template <class Field> INLINE void pick_first(const Cast &c, const Field &v, const Maps &maps, const Ray &ray, bool hit, Borders borders, Picked *picked) {
    if (!first_border(c, v, maps, ray, hit, borders)) return;
    const Border &b = borders.border;
    const float3 p = ray.at(b.k), margin = splat(1e-3f);
    float least = infinity();
    for (int i = 0; i < 27; i++) {
        const float3 near = p + make_float3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1);
        const float3 voxel = floor3(clamp3(near, c.box_min + margin, c.box_max - margin)) + splat(.5f);
        if (v.at(voxel) == b.code && dot(voxel - p, voxel - p) < least) least = dot(voxel - p, voxel - p), *picked = {(b.paint >> 24) / 255.f * borders.coding.opacity, p, voxel};
    }
}

// With an outline, only pixels within so many of another label show. A slice that
// lies over no other is black where no label is.
template <class CodeAt>
INLINE void paint_label(cudaSurfaceObject_t picture, const Section &s, int x, int y, const Coding &coding, const unsigned *paints, int outline, CodeAt code_at) {
    const unsigned code = code_at(x, y), paint = paint_of(paints, coding, code);
    const bool shows = paint >> 24 && (!outline || code_at(x - outline, y) != code || code_at(x + outline, y) != code ||
                                       code_at(x, y - outline) != code || code_at(x, y + outline) != code);
    s.write(picture, x, y, s.covers(x, y) && (shows || s.covering <= cover_first), unpack(shows ? paint : 0), (paint >> 24) / 255.f);
}
