// Gravity with G = 1. A body is a position with its mass in w.

constexpr int tile = 128;         // the block size of kick
constexpr float softening = 0.2f; // keeps close passes finite

// The first sources bodies pull on all n. A block fetches each tile of them into
// shared memory once, for all its threads to read.
__global__ void kick(float4 *velocities, const float4 *bodies, int n, int sources, float dt) {
    __shared__ float4 others[tile];
    const int i = blockIdx.x * tile + threadIdx.x;
    const float4 self = bodies[min(i, n - 1)]; // spare threads must still reach the barriers
    float3 pull = {};
    for (int first = 0; first < sources; first += tile) {
        const int count = min(sources - first, tile);
        if (first > 0) __syncthreads();
        if (threadIdx.x < count) others[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < count; j++) {
            const float4 other = others[j];
            const float x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
            const float inverse = rsqrtf(x * x + y * y + z * z + softening * softening);
            const float strength = other.w * inverse * inverse * inverse;
            pull.x += strength * x, pull.y += strength * y, pull.z += strength * z;
        }
    }
    if (i < n) velocities[i].x += dt * pull.x, velocities[i].y += dt * pull.y, velocities[i].z += dt * pull.z;
}

__global__ void drift(float4 *bodies, const float4 *velocities, int n, float dt) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) bodies[i].x += dt * velocities[i].x, bodies[i].y += dt * velocities[i].y, bodies[i].z += dt * velocities[i].z;
}
