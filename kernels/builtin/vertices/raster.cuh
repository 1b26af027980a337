// Points of one pixel each. A pixel's key is the depth and then the payload of
// its nearest point, so one atomicMin keeps the two together.
#pragma once
#include "source.cuh"

typedef unsigned long long Key;
constexpr Key empty = ~0ull;

constexpr int raster_threads = 1024, max_tiles = 20480;
constexpr unsigned last_level = 0xffff;

// Window is how a frame's keys are laid out and ordered.
struct Window {
    int size[2];
    int tile_shift[2], tiles[2];
    float near, far; // window depths
    float level_from, level_scale; // take the depths at which most points lie to 0..1

    __device__ unsigned flip() const { return near > far ? ~0u : 0; }
    __device__ unsigned order(float depth) const { return __float_as_uint(depth) ^ flip(); }
    __device__ float depth(Key key) const { return __uint_as_float(unsigned(key >> 32) ^ flip()); }

    // A depth in 16 bits, which never fall as it recedes.
    __device__ unsigned level(float depth) const { return __saturatef((depth - level_from) * level_scale) * (last_level - 1); }

    __device__ bool shows(float depth) const { return depth > fminf(near, far) && depth < fmaxf(near, far); }
};

struct Raster {
    long long first, end; // the points to draw
    float to_window[4][4]; // by columns; pixels start at whole numbers
    Window window;
    int packed; // x, y, z and the payload form an aligned float4

    __device__ float row(int n, float4 p) const { return to_window[3][n] + to_window[0][n] * p.x + to_window[1][n] * p.y + to_window[2][n] * p.z; }
};

#ifndef __CUDA_ARCH__
#define __ldcs __ldg
#define __ldcg __ldg
#endif

// The readers give a position, and the payload only if it is asked for.
struct PackedReader {
    static constexpr int batch = 4;
    const Source &source;
    // Read as a stream, the points do not push the keys out of the cache.
    __device__ float4 fetch(long long i) const { return __ldcs((const float4 *)source.x + i); }
    __device__ unsigned payload(long long, float4 p) const { return source.layout.payload == None ? 0 : __float_as_uint(p.w); }
};

template <bool Floats> struct ColumnReader {
    static constexpr int batch = Floats ? 4 : 1;
    const Source &source;
    __device__ float number(const void *column, int c, long long i) const {
        return Floats ? __ldcs((const float *)((const char *)column + i * source.layout.stride[c])) : source.number(column, c, i);
    }
    __device__ float4 fetch(long long i) const { return make_float4(number(source.x, 0, i), number(source.y, 1, i), number(source.z, 2, i), 0); }
    __device__ unsigned payload(long long i, float4) const { return source.payload(i); }
};

template <class Reader>
static __device__ __forceinline__ void rasterise_with(Reader reader, const Raster &r, Key *keys, const unsigned short *farthest) {
    const Window &window = r.window;
    auto draw = [&](long long i, float4 p) {
        const float w = r.row(3, p), scale = __fdividef(1, w), x = r.row(0, p) * scale, y = r.row(1, p) * scale, depth = r.row(2, p) * scale;
        // A position that is not finite gives NaN here, and so fails.
        if (!(w > 0 && x >= 0 && y >= 0 && x < window.size[0] && y < window.size[1] && window.shows(depth))) return;
        const int column = x, line = y;
        if (window.level(depth) > farthest[(line >> window.tile_shift[1]) * window.tiles[0] + (column >> window.tile_shift[0])]) return;
        Key *pixel = keys + (line * window.size[0] + column);
        const Key seen = __ldcg(pixel), bare = (Key)window.order(depth) << 32;
        if (bare >= seen) return;
        if (const Key key = bare | reader.payload(i, p); key < seen) atomicMin(pixel, key);
    };

    constexpr int span = Reader::batch * raster_threads;
    for (long long i = r.first + (long long)blockIdx.x * span + threadIdx.x; i < r.end; i += (long long)gridDim.x * span) {
        const int count = min(r.end - i, (long long)span);
        float4 points[Reader::batch];
#pragma unroll
        for (int n = 0; n < Reader::batch; n++) points[n] = reader.fetch(i + min(n * raster_threads, count - 1));
#pragma unroll
        for (int n = 0; n < Reader::batch; n++)
            if (n * raster_threads < count) draw(i + n * raster_threads, points[n]);
    }
}

// farthest has a level for each tile of pixels, behind which no point can show.
// In a dense cloud that spares most points the scattered read of a key.
INLINE const unsigned short *keep_near(const Window &window, const unsigned short *farthest) {
#ifdef __CUDA_ARCH__
    __shared__ unsigned short near_farthest[max_tiles];
    for (int i = threadIdx.x; i < window.tiles[0] * window.tiles[1]; i += raster_threads) near_farthest[i] = farthest[i];
    __syncthreads();
    farthest = near_farthest;
#endif
    return farthest;
}

// Calls a function with the quickest reader that suits the source, and then the other arguments.
#define WITH_READER(function, source, raster, ...)                                                   \
    if (raster.packed) function(PackedReader{source}, raster, __VA_ARGS__);                          \
    else if (source.has_floats()) function(ColumnReader<true>{source}, raster, __VA_ARGS__);         \
    else function(ColumnReader<false>{source}, raster, __VA_ARGS__)

__global__ void __launch_bounds__(raster_threads) rasterise(SOURCE_PARAMETERS, const Raster r, Key *keys, const unsigned short *farthest) {
    const Source source = {x, y, z, w, layout};
    farthest = keep_near(r.window, farthest);
    WITH_READER(rasterise_with, source, r, keys, farthest);
}

// One thread a tile.
__global__ void find_farthest(const Window window, const Key *keys, unsigned short *farthest) {
    const int tile = thread_index(), *shift = window.tile_shift;
    if (tile >= window.tiles[0] * window.tiles[1]) return;
    const int left = tile % window.tiles[0] << shift[0], bottom = tile / window.tiles[0] << shift[1];
    Key most = 0;
    for (int y = bottom; y < min(bottom + (1 << shift[1]), window.size[1]); y++)
        for (int x = left; x < min(left + (1 << shift[0]), window.size[0]); x++) most = max(most, keys[y * window.size[0] + x]);
    farthest[tile] = most == empty ? last_level : window.level(window.depth(most)) + 1; // one spare, for rounding
}
