// Spheres into the keys of raster.cuh, with a sphere's number for its payload.
#pragma once
#include "raster.cuh"

// By the pixels in its box, a sphere is drawn by its thread, by its warp, or by many blocks.
constexpr int thread_pixels = 64, warp_pixels = 8192;
constexpr unsigned max_large = 1 << 16;

// Optics describes an eye space whose x and y lie along the window's, whose z
// leads away from the eye, and whose unit is a pixel's height where w is 1.
struct Optics {
    float axis[2];          // the pixel that z points at
    float aspect;           // a pixel's width over its height
    float depth_per, w_per; // what a unit along z adds to the homogeneous depth, and to w
    float radius;           // which the points' own radii scale
    float least;            // radius, in pixels

    // The direction of a pixel's line of sight.
    __device__ float3 sight(int x, int y) const { return make_float3((x + .5f - axis[0]) * aspect * w_per, (y + .5f - axis[1]) * w_per, 1); }
};

// Large lists the spheres that draw_large is to draw. count may pass max_large.
struct Large {
    unsigned count, spheres[max_large];
};

struct PixelBox {
    int left, bottom, width, height;

    __device__ int area() const { return width * height; }
};

struct Sphere {
    float x, y, depth, w; // the centre in the window, homogeneous
    float radius;         // NaN if it is not to be drawn
    unsigned number;

    __device__ Sphere() {}
    __device__ Sphere(const Raster &r, const Optics &o, float4 p, float scale, unsigned number)
        : x(r.row(0, p)), y(r.row(1, p)), depth(r.row(2, p)), w(r.row(3, p)), radius(scale * o.radius), number(number) {
        if (radius < o.least * w) radius = o.least * w;
    }
    __device__ Sphere(const Source &source, const void *radii, const Raster &r, const Optics &o, unsigned number)
        : Sphere(r, o, ColumnReader<false>{source}.fetch(number), source.radius(radii, number), number) {}

    // The window depth of the plane so many radii behind the centre.
    __device__ float depth_at(const Optics &o, float z) const { return __fdividef(depth + z * radius * o.depth_per, w + z * radius * o.w_per); }

    // Whether part of it may lie beside or behind the eye.
    __device__ bool passes_eye(const Optics &o) const { return !(radius * o.w_per < .99f * w); }

    // It has every pixel whose centre the sphere covers.
    __device__ PixelBox box(const Window &window, const Optics &o) const {
        if (!(w + radius * o.w_per > 0 && is_finite(x) && is_finite(y))) return {};
        if (passes_eye(o)) return {0, 0, window.size[0], window.size[1]};
        const float per_w = reciprocal(w), pixels = radius * per_w, sine = pixels * o.w_per, narrow = 1 - sine * sine, stretch = reciprocal(narrow);
        int from[2], count[2];
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const float side = i ? 1 : o.aspect, off = (i ? y : x) * per_w - o.axis[i], slope = off * side * o.w_per, squared = slope * slope + narrow;
            const float middle = o.axis[i] + off * stretch - .5f, half = pixels * stretch * squared * inverse_root(squared) * reciprocal(side);
            const float first = fmaxf(ceilf(middle - half), 0), last = fminf(floorf(middle + half), window.size[i] - 1);
            if (!(first <= last && half > 0)) return {};
            from[i] = first, count[i] = last - first + 1;
        }
        return {from[0], from[1], count[0], count[1]};
    }

    // Finds the normal where a pixel's line of sight enters the sphere, or else passes closest to it.
    __device__ bool meets(const Optics &o, int column, int line, float3 &normal) const {
        const float per_radius = reciprocal(radius);
        const float3 sight = o.sight(column, line);
        const float3 beside = make_float3(((column + .5f) * w - x) * o.aspect * per_radius, ((line + .5f) * w - y) * per_radius, 0);
        const float per_length = inverse_root(dot(sight, sight));
        const float3 forward = sight * per_length, closest = along(beside, forward, -dot(beside, forward));
        const float inside = 1 - dot(closest, closest);
        normal = along(closest, forward, -fmaxf(inside, 0) * inverse_root(fmaxf(inside, 1e-12f)));
        return inside >= 0;
    }

    // Draws the pixels of its box from first on, and every stride-th after it.
    __device__ void draw(const Window &window, const Optics &o, const PixelBox &box, int first, int stride, Key *keys) const {
        const int across = stride % box.width, down = stride / box.width;
        for (int column = first % box.width, line = first / box.width; line < box.height;) {
            if (float3 normal; meets(o, box.left + column, box.bottom + line, normal) && w + normal.z * radius * o.w_per > 0) {
                const float own = depth_at(o, normal.z);
                Key *pixel = keys + ((box.bottom + line) * window.size[0] + box.left + column);
                if (const Key key = (Key)window.order(own) << 32 | number; window.shows(own) && key < __ldcg(pixel)) atomicMin(pixel, key);
            }
            column += across, line += down;
            if (column >= box.width) column -= box.width, line++;
        }
    }

    // Whether it is in view, and not behind all the tiles that it covers.
    __device__ bool may_show(const Window &window, const Optics &o, const unsigned short *farthest) const {
        const PixelBox b = box(window, o);
        if (b.width == 0 || passes_eye(o) || b.area() > warp_pixels) return b.width > 0;
        const unsigned level = window.level(depth_at(o, -1));
        const int *shift = window.tile_shift;
#pragma unroll 1
        for (int line = b.bottom >> shift[1]; line <= (b.bottom + b.height - 1) >> shift[1]; line++)
#pragma unroll 1
            for (int column = b.left >> shift[0]; column <= (b.left + b.width - 1) >> shift[0]; column++)
                if (level <= farthest[line * window.tiles[0] + column]) return true;
        return false;
    }
};

#ifdef __CUDA_ARCH__
constexpr int lanes = 32;
INLINE unsigned lanes_with(bool condition) { return __ballot_sync(~0u, condition); }
template <class T> INLINE T from_lane(T x, int lane) { return __shfl_sync(~0u, x, lane); }
#else
constexpr int lanes = 1;
INLINE unsigned lanes_with(bool condition) { return condition; }
template <class T> INLINE T from_lane(T x, int) { return x; }
#endif

// The whole warp calls it. A lane that has no sphere has an empty box.
INLINE void draw_spheres(const Sphere &own, const PixelBox &box, const Window &window, const Optics &o, Key *keys, Large *large) {
    bool shared = box.area() > thread_pixels;
    if (box.area() > 0 && !shared) own.draw(window, o, box, 0, 1, keys);
    if (box.area() > warp_pixels)
        if (const unsigned place = atomicAdd(&large->count, 1u); place < max_large) large->spheres[place] = own.number, shared = false;
    for (unsigned waiting = lanes_with(shared); waiting; waiting &= waiting - 1) {
        const int lane = __ffs(waiting) - 1;
        Sphere s;
        s.x = from_lane(own.x, lane), s.y = from_lane(own.y, lane), s.depth = from_lane(own.depth, lane), s.w = from_lane(own.w, lane);
        s.radius = from_lane(own.radius, lane), s.number = from_lane(own.number, lane);
        const PixelBox b = {from_lane(box.left, lane), from_lane(box.bottom, lane), from_lane(box.width, lane), from_lane(box.height, lane)};
        s.draw(window, o, b, threadIdx.x % lanes, lanes, keys);
    }
}

// Few of a dense cloud's spheres pass the tiles. Each thread first tries a batch,
// and then reads those again, so that the lanes of a warp draw at the same time.
template <class Reader>
INLINE void rasterise_spheres_with(Reader reader, const Raster &r, const void *radii, const Optics &o, Key *keys, const unsigned short *farthest, Large *large) {
    constexpr int batch = Reader::batch, span = batch * raster_threads;
    for (long long start = r.first + (long long)blockIdx.x * span; start < r.end; start += (long long)gridDim.x * span) {
        const long long mine = start + threadIdx.x;
        float4 points[batch];
#pragma unroll
        for (int n = 0; n < batch; n++) {
            const long long i = min(mine + n * raster_threads, r.end - 1);
            points[n] = reader.fetch(i), points[n].w = reader.source.radius(radii, i);
        }
        unsigned passed = 0;
#pragma unroll
        for (int n = 0; n < batch; n++)
            passed |= (mine + n * raster_threads < r.end && Sphere(r, o, points[n], points[n].w, 0).may_show(r.window, o, farthest)) << n;
        for (; lanes_with(passed); passed &= passed - 1) {
            Sphere s;
            PixelBox box = {};
            if (passed) {
                const long long i = mine + (__ffs(passed) - 1) * raster_threads;
                s = Sphere(r, o, reader.fetch(i), reader.source.radius(radii, i), i), box = s.box(r.window, o);
            }
            draw_spheres(s, box, r.window, o, keys, large);
        }
    }
}

__global__ void __launch_bounds__(raster_threads)
rasterise_spheres(SOURCE_PARAMETERS, Optional<const void *> radii, const Raster r, const Optics o, Key *keys, const unsigned short *farthest, Large *large) {
    const Source source = {x, y, z, w, layout};
    farthest = keep_near(r.window, farthest);
    WITH_READER(rasterise_spheres_with, source, r, radii, o, keys, farthest, large);
}

// The threads along x share a sphere, and the blocks along y share the list.
__global__ void draw_large(SOURCE_PARAMETERS, Optional<const void *> radii, const Raster r, const Optics o, Key *keys, const Large *large) {
    for (unsigned i = blockIdx.y; i < min(large->count, max_large); i += gridDim.y) {
        const Sphere s({x, y, z, w, layout}, radii, r, o, large->spheres[i]);
        if (const PixelBox box = s.box(r.window, o); box.width > 0) s.draw(r.window, o, box, thread_index(), gridDim.x * blockDim.x, keys);
    }
}
