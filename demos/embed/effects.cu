// The trefoil knot that both effects follow, for an angle from 0 to 2 pi.
__device__ float3 knot(float angle, float time) {
    float radius = 0.56f + 0.22f * cosf(3.0f * angle), around = 2.0f * angle + 0.3f * time;
    return make_float3(radius * cosf(around), radius * sinf(around), 0.32f * sinf(3.0f * angle));
}

// Winds beads around the knot: xyz is a centre, and w half a side.
__global__ void wind(float4 *beads, int count, float time) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float angle = 6.2831853f * i / count, twist = 21.0f * angle + 2.0f * time;
    float3 p = knot(angle, time);
    float outwards = 1.0f + 0.15f * cosf(twist) * rsqrtf(p.x * p.x + p.y * p.y);
    beads[i] = make_float4(p.x * outwards, p.y * outwards, p.z + 0.15f * sinf(twist), 0.011f);
}

// Fills a cube from -1 to 1 with gas that thins away from the knot.
__global__ void glow(float *density, int side, float time) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= side * side * side) return;
    float scale = 2.0f / side;
    float x = (i % side + 0.5f) * scale - 1.0f;
    float y = (i / side % side + 0.5f) * scale - 1.0f;
    float z = (i / side / side + 0.5f) * scale - 1.0f;
    float sum = 0.0f;
    for (int strand = 0; strand < 2; strand++) {
        float angle = 0.5f * (atan2f(y, x) - 0.3f * time) + 3.1415927f * strand;
        float3 p = knot(angle, time);
        float squared = (x - p.x) * (x - p.x) + (y - p.y) * (y - p.y) + (z - p.z) * (z - p.z);
        sum += (0.8f + 0.2f * sinf(9.0f * angle - 3.0f * time)) * expf(-70.0f * squared);
    }
    density[i] = sum;
}
