// Turns a program's directions, quaternions and scales into a matrix for each glyph.
#pragma once
#include "../optional.cuh"
#include "../raycast/vector.cuh"
#include "../voxels/scalar.cuh"

// glyph.glsl has this too.
struct Pose {
    float3 axes[3];  // where the shape's x, y and z go
    float magnitude; // of its direction, or 1 if it has none
    double x;        // of its position, or NaN if the glyph is to be skipped
};

// Numbers is an array whose elements each have some numbers, or none if it is absent.
struct Numbers {
    long long stride; // in bytes
    int scalar;
    short bytes, count;

    __device__ double at(const void *base, int i, int k = 0) const {
        return k < count ? load<double>((const char *)base + i * stride + k * bytes, scalar) : 0;
    }
};

enum Turning { unturned, by_direction, by_xyzw, by_wxyz };

struct Posing {
    Numbers position[3], turns, scales;
    Turning turning;
    int count;
};

// Survey is of the glyphs that are not skipped, and starts zeroed.
struct Survey {
    unsigned count;
    float scale, magnitude; // the greatest
};

// x goes along the direction, and y stays level, so that the shape's +z is up.
INLINE void aim(Pose &pose, double x, double y, double z) {
    const double level = sqrt(x * x + y * y), length = sqrt(x * x + y * y + z * z);
    pose.magnitude = length;
    if (length == 0) return;
    pose.axes[0] = make_float3(x / length, y / length, z / length);
    if (level > 0) pose.axes[1] = make_float3(-y / level, x / level, 0);
    pose.axes[2] = cross(pose.axes[0], pose.axes[1]);
}

// The quaternion may have any length but 0, which gives NaN.
INLINE void turn(Pose &pose, double x, double y, double z, double w) {
    const double unit = 1 / sqrt(x * x + y * y + z * z + w * w);
    const float3 v = make_float3(x * unit, y * unit, z * unit);
    for (float3 &axis : pose.axes) axis = along(axis, cross(v, along(cross(v, axis), axis, w * unit)), 2);
}

// No side is thinner than this share of the longest, so that a disc still has normals and an inverse.
constexpr float thinnest = 1e-4f;

__global__ void find_poses(Pose *poses, const void *x, const void *y, const void *z, Optional<const void *> turns, Optional<const void *> scales,
                           const Posing p, Optional<Survey *> survey) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= p.count) return;
    Pose pose = {{axis_vector(0), axis_vector(1), axis_vector(2)}, 1, p.position[0].at(x, i)};
    auto t = [&](int k) { return p.turns.at(turns, i, k); };
    if (p.turning == by_direction) aim(pose, t(0), t(1), t(2));
    if (p.turning == by_xyzw) turn(pose, t(0), t(1), t(2), t(3));
    if (p.turning == by_wxyz) turn(pose, t(1), t(2), t(3), t(0));

    bool usable = is_finite(pose.x) && is_finite(p.position[1].at(y, i)) && is_finite(p.position[2].at(z, i)) && is_finite(pose.magnitude);
    float sides[3], longest = 0;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        sides[k] = p.scales.count ? p.scales.at(scales, i, p.scales.count > 1 ? k : 0) : 1;
        usable = usable && is_finite(sides[k]) && is_finite(dot(pose.axes[k], pose.axes[k]));
        longest = fmaxf(longest, fabsf(sides[k]));
    }
#pragma unroll
    for (int k = 0; k < 3; k++) pose.axes[k] = pose.axes[k] * copysignf(fmaxf(fabsf(sides[k]), thinnest * longest), sides[k]);
    if (!usable) pose.x = __int_as_float(0x7fc00000);
    poses[i] = pose;
    if (!survey || !usable) return;
    atomicAdd(&survey->count, 1u);
    atomicMax((unsigned *)&survey->scale, __float_as_uint(longest));
    atomicMax((unsigned *)&survey->magnitude, __float_as_uint(pose.magnitude));
}
