// The nearest glyph or tube at one pixel. The shaders draw the same shapes.
#pragma once
#include "pose.cuh"

typedef unsigned long long Key; // the bits of a distance, and then a vertex; it starts with every bit set

// Ray has a space of its own, in which it starts at the origin and runs along z.
struct Ray {
    Transform space;
    float limit; // of the distance
};

// A miss is a distance that is negative or NaN.
INLINE void report(Key *nearest, const Ray &ray, float distance, unsigned vertex) {
    if (distance >= 0 && distance <= ray.limit) atomicMin(nearest, (Key)__float_as_uint(fabsf(distance)) << 32 | vertex);
}

INLINE float3 xyz(float4 v) { return make_float3(v.x, v.y, v.z); }

// How far from a point, along a unit direction, a line enters the unit ball.
INLINE float enter_ball(float3 from, float3 direction) {
    const float middle = -dot(from, direction);
    const float3 closest = along(from, direction, middle);
    return middle - sqrtf(1 - dot(closest, closest));
}

// As the uniforms of glyph.glsl.
struct Sizing {
    float size;
    int by_length, aimed;
};

// Placed is a glyph in the ray's space.
struct Placed {
    float3 centre, axes[3]; // the longest of which is 1
    float size;

    __device__ Placed(const Ray &ray, const Sizing &s, float4 vertex, const Pose &pose) : centre(ray.space(xyz(vertex))) {
        const float factor = s.size * (s.by_length ? pose.magnitude : !s.aimed || pose.magnitude > 0);
        size = 0;
        for (int k = 0; k < 3; k++) axes[k] = times(ray.space.rows, pose.axes[k] * factor), size = fmaxf(size, sqrtf(dot(axes[k], axes[k])));
        for (float3 &axis : axes) axis = axis * (1 / size);
    }

    __device__ float3 operator()(float3 p) const { return along(centre, axes[0] * p.x + axes[1] * p.y + axes[2] * p.z, size); }
};

__global__ void meet_ellipsoids(Key *nearest, const float4 *vertices, const Pose *poses, int count, const Sizing sizing, const Ray ray) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Placed g(ray, sizing, vertices[i], poses[i]);
    const float3 adjugate[3] = {cross(g.axes[1], g.axes[2]), cross(g.axes[2], g.axes[0]), cross(g.axes[0], g.axes[1])};
    const float to_ball = 2 / dot(adjugate[0], g.axes[0]);
    const float3 from = times(adjugate, make_float3(-g.centre.x, -g.centre.y, 0) * (1 / g.size)) * to_ball;
    const float3 step = times(adjugate, axis_vector(2)) * to_ball;
    const float stretch = 1 / sqrtf(dot(step, step));
    report(nearest, ray, g.centre.z + enter_ball(from, step * stretch) * stretch * g.size, i);
}

struct Model {
    float3 origin; // that its corners are counted from
    float reach;   // of its furthest corner from 0
    int triangles;
};

// The grid's y shares out each glyph's triangles.
__global__ void meet_meshes(Key *nearest, const float4 *vertices, const Pose *poses, int count, const Sizing sizing, const Ray ray,
                            const float4 *corners, const unsigned *indices, const Model model) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Placed g(ray, sizing, vertices[i], poses[i]);
    if (!(hypotf(g.centre.x, g.centre.y) <= 1.74f * g.size * model.reach)) return; // a shear stretches by at most the root of 3
    for (unsigned t = blockIdx.y * blockDim.y + threadIdx.y; t < model.triangles; t += gridDim.y * blockDim.y) {
        float3 p[3];
#pragma unroll
        for (int c = 0; c < 3; c++) p[c] = g(xyz(corners[indices[3 * t + c]]) + model.origin);
        // The products are exact, so two triangles agree on which side of their edge the ray is.
        auto side = [](float3 a, float3 b) { return double(a.x) * b.y - double(a.y) * b.x; };
        const double u = side(p[1], p[2]), v = side(p[2], p[0]), w = side(p[0], p[1]), whole = u + v + w;
        if (u * whole >= 0 && v * whole >= 0 && w * whole >= 0) report(nearest, ray, (u * p[0].z + v * p[1].z + w * p[2].z) / whole, i);
    }
}

struct Tubes {
    float3 least_radius_slope; // with the next, the least radius at a position
    float least_radius, radius;
    int segments, strip, arrows; // as in tube.vert
};

// Segment is a line of sight beside a tube's segment, in radii from its start, along it and across it.
struct Segment {
    float length, from_along, step_along;
    float3 from_across, step_across;

    __device__ float enter_capsule(float3 axis) const {
        const float slant = fmaxf(dot(step_across, step_across), 1e-12f), middle = -dot(from_across, step_across) / slant;
        const float3 closest = along(from_across, step_across, middle);
        const float t = middle - sqrtf((1 - dot(closest, closest)) / slant), x = from_along + t * step_along;
        if (!(x < 0 || x > length)) return t;
        return enter_ball(along(from_across, axis, x < 0 ? from_along : from_along - length), axis_vector(2));
    }

    __device__ float enter_cone() const {
        const float base = fmaxf(2, .4f * length), to_base = -from_along / step_along;
        const float3 on_base = along(from_across, step_across, to_base);
        if (step_along > 0 && dot(on_base, on_base) <= base * base) return to_base;
        const float width = base * (1 - from_along / length), widening = -base * step_along / length;
        const float a = dot(step_across, step_across) - widening * widening, b = dot(from_across, step_across) - width * widening;
        const float c = dot(from_across, from_across) - width * width, root = sqrtf(b * b - a * c);
        const float t = b < 0 ? c / (root - b) : -(b + root) / a, x = from_along + t * step_along;
        return x >= 0 && x <= length ? t : -infinity();
    }
};

__global__ void meet_tubes(Key *nearest, const float4 *vertices, const Tubes tubes, const Ray ray) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, first = i + i / (tubes.strip - 1);
    if (i >= tubes.segments) return;
    const float3 start = xyz(vertices[first]), end = xyz(vertices[first + 1]), a = ray.space(start), b = ray.space(end);
    if (!is_finite(a.x + b.x)) return;
    const float radius = fmaxf(tubes.radius, tubes.least_radius + fminf(dot(tubes.least_radius_slope, start), dot(tubes.least_radius_slope, end)));
    const float3 run = (b - a) * (1 / radius), from = make_float3(-a.x, -a.y, 0) * (1 / radius);
    const float length = sqrtf(dot(run, run));
    const float3 axis = length > 1e-6f ? run * (1 / length) : axis_vector(0);
    const Segment s = {length, dot(from, axis), axis.z, along(from, axis, -dot(from, axis)), along(axis_vector(2), axis, -axis.z)};
    const float t = tubes.arrows && i % 2 ? s.enter_cone() : s.enter_capsule(axis);
    report(nearest, ray, a.z + t * radius, first + (s.from_along + t * s.step_along > length / 2));
}
