// Reading a volume's voxels. A voxel that is NaN or infinite is a hole: it fills
// its own cube, and has no part in what is interpolated around it.
#pragma once
#include "vector.cuh"

// Logarithm takes a reading to the base-2 logarithm of reading * scale + bias.
// With a scale of 0 it leaves the reading alone.
struct Logarithm {
    float scale, bias;

    __device__ float operator()(float reading) const {
        if (scale == 0) return reading;
        const float value = reading * scale + bias;
        return value <= 0 ? -infinity() : __log2f(value);
    }
};

// Central differences, two voxels wide.
template <class Field> INLINE float3 central_differences(const Field &v, float3 p) {
    const float3 x = axis_vector(0), y = axis_vector(1), z = axis_vector(2);
    return make_float3(v.sample(p + x) - v.sample(p - x), v.sample(p + y) - v.sample(p - y), v.sample(p + z) - v.sample(p - z));
}

// Dense reads a volume that has no holes.
struct Dense {
    static constexpr bool careful = false;
    cudaTextureObject_t texture;
    cudaTextureObject_t shadows; // the light that reaches it, or null for all

    __device__ float sample(float3 p) const { return tex3D<float>(texture, p.x, p.y, p.z); }
    __device__ float value(float3 p) const { return sample(p); }
#ifdef __CUDA_ARCH__
    __device__ float3 differences(float3 p) const { return central_differences(*this, p); }
#else
    float3 differences(float3 p) const {
        using cugl::floats8;
        const floats8 around[3] = {p.x + floats8{1, -1}, p.y + floats8{0, 0, 1, -1}, p.z + floats8{0, 0, 0, 0, 1, -1}};
        floats8 v;
        cugl::fetch8(texture, around, v, 6);
        return make_float3(v[0] - v[1], v[2] - v[3], v[4] - v[5]);
    }
#endif
};

// Whole says where a position is in a texture that holds all the voxels.
struct Whole {
    __device__ float3 operator()(float3 p) const { return p; }
    __device__ float read(cudaTextureObject_t texture, float3 p) const { return Dense{texture}.sample(p); }
};

// CarefulIn reads any volume. Its texture may be the unfiltered one.
template <class Where> struct CarefulIn : Dense {
    static constexpr bool careful = true;
    cudaTextureObject_t unfiltered;
    Logarithm log;
    Where where;

    __device__ float sample(float3 p) const { return log(where.read(texture, p)); }
    __device__ float voxel(float3 p) const { return log(where.read(unfiltered, p)); }

    // Interpolates among the finite voxels, for a point in the cube of one.
    __device__ float among_finite(float3 p) const {
        const float plain = sample(p);
        if (is_finite(plain)) return plain;
        const float3 low = floor3(p - splat(.5f)) + splat(.5f), share = p - low;
        float sum = 0, weights = 0;
#pragma unroll 1
        for (int i = 0; i < 8; i++) {
            const float3 side = make_float3(i & 1, i >> 1 & 1, i >> 2);
            const float value = voxel(low + side);
            const float weight = fabsf(1 - side.x - share.x) * fabsf(1 - side.y - share.y) * fabsf(1 - side.z - share.z);
            if (is_finite(value)) sum += weight * value, weights += weight;
        }
        return sum / weights;
    }

    __device__ float value(float3 p) const {
        const float own = voxel(p);
        return is_finite(own) ? among_finite(p) : own;
    }

    // Beside a hole, the difference is taken on the other side.
    __device__ float3 differences(float3 p) const {
        float3 d = central_differences(*this, p);
        if (is_finite(d.x + d.y + d.z)) return d;
        d = splat(0);
        float here = 0, ahead = 0;
#pragma unroll 1
        for (int i = -1; i < 6; i++) { // the middle, then ahead and behind along each axis
            const float3 axis = axis_vector(i >> 1);
            const float there = value(along(p, axis, i & 1 ? -1 : 1));
            if (i < 0) here = there;
            else if (!(i & 1)) ahead = there;
            else if (is_finite(ahead)) d = along(d, axis, is_finite(there) ? ahead - there : 2 * (ahead - here));
            else if (is_finite(there)) d = along(d, axis, 2 * (here - there));
        }
        return d;
    }
};

using Careful = CarefulIn<Whole>;
