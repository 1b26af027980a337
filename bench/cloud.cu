// Each point depends only on a hash of its index, so neighbours in memory are
// unrelated in space. They fill a lumpy ellipsoid evenly, or lie on its skin;
// w is the height of the lump.
__global__ void scatter(float4 *points, long long n, int solid) {
    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned long long h = (i + 1) * 0x9e3779b97f4a7c15;
    h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9;
    h = (h ^ h >> 27) * 0x94d049bb133111eb;
    h ^= h >> 31;
    auto uniform = [&](int part) { return ((h >> 21 * part & 0x1fffff) + .5f) * 0x1p-21f; };
    const float y = 2 * uniform(0) - 1, ring = sqrtf(1 - y * y), turn = 6.2831853f * uniform(1);
    const float x = ring * cosf(turn), z = ring * sinf(turn), lump = sinf(9 * x) * sinf(9 * y) * sinf(9 * z);
    const float radius = (.93f + .07f * lump) * (solid ? cbrtf(uniform(2)) : 1);
    points[i] = make_float4(1.75f * radius * x, radius * y, 1.75f * radius * z, lump);
}

// Reads every point once, and counts those at a positive x. Each thread takes 16.
__global__ void count_right(const float4 *__restrict__ points, unsigned char *counts) {
    points += (long long)blockIdx.x * blockDim.x * 16 + threadIdx.x;
    unsigned count = 0;
#pragma unroll
    for (int i = 0; i < 16; i++) {
        const float4 p = points[i * blockDim.x];
        count += (p.x > 0) & (p.y + p.z + p.w < 100); // all of it must be loaded
    }
    counts[(long long)blockIdx.x * blockDim.x + threadIdx.x] = count;
}
