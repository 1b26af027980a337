// Vertices as a caller keeps them: four columns, each with its own stride and type.
#pragma once
#include "../optional.cuh"
#include "../raycast/vector.cuh"
#include "../voxels/scalar.cuh"

// What a vertex has besides its position.
enum Payload { None, Value, Rgba };

struct Layout {
    long long count;
    long long stride[4]; // in bytes
    Basis basis[4];      // for columns of a wide type
    int scalar[4];
    int payload;
    long long radius_stride; // for the kernels that take radii
    int radius_scalar;
};

static __device__ bool is_finite(float3 p) { return is_finite(p.x) && is_finite(p.y) && is_finite(p.z); }

struct Source {
    const void *x, *y, *z, *w;
    const Layout &layout;

    __device__ float number(const void *column, int c, long long i) const {
        const char *p = (const char *)column + i * layout.stride[c];
        return layout.scalar[c] == F32 ? *(const float *)p : layout.basis[c].read(p, layout.scalar[c]);
    }

    __device__ double exact(const void *column, int c, long long i) const {
        return load<double>((const char *)column + i * layout.stride[c], layout.scalar[c]);
    }

    __device__ bool has_floats() const { return layout.scalar[0] == F32 && layout.scalar[1] == F32 && layout.scalar[2] == F32; }
    __device__ float3 position(long long i) const { return make_float3(number(x, 0, i), number(y, 1, i), number(z, 2, i)); }

    // It is 1 if there are no radii, and NaN for a point that has no size.
    __device__ float radius(const void *radii, long long i) const {
        if (!radii) return 1;
        const char *p = (const char *)radii + i * layout.radius_stride;
        const float r = layout.radius_scalar == F32 ? *(const float *)p : load(p, layout.radius_scalar);
        return r > 0 && is_finite(r) ? r : __int_as_float(0x7fc00000);
    }

    // The bits of a float, or RGBA bytes.
    __device__ unsigned payload(long long i) const {
        if (layout.payload != Rgba) return layout.payload == Value ? __float_as_uint(number(w, 3, i)) : 0;
        const unsigned char *bytes = (const unsigned char *)w + i * layout.stride[3];
        unsigned rgba = 0;
        for (int c = 0; c < 4; c++)
            rgba |= (layout.scalar[3] == U8 ? bytes[c] : unsigned(__saturatef(((const float *)bytes)[c]) * 255 + .5f)) << 8 * c;
        return rgba;
    }
};

#define SOURCE_PARAMETERS const void *x, const void *y, const void *z, const void *w, const Layout layout

static __device__ long long thread_index() { return (long long)blockIdx.x * blockDim.x + threadIdx.x; }
