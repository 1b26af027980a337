// A ray cut at the faces of the voxels, for where values jump there: without
// interpolation, and beside holes. Even samples would draw such a face in stripes.
#pragma once
#include "field.cuh"
#include "ray.cuh"

constexpr int no_face = -1;

// Piece is a stretch of a ray within one voxel.
struct Piece {
    float k[2], value[2];
    float before; // the value just before the piece, or its own at the start of a walk
    int face;     // the axis across which the ray entered the voxel, if it did so at k[0]
    bool first;   // of the ray
};

// Walker goes from voxel to voxel. It keeps its place, so that a face between two
// stretches is crossed exactly once.
struct Walker {
    float3 centre;
    float k = -1, before;
    int face;
    bool fresh;

    __device__ void start(const Cast &c, const Ray &ray, float from) {
        const float3 p = ray.at(from);
        centre = floor3(clamp3(p, c.box_min, c.box_max)) + splat(.5f);
        k = from, face = no_face, fresh = true;
        if (from != ray.first) return;
        // A ray that starts on the box starts on a face. Of those that it goes in by, that is the last it met.
        float least = 1.f / 16;
        auto side = [&](int axis, float at, float step, float low, float high) {
            const float since = (at - (step > 0 ? low : high)) * reciprocal(step);
            if (moves(step) && fabsf(since) < least) least = fabsf(since), face = axis;
        };
        side(0, p.x, ray.step.x, c.box_min.x, c.box_max.x);
        side(1, p.y, ray.step.y, c.box_min.y, c.box_max.y);
        side(2, p.z, ray.step.z, c.box_min.z, c.box_max.z);
    }

    static __device__ bool moves(float step) { return fabsf(step) > 1e-6f; }

    static __device__ float exit(float centre, float origin, float step) {
        return moves(step) ? (centre + copysignf(.5f, step) - origin) * reciprocal(step) : infinity();
    }

    // Hands a mode the pieces between two samples, and reports whether it wants more.
    template <class Field, class Mode> __device__ bool walk(const Cast &c, const Field &v, const Ray &ray, Mode &mode, float from, float to) {
        if (from != k) start(c, ray, from);
        while (k < to) {
            const float x = exit(centre.x, ray.origin.x, ray.step.x), y = exit(centre.y, ray.origin.y, ray.step.y),
                        z = exit(centre.z, ray.origin.z, ray.step.z), leave = fminf(x, fminf(y, z));
            const float end = fminf(leave, c.nearest ? to : fminf(floorf(k) + 1, to));
            if (end > k) {
                const float own = v.voxel(centre);
                Piece p = {{k, end}, {own, own}, before, face, k == ray.first};
                if (!c.nearest && is_finite(own)) {
                    p.value[0] = !fresh && is_finite(before) ? before : v.among_finite(ray.at(k));
                    p.value[1] = v.among_finite(ray.at(end));
                }
                if (fresh) p.before = p.value[0];
                if (!mode.take(c, v, ray, p)) return false;
                k = end, before = p.value[1], face = no_face, fresh = false;
            }
            if (leave <= k) {
                const int axis = leave == x ? 0 : leave == y ? 1 : 2;
                const float3 across = axis_vector(axis);
                centre = along(centre, across, copysignf(1.f, dot(across, ray.step)));
                face = axis;
            }
        }
        return true;
    }
};
