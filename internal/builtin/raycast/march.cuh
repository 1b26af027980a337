// The walk along a ray that every mode shares.
#pragma once
#include "ray.cuh"

// Samples are fetched this many at a time, to keep the texture unit busy.
// Batches start at multiples of it whether or not space is skipped, so skipping
// changes no arithmetic.
#ifndef BATCH
#define BATCH 4
#endif
constexpr int batch = BATCH;

// Batch is a run of samples; the first is the last of the batch before.
struct Batch {
    float k[batch + 1], level[batch + 1];
};

struct Volume {
    cudaTextureObject_t texture;
    const unsigned char *distances; // null: skip nothing
    const float2 *ranges;

    __device__ float value(float3 p) const { return tex3D<float>(texture, p.x, p.y, p.z); }
};

// CellRay is a ray in units of cells.
struct CellRay {
    float3 origin, step, inverse, base;

    __device__ CellRay(const Ray &ray, int side) {
        const float scale = reciprocal(side);
        origin = (ray.origin - make_float3(.5f, .5f, .5f)) * scale;
        step = ray.step * scale;
        axis(origin.x, step.x, inverse.x, base.x);
        axis(origin.y, step.y, inverse.y, base.y);
        axis(origin.z, step.z, inverse.z, base.z);
    }

    static __device__ void axis(float origin, float step, float &inverse, float &base) {
        const bool moves = fabsf(step) > 1e-9f;
        inverse = moves ? reciprocal(step) : 0;
        base = moves ? ((step < 0) - origin) * inverse : infinity();
    }

    // The k at which the ray leaves the cells that are nearer to cell than distance.
    __device__ float exit(float3 cell, float distance) const {
        return fminf(fminf(cell.x * inverse.x + (distance * fabsf(inverse.x) + base.x),
                           cell.y * inverse.y + (distance * fabsf(inverse.y) + base.y)),
                     cell.z * inverse.z + (distance * fabsf(inverse.z) + base.z));
    }
};

// Rounds down to a cell from 0 to count - 1, as a float and as an int, without
// conversion instructions. A position on a boundary may go to either side.
INLINE float cell_along(float position, int count, int &index) {
    constexpr float shift = 0x1.8p23f;
    const float shifted = fminf(fmaxf(position - .5f, 0.f), count - 1) + shift;
    index = __float_as_int(shifted) - __float_as_int(shift);
    return shifted - shift;
}

// The first sample from k on that lies in a cell that matters; past last + 1 if none does.
template <class Mode> INLINE float skip(const Cast &c, const Volume &v, const Ray &ray, const CellRay &cells, const Mode &mode, float k) {
    do {
        const float3 p = along(cells.origin, cells.step, fminf(fmaxf(k, ray.first), ray.last));
        int3 i;
        const float3 cell = make_float3(cell_along(p.x, c.cells.count.x, i.x), cell_along(p.y, c.cells.count.y, i.y),
                                        cell_along(p.z, c.cells.count.z, i.z));
        const int index = index_of(i, c.cells.count);
        int distance = __ldg(v.distances + index);
        if (distance == 0 && !(distance = mode.ignores(c, v, index))) break;
        k = fmaxf(floorf(cells.exit(cell, distance)), k) + 1;
    } while (k < ray.last + 1);
    return k;
}

// Hands a mode the ray's batches until it is done. The map is read only while
// the mode is idle, so a volume with no empty space pays nothing for it.
template <class Mode> INLINE void march(const Cast &c, const Volume &v, const Ray &ray, Mode &mode) {
    const CellRay cells(ray, c.cells.side);
    Batch b;
    b.k[batch] = -1;
    float k = 0, carried = 0;
    do {
        if (mode.idle && v.distances) {
            const float before = skip(c, v, ray, cells, mode, k) - 1;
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
