// Packing vertices for OpenGL, measuring them, and drawing them as points.
#include "resolve.cuh"

// A position that is not finite becomes NaN along every axis.
__global__ void pack(SOURCE_PARAMETERS, float4 *packed) {
    const Source source = {x, y, z, w, layout};
    const long long i = thread_index();
    if (i >= layout.count) return;
    float3 p = source.position(i);
    if (!is_finite(p)) p.x = p.y = p.z = __int_as_float(0x7fc00000);
    packed[i] = make_float4(p.x, p.y, p.z, __uint_as_float(source.payload(i)));
}

// ranks starts zeroed. For x, y, z and the value it gets the rank of the negated
// least, then of the greatest.
__global__ void measure(SOURCE_PARAMETERS, unsigned *ranks) {
    const Source source = {x, y, z, w, layout};
    unsigned own[8] = {};
    auto include = [&](int c, float f) { own[2 * c] = max(own[2 * c], rank(-f)), own[2 * c + 1] = max(own[2 * c + 1], rank(f)); };
    for (long long i = thread_index(); i < layout.count; i += (long long)gridDim.x * blockDim.x) {
        const float3 p = source.position(i);
        if (!is_finite(p)) continue;
        include(0, p.x), include(1, p.y), include(2, p.z);
        if (layout.payload != Value) continue;
        if (const float value = __uint_as_float(source.payload(i)); is_finite(value)) include(3, value);
    }
    for (int i = 0; i < 8; i++)
        if (own[i] > ranks[i]) atomicMax(&ranks[i], own[i]);
}
