// Cells have their centres at whole coordinates. In the world the tunnel is 1 across.
#pragma once
#define INLINE static __device__ __forceinline__

struct World {
    int3 size;
    float viscosity; // in cells and steps
    float travel;    // the cells that the wind crosses in a frame
    float3 nose, tail; // of the body, in the world
    unsigned frame;
};

constexpr float wind = .1f; // in cells a step

INLINE float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
INLINE float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
INLINE float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
INLINE float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float3 cross(float3 a, float3 b) { return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }
INLINE float3 real(int3 p) { return make_float3(p.x, p.y, p.z); }

INLINE bool own_cell(const World &w, int3 &p) {
    p = make_int3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z);
    return p.x < w.size.x && p.y < w.size.y && p.z < w.size.z;
}

// The cell may lie just outside the box.
INLINE int index(const World &w, int x, int y, int z) {
    auto wrap = [](int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; };
    return (wrap(z, w.size.z) * w.size.y + wrap(y, w.size.y)) * w.size.x + wrap(x, w.size.x);
}

template <class T> INLINE T interpolate(const T *field, const World &w, float3 p) {
    auto split = [](float &f, int n) {
        f = fminf(fmaxf(f, 0), n - 1);
        const int whole = f;
        f -= whole;
        return whole;
    };
    const int x = split(p.x, w.size.x), y = split(p.y, w.size.y), z = split(p.z, w.size.z);
    auto row = [&](int j, int k) { return field[index(w, x, j, k)] * (1 - p.x) + field[index(w, x + 1, j, k)] * p.x; };
    auto plane = [&](int k) { return row(y, k) * (1 - p.y) + row(y + 1, k) * p.y; };
    return plane(z) * (1 - p.z) + plane(z + 1) * p.z;
}
