// Spheres into the keys of raster.cuh, with a sphere's number for its payload.
#pragma once
#include "raster.cuh"

// A sphere is drawn by a few lanes, or if its box has more than so many pixels, by many blocks.
constexpr int small_pixels = 4096;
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

    // It is meets without the normal, in fewer instructions.
    __device__ Key key_at(const Window &window, const Optics &o, int column, int line) const {
        const float per_radius = reciprocal(radius);
        const float3 sight = o.sight(column, line);
        const float ex = ((column + .5f) * w - x) * (o.aspect * per_radius), ey = ((line + .5f) * w - y) * per_radius;
        const float squared = dot(sight, sight), ahead = ex * sight.x + ey * sight.y, twist = ex * sight.y - ey * sight.x;
        const float inside = squared - ex * ex - ey * ey - twist * twist;
        const float z = (-ahead - inside * inverse_root(inside + 1e-12f)) * reciprocal(squared) * radius, there = w + z * o.w_per;
        const float own = (depth + z * o.depth_per) * reciprocal(there);
        return inside >= 0 && there > 0 && window.shows(own) ? (Key)window.order(own) << 32 | number : empty;
    }

    // Draws a box's pixels from first on, so far apart; both are small numbers. Four keys are read at once, since each is long in coming.
    __device__ void draw(const Window &window, const Optics &o, const PixelBox &box, int first, int apart, Key *keys) const {
        const float per_width = reciprocal(box.width);
        const int down = (apart + .5f) * per_width, across = apart - down * box.width;
        int line = (first + .5f) * per_width, column = first - line * box.width;
#pragma unroll 1
        while (line < box.height) {
            Key own[4], seen[4];
            int pixel[4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                pixel[i] = (box.bottom + line) * window.size[0] + box.left + column;
                own[i] = line < box.height ? key_at(window, o, box.left + column, box.bottom + line) : empty;
                seen[i] = own[i] != empty ? __ldcg(keys + pixel[i]) : 0;
                column += across, line += down;
                if (column >= box.width) column -= box.width, line++;
            }
#pragma unroll
            for (int i = 0; i < 4; i++)
                if (own[i] < seen[i]) atomicMin(keys + pixel[i], own[i]);
        }
    }

    // Whether it is in view, and not behind all the tiles that it covers.
    __device__ bool may_show(const Window &window, const Optics &o, const PixelBox &b, const unsigned short *farthest) const {
        if (b.width == 0 || passes_eye(o) || b.area() > small_pixels) return b.width > 0;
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

// The whole warp calls it. Few of a dense cloud's spheres pass the tiles, so each of
// those is handed to four lanes, whose pixels lie side by side in memory.
INLINE void draw_small(bool wanted, const Sphere &own, const PixelBox &box, const Window &window, const Optics &o, Key *keys) {
#ifdef __CUDA_ARCH__
    __shared__ unsigned char owners[raster_threads];
    const unsigned lane = threadIdx.x % 32, all = __ballot_sync(~0u, wanted), count = __popc(all);
    unsigned char *const warps = owners + (threadIdx.x - lane);
    if (wanted) warps[__popc(all & ((1u << lane) - 1))] = lane;
    __syncwarp();
#pragma unroll 1
    for (unsigned first = 0; first < count; first += 8) {
        const unsigned turn = first + lane / 4, owner = warps[min(turn, count - 1)];
        auto take = [&](unsigned x) { return __shfl_sync(~0u, x, owner); };
        auto take_float = [&](float x) { return __shfl_sync(~0u, x, owner); };
        Sphere s;
        s.x = take_float(own.x), s.y = take_float(own.y), s.depth = take_float(own.depth), s.w = take_float(own.w);
        s.radius = take_float(own.radius), s.number = take(own.number);
        const PixelBox b = {int(take(box.left)), int(take(box.bottom)), int(take(box.width)), int(take(box.height))};
        if (turn < count) s.draw(window, o, b, lane % 4, 4, keys);
    }
    __syncwarp();
#else
    if (wanted) own.draw(window, o, box, 0, 1, keys);
#endif
}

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
#pragma unroll 1
        for (int n = 0; n < batch; n++) {
            const Sphere s(r, o, points[0], points[0].w, mine + n * raster_threads);
            const PixelBox box = s.box(r.window, o);
            bool wanted = mine + n * raster_threads < r.end && s.may_show(r.window, o, box, farthest);
            if (wanted && box.area() > small_pixels)
                if (const unsigned place = atomicAdd(&large->count, 1u); place < max_large) large->spheres[place] = s.number, wanted = false;
            draw_small(wanted, s, box, r.window, o, keys);
#pragma unroll
            for (int i = 1; i < batch; i++) points[i - 1] = points[i];
        }
    }
}

__global__ void __launch_bounds__(raster_threads)
rasterise_spheres(SOURCE_PARAMETERS, Optional<const void *> radii, const Raster r, const Optics o, Key *keys, const unsigned short *farthest, Large *large) {
    const Source source = {x, y, z, w, layout};
    farthest = keep_near(r.window, farthest);
    WITH_READER(rasterise_spheres_with, source, r, radii, o, keys, farthest, large);
}

// The threads along x share a row, those along y a sphere, and the blocks along z share the list.
__global__ void draw_large(SOURCE_PARAMETERS, Optional<const void *> radii, const Raster r, const Optics o, Key *keys, const Large *large) {
    for (unsigned i = blockIdx.z; i < min(large->count, max_large); i += gridDim.z) {
        const Sphere s({x, y, z, w, layout}, radii, r, o, large->spheres[i]);
        const PixelBox box = s.box(r.window, o);
        for (int line = blockIdx.y * blockDim.y + threadIdx.y; line < box.height; line += gridDim.y * blockDim.y)
            s.draw(r.window, o, {box.left, box.bottom + line, box.width, 1}, threadIdx.x, blockDim.x, keys);
    }
}
