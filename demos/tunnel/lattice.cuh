// The solver. Air is 19 arrays of populations, one for each link from a cell to a neighbour or itself.
#pragma once
#include "grid.cuh"

// Link i ^ 1 is the opposite of link i, but for the last, which stays put.
template <int i = 0, class Visit> INLINE void each_link(Visit visit) {
    constexpr int half[10][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 0}, {1, -1, 0}, {1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1}, {0, 0, 0}};
    constexpr int sign = i % 2 ? -1 : 1, x = sign * half[i / 2][0], y = sign * half[i / 2][1], z = sign * half[i / 2][2];
    visit(i, make_int3(x, y, z), i < 6 ? 1 / 18.f : i < 18 ? 1 / 36.f : 1 / 3.f);
    if constexpr (i < 18) each_link<i + 1>(visit);
}

// A lambda that is inlined for each link has the link as a constant.
#define LINK(...) [&](__VA_ARGS__) __attribute__((always_inline))

struct Moments {
    float density;
    float3 velocity;
    float3 normal, shear; // of the viscous stress: xx, yy, zz and yz, zx, xy
};

INLINE float3 squares(float3 v) { return make_float3(v.x * v.x, v.y * v.y, v.z * v.z); }
INLINE float3 products(float3 v) { return make_float3(v.y * v.z, v.z * v.x, v.x * v.y); }
INLINE long long cells(const World &w) { return (long long)w.size.x * w.size.y * w.size.z; }

INLINE void store(float *air, const World &w, int cell, const Moments &m) {
    const float still = 1 - 1.5f * dot(m.velocity, m.velocity);
    each_link(LINK(int i, int3 link, float weight) {
        const float3 c = real(link);
        const float along = dot(c, m.velocity), stress = dot(squares(c), m.normal) + 2 * dot(products(c), m.shear);
        air[i * cells(w) + cell] = weight * (m.density * (still + 3 * along + 4.5f * along * along) + 4.5f * stress);
    });
}

// Velocities are kept in units of the wind's.
__global__ void begin(float *air, const float3 *velocity, World w) {
    if (int3 p; own_cell(w, p)) store(air, w, index(w, p.x, p.y, p.z), {1, velocity[index(w, p.x, p.y, p.z)] * wind});
}

// Streams and collides. What meets the body bounces back, and adds its momentum to the force.
__global__ void step(float *next, const float *air, const unsigned *cuts, float3 *velocity, float3 *force, World w) {
    int3 p;
    if (!own_cell(w, p)) return;
    const int cell = index(w, p.x, p.y, p.z);
    const unsigned cut = cuts[cell];
    Moments m = {};
    float3 push = {};
    each_link(LINK(int i, int3 link, float weight) {
        const bool bounces = cut >> (i ^ 1) & 1;
        const float f = air[bounces ? (i ^ 1) * cells(w) + cell : i * cells(w) + index(w, p.x - link.x, p.y - link.y, p.z - link.z)];
        const float3 c = real(link);
        if (bounces) push = push - c * (2 * (f - weight));
        m = {m.density + f, m.velocity + c * f, m.normal + squares(c) * f, m.shear + products(c) * f};
    });
    if (cut) atomicAdd(&force->x, push.x), atomicAdd(&force->y, push.y), atomicAdd(&force->z, push.z);

    m.velocity = m.velocity * (1 / m.density);
    m.normal = m.normal - squares(m.velocity) * m.density, m.shear = m.shear - products(m.velocity) * m.density;
    const float pressure = (m.normal.x + m.normal.y + m.normal.z) / 3; // dropping all of it damps sound
    m.normal = m.normal - make_float3(pressure, pressure, pressure);
    const float molecular = .5f + 3 * w.viscosity, stress = sqrtf(dot(m.normal, m.normal) + 2 * dot(m.shear, m.shear));
    const float relaxation = (molecular + sqrtf(molecular * molecular + .4f * stress / m.density)) / 2;

    const float depth = fmaxf(fmaxf(1 - p.x / (.03f * w.size.x), (p.x + 1 - .9f * w.size.x) / (.1f * w.size.x)), 0), held = depth * depth * depth;
    const float kept = (1 - 1 / relaxation) * (1 - held);
    m = {m.density + (1 - m.density) * held, m.velocity + (make_float3(wind, 0, 0) - m.velocity) * held, m.normal * kept, m.shear * kept};
    store(next, w, cell, m);
    velocity[cell] = m.velocity * (1 / wind);
}

// Marks the links that cross a triangle, at both their ends. The body needs no inside, so
// any mesh will do, a sheet too. The grid's y shares out the cells around each triangle.
__global__ void cut_links(unsigned *cuts, const float3 *corners, int triangles, World w) {
    const int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= triangles) return;
    const float3 a = corners[3 * t], b = corners[3 * t + 1], c = corners[3 * t + 2], normal = cross(b - a, c - a);
    if (!(dot(normal, normal) > 0)) return;
    auto least = [](float a, float b, float c) { return max(int(fminf(a, fminf(b, c))) - 1, 0); };
    auto most = [](float a, float b, float c, int n) { return min(int(fmaxf(a, fmaxf(b, c))) + 1, n - 1); };
    for (int x = least(a.x, b.x, c.x) + blockIdx.y * blockDim.y + threadIdx.y; x <= most(a.x, b.x, c.x, w.size.x); x += gridDim.y * blockDim.y)
        for (int y = least(a.y, b.y, c.y); y <= most(a.y, b.y, c.y, w.size.y); y++)
            for (int z = least(a.z, b.z, c.z); z <= most(a.z, b.z, c.z, w.size.z); z++) {
                const float3 p = make_float3(x, y, z);
                each_link([&](int i, int3 link, float) {
                    const float3 along = real(link);
                    if (i % 2 || (dot(p - a, normal) > 0) == (dot(p + along - a, normal) > 0)) return;
                    auto side = [&](float3 from, float3 to) { return dot(along, cross(from - p, to - from)) / dot(along, normal); };
                    if (fminf(side(a, b), fminf(side(b, c), side(c, a))) < -1e-4f) return;
                    atomicOr(cuts + index(w, x, y, z), 1u << i);
                    atomicOr(cuts + index(w, x + link.x, y + link.y, z + link.z), 1u << (i ^ 1));
                });
            }
}
