// Arrows and streamlines of a vector field, as strips of vertices that carry the
// speed. Positions, vectors and lengths are the layer's, and not counted in voxels.
// NaN ends a strip.
#include "../raycast/vector.cuh"

// Triples of floats or doubles, or pairs whose third is 0.
struct Triples {
    long long stride[3]; // in bytes
    int size[3];
    short doubles, pairs;
};

struct Trace {
    Triples field, seeds; // seeds with no stride lie on a grid
    double origin[3];     // that positions are counted from, but for those of listed seeds
    Transform to_voxels, from_voxels; // whose centres are at whole coordinates
    float gaps[3];        // of the grid of seeds, in voxels
    float spacing;        // of that grid
    float scale;          // a streamline's step, or an arrow's length for each unit of speed
    int count, vertices;  // strips, and the length of each
};

INLINE float not_a_number() { return __int_as_float(0x7fc00000); }
INLINE float4 no_vertex() { return make_float4(not_a_number(), not_a_number(), not_a_number(), not_a_number()); }
INLINE float4 vertex(float3 p, float speed) { return make_float4(p.x, p.y, p.z, speed); }

// Squaring in float would lose speeds under 1e-19 and over 1e19.
INLINE float speed_of(float3 v) {
    const float most = fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), 1e-37f));
    v = v * (1 / most);
    return most * sqrtf(dot(v, v));
}

template <class T> INLINE float3 triple(const void *base, const Triples &t, int x, int y, int z) {
    const T *p = (const T *)((const char *)base + x * t.stride[0] + y * t.stride[1] + z * t.stride[2]);
    return make_float3(p[0], p[1], t.pairs ? 0 : p[2]);
}

// The voxels on both sides of a coordinate. One with no weight is not read, as it may be NaN.
struct Span {
    int low, high;
    float weight;
};

INLINE Span span(float at, int size) {
    at = fminf(fmaxf(at, 0.f), size - 1);
    const int low = min(int(at), size - 1);
    return {low, min(low + (at > low), size - 1), at - low};
}

INLINE float3 blend(float3 a, float3 b, float weight) { return along(a, b - a, weight); }

template <class T> INLINE float3 trilinear(const void *field, const Triples &t, float3 p) {
    const Span x = span(p.x, t.size[0]), y = span(p.y, t.size[1]), z = span(p.z, t.size[2]);
    auto row = [&](int j, int k) { return blend(triple<T>(field, t, x.low, j, k), triple<T>(field, t, x.high, j, k), x.weight); };
    auto plane = [&](int k) { return blend(row(y.low, k), row(y.high, k), y.weight); };
    return blend(plane(z.low), plane(z.high), z.weight);
}

// The field's direction and speed. Both are NaN where it is zero or not finite.
struct Heading {
    float3 direction;
    float speed;
};

INLINE Heading heading(const void *field, const Trace &t, float3 p) {
    p = t.to_voxels(p);
    const float3 v = t.field.doubles ? trilinear<double>(field, t.field, p) : trilinear<float>(field, t.field, p);
    float speed = speed_of(v);
    if (!(speed > 1e-37f && speed < infinity())) speed = not_a_number();
    return {v * (1 / speed), speed};
}

INLINE bool inside(const Trace &t, float3 p) {
    const int *size = t.field.size;
    p = t.to_voxels(p);
    return p.x >= -.5f && p.y >= -.5f && p.z >= -.5f && p.x <= size[0] - .5f && p.y <= size[1] - .5f && p.z <= size[2] - .5f;
}

// A pair lies in the plane of the first voxels.
template <class T> INLINE float3 listed_seed(const void *seeds, const Trace &t, int i) {
    const T *p = (const T *)((const char *)seeds + i * t.seeds.stride[0]);
    return make_float3(p[0] - t.origin[0], p[1] - t.origin[1], t.seeds.pairs ? t.from_voxels.shift.z : p[2] - t.origin[2]);
}

INLINE float3 seed(const void *seeds, const Trace &t, int i) {
    const Triples &s = t.seeds;
    if (s.stride[0]) return s.doubles ? listed_seed<double>(seeds, t, i) : listed_seed<float>(seeds, t, i);
    auto centred = [&](int axis, int n) { return .5f * (t.field.size[axis] - 1) + (n - .5f * (s.size[axis] - 1)) * t.gaps[axis]; };
    return t.from_voxels(make_float3(centred(0, i % s.size[0]), centred(1, i / s.size[0] % s.size[1]), centred(2, i / s.size[0] / s.size[1])));
}

// Each arrow is a tail, a neck and a tip, with its middle at the seed.
__global__ void arrows(float4 *strips, const void *field, const void *seeds, Trace t) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= t.count) return;
    const float3 p = seed(seeds, t, i);
    const Heading h = heading(field, t, p);
    const float length = t.scale ? t.scale * h.speed : .8f * t.spacing;
    const bool shown = inside(t, p) && h.speed > 0 && fabsf(length) < infinity();
    const float shares[3] = {-.5f, .15f, .5f};
    for (int k = 0; k < 3; k++) strips[3ll * i + k] = shown ? vertex(along(p, h.direction, shares[k] * length), h.speed) : no_vertex();
}

// Fourth-order Runge-Kutta on the field's direction, so that steps are equally long.
__global__ void streamlines(float4 *strips, const void *field, const void *seeds, Trace t) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= t.count) return;
    float4 *next = strips + (long long)i * t.vertices, *const end = next + t.vertices;
    for (float3 p = seed(seeds, t, i); next < end && inside(t, p);) {
        const Heading first = heading(field, t, p);
        if (!(first.speed > 0)) break;
        *next++ = vertex(p, first.speed);
        float3 slope = first.direction, sum = slope;
        for (int stage = 0; stage < 3; stage++) {
            slope = heading(field, t, along(p, slope, stage < 2 ? t.scale / 2 : t.scale)).direction;
            sum = along(sum, slope, stage < 2 ? 2 : 1);
        }
        // The slopes cancel around a sink, and are NaN beside a hole.
        if (!(dot(sum, sum) > 9)) break;
        p = along(p, sum, t.scale / 6);
    }
    while (next < end) *next++ = no_vertex();
}
