// The walk along a ray that every mode shares.
#pragma once
#include "ray.cuh"

// Batch is a run of samples that are fetched together, to keep the texture unit
// busy. The first is the last of the batch before. Batches start at multiples of
// their size whether or not space is skipped, so skipping changes no arithmetic.
template <int Size> struct Batch {
    float k[Size + 1], level[Size + 1];
};

struct Volume {
    cudaTextureObject_t texture;
    const unsigned char *distances; // null: skip nothing
    const float2 *ranges;

    __device__ float value(float3 p) const { return tex3D<float>(texture, p.x, p.y, p.z); }
};

// Track follows a ray through the cells along one axis.
struct Track {
    float origin, step; // scaled so that the first cell's middle is 0 and the last one's 1
    float last_cell, inverse, base;

    __device__ Track(float position, float velocity, int count, float per_voxel) {
        position = (position - .5f) * per_voxel, velocity *= per_voxel;
        last_cell = count - 1;
        const float scale = reciprocal(fmaxf(last_cell, 1.f));
        origin = (position - .5f) * scale, step = velocity * scale;
        const bool moves = fabsf(velocity) > 1e-9f;
        inverse = moves ? reciprocal(velocity) : 0;
        base = moves ? ((velocity < 0) - position) * inverse : infinity();
    }

    // The cell at k, plus 2^23: that rounds it, and leaves it in the float's low
    // bits. A position on a boundary may go to either side.
    __device__ float cell(float k) const { return __saturatef(origin + k * step) * last_cell + 0x1p23f; }

    // The k at which the ray leaves the cells that are nearer to that one than distance.
    __device__ float exit(float cell, float distance) const { return (cell - 0x1p23f) * inverse + (distance * fabsf(inverse) + base); }
};

struct Tracks {
    Track x, y, z;

    __device__ Tracks(const Ray &ray, int3 count, float per_voxel)
        : x(ray.origin.x, ray.step.x, count.x, per_voxel), y(ray.origin.y, ray.step.y, count.y, per_voxel),
          z(ray.origin.z, ray.step.z, count.z, per_voxel) {}
};

// The first sample from k on that lies in a cell that matters; past last + 1 if none does.
template <class Mode> INLINE float skip(const Cast &c, const Volume &v, const Ray &ray, const Tracks &t, const Mode &mode, float k) {
    auto flatten = [&](float x, float y, float z) {
        return (__float_as_uint(z) * c.cells.count.y + __float_as_uint(y)) * c.cells.count.x + __float_as_uint(x);
    };
    do {
        const float at = fminf(fmaxf(k, ray.first), ray.last), x = t.x.cell(at), y = t.y.cell(at), z = t.z.cell(at);
        const unsigned index = flatten(x, y, z) - flatten(0x1p23f, 0x1p23f, 0x1p23f);
        int distance = __ldg(v.distances + index);
        if (distance == 0 && !(distance = mode.ignores(c, v, index))) break;
        k = fmaxf(floorf(fminf(fminf(t.x.exit(x, distance), t.y.exit(y, distance)), t.z.exit(z, distance))), k) + 1;
    } while (k < ray.last + 1);
    return k;
}

// Hands a mode the ray's batches until it is done. The map is read only while
// the mode is idle, so a volume with no empty space pays nothing for it.
template <class Mode> INLINE void march(const Cast &c, const Volume &v, const Ray &ray, Mode &mode) {
    const Tracks tracks(ray, c.cells.count, reciprocal(c.cells.side));
    constexpr int batch = Mode::batch;
    Batch<batch> b;
    b.k[batch] = -1;
    float k = 0, carried = 0;
    do {
        if (mode.idle && v.distances) {
            const float before = skip(c, v, ray, tracks, mode, k) - 1;
            if (before >= ray.last) return;
            k = fmaxf(k, floorf(before * (1.f / batch)) * batch);
        }
        float values[batch + 1];
        b.k[0] = fmaxf(k, ray.first);
        values[0] = b.k[0] == b.k[batch] ? carried : v.value(ray.at(b.k[0]));
#pragma unroll
        for (int i = 1; i <= batch; i++) {
            b.k[i] = fminf(k + i, ray.last);
            values[i] = v.value(ray.at(b.k[i]));
        }
#pragma unroll
        for (int i = 0; i <= batch; i++) b.level[i] = c.levels(values[i]);
        carried = values[batch];
        k += batch;
    } while (mode.take(c, v, ray, b) && k < ray.last);
}
