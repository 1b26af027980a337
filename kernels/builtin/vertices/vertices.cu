// Packing vertices for OpenGL, measuring and picking them, and drawing them as points.
#include "pick.cuh"
#include "resolve.cuh"
#include "sphere_light.cuh"

// A position that is not finite becomes NaN along every axis.
__global__ void pack(SOURCE_PARAMETERS, float4 *packed) {
    const Source source = {x, y, z, w, layout};
    const long long i = thread_index();
    if (i >= layout.count) return;
    float3 p = source.position(i);
    if (!is_finite(p)) p.x = p.y = p.z = __int_as_float(0x7fc00000);
    packed[i] = make_float4(p.x, p.y, p.z, __uint_as_float(source.payload(i)));
}

__global__ void pack_radii(const void *radii, const Layout layout, float *packed) {
    if (const long long i = thread_index(); i < layout.count) packed[i] = Source{0, 0, 0, 0, layout}.radius(radii, i);
}

__global__ void measure_radii(const void *radii, const Layout layout, Ends *ends) {
    Ends own = {};
    for (long long i = thread_index(); i < layout.count; i += (long long)gridDim.x * blockDim.x) own.add(Source{0, 0, 0, 0, layout}.radius(radii, i));
    own.add_to(ends);
}

// Finds the ends of x, y, z and those values that lie above one.
__global__ void measure(SOURCE_PARAMETERS, double above, Ends *ends) {
    const Source source = {x, y, z, w, layout};
    Ends own[4] = {};
    for (long long i = thread_index(); i < layout.count; i += (long long)gridDim.x * blockDim.x) {
        const double p[3] = {source.exact(x, 0, i), source.exact(y, 1, i), source.exact(z, 2, i)};
        if (!is_finite(make_float3(p[0], p[1], p[2]))) continue;
        own[0].add(p[0]), own[1].add(p[1]), own[2].add(p[2]);
        if (layout.payload == Value && source.exact(w, 3, i) > above) own[3].add(source.exact(w, 3, i));
    }
#pragma unroll
    for (int i = 0; i < 4; i++) own[i].add_to(ends + i);
}
