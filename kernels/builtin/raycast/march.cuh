// The walk along a ray that every mode shares.
#pragma once
#include "pieces.cuh"
#include "warp.cuh"

// Batch is a run of samples that are fetched together, to keep the texture unit
// busy. The first is the last of the batch before. Batches start at multiples of
// their size whether or not space is skipped, so skipping changes no arithmetic.
template <int Size, class Value = float> struct Batch {
    float k[Size + 1];
    Value value[Size + 1];

    __device__ bool all_finite() const {
        float sum = 0;
#pragma unroll
        for (int i = 0; i <= Size; i++) sum += value[i] * 0;
        return sum == 0;
    }

    // Leaves only the two steps from one sample on.
    template <class Field> __device__ void narrow(const Field &v, const Ray &ray, float from) {
#pragma unroll
        for (int i = 0; i <= Size; i++) {
            k[i] = fminf(fmaxf(from + min(i, 2), ray.first), ray.last);
            value[i] = i <= 2 ? v.sample(ray.at(k[i])) : value[2];
        }
    }
};

// BATCH is the size of a batch, given the best for a card. The CPU fetches eight samples in the time of two.
#ifdef __CUDA_ARCH__
#define BATCH(size) (size)
#else
#define BATCH(size) 8

// Fills in a batch's values at once, if its field can be read so. carried is the
// first, or null. That value is of no use if the second was skipped too.
INLINE bool fetch_together(const Dense &v, const Ray &ray, Batch<8> &b, const float *carried, bool second_skipped) {
    auto at = [&](const cugl::floats8 &k, float *values, int count) {
        const cugl::floats8 p[3] = {ray.origin.x + k * ray.step.x, ray.origin.y + k * ray.step.y, ray.origin.z + k * ray.step.z};
        cugl::floats8 fetched;
        cugl::fetch8(v.texture, p, fetched, count);
        memcpy(values, &fetched, count * sizeof(float));
    };
    at(cugl::floats8{b.k[1], b.k[2], b.k[3], b.k[4], b.k[5], b.k[6], b.k[7], b.k[8]}, b.value + 1, 8);
    if (carried) b.value[0] = *carried;
    else if (second_skipped) b.value[0] = b.value[1];
    else at(b.k[0] + cugl::floats8{}, b.value, 1); // rounded as a carried one is
    return true;
}
template <class Field, int Size, class Value> INLINE bool fetch_together(const Field &, const Ray &, Batch<Size, Value> &, const Value *, bool) { return false; }
#endif

// Maps are those of skipping.cuh.
struct Maps {
    const unsigned char *distances; // null: skip nothing
    const float2 *ranges;
    float3 origin; // of the first cell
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
    unsigned first; // takes the cells' bits to an index in the ray's map of distances

    __device__ Tracks(const Cast &c, const Maps &maps, const Ray &ray) : Tracks(c, ray, ray.origin - maps.origin, reciprocal(c.cells.side)) {}
    __device__ Tracks(const Cast &c, const Ray &ray, float3 origin, float per_voxel)
        : x(origin.x, ray.step.x, c.cells.count.x, per_voxel), y(origin.y, ray.step.y, c.cells.count.y, per_voxel),
          z(origin.z, ray.step.z, c.cells.count.z, per_voxel),
          first(((ray.step.x < 0) | (ray.step.y < 0) << 1 | (ray.step.z < 0) << 2) * c.octant_cells - flatten(c, 0x1p23f, 0x1p23f, 0x1p23f)) {}

    static __device__ unsigned flatten(const Cast &c, float x, float y, float z) {
        return (__float_as_uint(z) * c.cells.count.y + __float_as_uint(y)) * c.cells.count.x + __float_as_uint(x);
    }
};

// Reports whether the sample next lies in a cell that matters. If not, it moves next past those that cannot.
template <class Mode> INLINE bool look(const Cast &c, const Maps &maps, const Ray &ray, const Tracks &t, const Mode &mode, float &next) {
    const float at = fminf(fmaxf(next, ray.first), ray.last), x = t.x.cell(at), y = t.y.cell(at), z = t.z.cell(at);
    const unsigned cell = t.flatten(c, x, y, z);
    int distance = __ldg(maps.distances + (cell + t.first));
    const bool found = distance == 0 && !(distance = mode.ignores(c, maps, cell - t.flatten(c, 0x1p23f, 0x1p23f, 0x1p23f)));
    const float past = fmaxf(floorf(fminf(fminf(t.x.exit(x, distance), t.y.exit(y, distance)), t.z.exit(z, distance))), next) + 1;
    if (!found) next = past < ray.last + 1 ? past : infinity();
    return found;
}

// Moves next on towards the first sample that lies in a cell that matters, or to
// infinity if none does, and returns the least such sample of the warp. A lane
// goes no further than that, and takes up its search again when the warp does.
template <class Mode> INLINE float skip(const Cast &c, const Maps &maps, const Ray &ray, const Tracks &t, const Mode &mode, float &next) {
    float least = infinity();
    do {
        bool found = false;
        if (next < least) found = look(c, maps, ray, t, mode, next);
        if (any_lane(found)) least = least_of_lanes(found ? next : least);
    } while (any_lane(next < least));
    return least;
}

// Tells a field that cares where the middle of the next batch is.
template <class Field> INLINE void approach(const Field &, float3) {}

// Hands a mode the ray's batches until it is done. Every lane of a warp must call
// it, also those that have no ray. Samples before from do not matter.
//
// The lanes stay at one k, and skip only when all are idle. On their own they fall
// out of step, and then each one's search holds up the sampling of the rest. A
// volume with no empty space never reads the map.
//
// A careful field hands over pieces in place of each pair of steps that comes near a hole.
template <class Field, class Mode>
INLINE void march(const Cast &c, const Field &v, const Maps &maps, const Ray &ray, bool hit, Mode &mode, float from = 0) {
    const Tracks tracks(c, maps, ray);
    constexpr int batch = Mode::batch;
    float k = 0, next = hit ? from : infinity(); // no sample between them matters
    using Value = decltype(v.sample(ray.origin));
    Value carried = {};
    float carried_k = -1;
    Walker walker;
    do {
        if (!any_lane(next < infinity() && !mode.idle) && maps.distances) {
            next = fmaxf(next, k);
            const float before = skip(c, maps, ray, tracks, mode, next) - 1;
            if (before == infinity()) return;
            k = fmaxf(k, floorf(before * (1.f / batch)) * batch);
        }
        if (next - 1 < k + batch) {
            Batch<batch, Value> b;
            b.k[0] = fmaxf(k, ray.first);
#pragma unroll
            for (int i = 1; i <= batch; i++) b.k[i] = fminf(k + i, ray.last);
            approach(v, ray.at(.5f * (b.k[0] + b.k[batch])));
            const bool sampled = !Field::careful || !c.nearest;
#ifndef __CUDA_ARCH__
            if (fetch_together(v, ray, b, b.k[0] == carried_k ? &carried : nullptr, k + 1 < next)) carried = b.value[batch];
            else
#endif
            if (sampled) {
                b.value[0] = b.k[0] == carried_k ? carried : v.sample(ray.at(b.k[0]));
#pragma unroll
                for (int i = 1; i <= batch; i++) b.value[i] = v.sample(ray.at(b.k[i]));
                carried = b.value[batch];
            }
            carried_k = b.k[batch];
            bool more;
            if constexpr (Field::careful) {
                const bool in_pairs = sampled && !b.all_finite();
#pragma unroll 1
                for (float pair = k;; pair += 2) {
                    if (in_pairs) b.narrow(v, ray, pair);
                    more = sampled && b.all_finite() ? mode.take(c, v, ray, b) : walker.walk(c, v, ray, mode, b.k[0], b.k[batch]);
                    if (!in_pairs || !more || b.k[batch] == carried_k) break;
                }
            } else {
                more = mode.take(c, v, ray, b);
            }
            if (!more || carried_k == ray.last) next = infinity();
        }
        k += batch;
    } while (any_lane(next < infinity()));
}
