// What makes the flow visible.
#pragma once
#include "lattice.cuh"

// Smoke comes off the rear of the body. Swirl is the root of the
// Q criterion, which is above 0 where rotation outweighs strain, in winds per width of the tunnel.
__global__ void mark(float *next_smoke, float *swirl, const float *smoke, const float3 *velocity, const unsigned *cuts, World w) {
    int3 p;
    if (!own_cell(w, p)) return;
    const int cell = index(w, p.x, p.y, p.z);
    float3 x = {}, y = {}, z = {}; // the slopes, which are smoother for coming from every neighbour
    each_link(LINK(int, int3 link, float weight) {
        const float3 v = velocity[index(w, p.x + link.x, p.y + link.y, p.z + link.z)] * (3 * weight * w.size.y);
        x = x + v * link.x, y = y + v * link.y, z = z + v * link.z;
    });
    const float q = -(x.x * x.x + y.y * y.y + z.z * z.z) / 2 - (x.y * y.x + y.z * z.y + z.x * x.z);
    const float fade = __saturatef(5 * (.92f - float(p.x) / w.size.x));
    swirl[cell] = cuts[cell] ? 0 : sqrtf(fmaxf(q, 0)) * fade;
    const float carried = interpolate(smoke, w, real(p) - velocity[cell] * w.travel);
    const bool smoulders = cuts[cell] && p.x > (.87f * w.tail.x + .13f * w.nose.x) * w.size.y - 1;
    next_smoke[cell] = smoulders ? 1 : p.x == 0 ? 0 : carried * powf(fade, w.travel / 16);
}

// From 0 to 1.
INLINE float chance(unsigned &state) {
    state = state * 747796405 + 2891336453;
    const unsigned bits = (state >> ((state >> 28) + 4) ^ state) * 277803737;
    return (bits ^ bits >> 22) * 0x1p-32f;
}

// Tracers set out in a sheet that meets the body. Each starts again after a fixed time, since some get caught.
__global__ void carry(float3 *places, float3 *directions, int count, const float3 *velocity, World w) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const unsigned life = .85f * w.size.x / w.travel, age = (w.frame + (unsigned long long)i * life / count) % life;
    unsigned state = i * 2654435761u + w.frame;
    float3 p = places[i];
    if (age == 0 || w.frame == 0) {
        const float across = chance(state) - .5f, up = chance(state) - .5f;
        p = make_float3(age * w.travel / w.size.y, w.nose.y + .5f * across, w.nose.z - .04f - .55f * fabsf(across) + .03f * up);
    }
    auto at = [&](float3 place) { return interpolate(velocity, w, place * w.size.y); };
    directions[i] = at(p + at(p) * (w.travel / w.size.y / 2));
    places[i] = p + directions[i] * (w.travel / w.size.y);
}
