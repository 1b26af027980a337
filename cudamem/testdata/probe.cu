// Kernels that show what memory, samplers and streams do.
#include <cuda_fp16.h>

__device__ long long position() { return (long long)blockIdx.x * blockDim.x + threadIdx.x; }

// Holds up its stream until the host sets the flag.
__global__ void gate(volatile int *open) {
    while (!*open) {}
}

__global__ void add(int *values, int n, int amount) {
    if (position() < n) values[position()] += amount;
}

__global__ void ramp(unsigned *values, long long n) {
    if (position() < n) values[position()] = (unsigned)position() * 2654435761u;
}

__global__ void count_off_ramp(const unsigned *values, long long n, unsigned *wrong) {
    if (position() < n && values[position()] != (unsigned)position() * 2654435761u) atomicAdd(wrong, 1u);
}

enum Fetch { Tex1D, Tex2D, Tex3D, Layered, Lod2D, Lod3D, Indexed };

__global__ void sample(cudaTextureObject_t t, int fetch, const float4 *at, float *out, int n) {
    if (position() >= n) return;
    const float4 p = at[position()];
    float &v = out[position()];
    switch (fetch) {
    case Tex1D: v = tex1D<float>(t, p.x); break;
    case Tex2D: v = tex2D<float>(t, p.x, p.y); break;
    case Tex3D: v = tex3D<float>(t, p.x, p.y, p.z); break;
    case Layered: v = tex2DLayered<float>(t, p.x, p.y, (int)p.z); break;
    case Lod2D: v = tex2DLod<float>(t, p.x, p.y, p.w); break;
    case Lod3D: v = tex3DLod<float>(t, p.x, p.y, p.z, p.w); break;
    case Indexed: v = tex1Dfetch<float>(t, (int)p.x); break;
    }
}

__global__ void texel_as_floats(cudaTextureObject_t t, float4 *out) { *out = tex2D<float4>(t, 1.5f, .5f); }
__global__ void texel_as_ints(cudaTextureObject_t t, int4 *out) { *out = tex2D<int4>(t, 1.5f, .5f); }

// Doubles each texel and adds its coordinates as decimal digits. A block is one thread.
__global__ void stamp(cudaSurfaceObject_t s, int fetch) {
    const int x = blockIdx.x, y = blockIdx.y, z = blockIdx.z, digits = 100 * z + 10 * y + x;
    switch (fetch) {
    case Tex1D: surf1Dwrite(2 * surf1Dread<int>(s, 4 * x) + digits, s, 4 * x); break;
    case Tex2D: surf2Dwrite(2 * surf2Dread<int>(s, 4 * x, y) + digits, s, 4 * x, y); break;
    case Tex3D: surf3Dwrite(2 * surf3Dread<int>(s, 4 * x, y, z) + digits, s, 4 * x, y, z); break;
    case Layered: surf2DLayeredwrite(2 * surf2DLayeredread<int>(s, 4 * x, y, z) + digits, s, 4 * x, y, z); break;
    }
}

__global__ void read_outside(cudaSurfaceObject_t s, int *out) {
    out[0] = surf2Dread<int>(s, 4, 1000, cudaBoundaryModeZero);
    out[1] = surf2Dread<int>(s, 4, 1000, cudaBoundaryModeClamp);
}

__global__ void narrow(__half *out, const float *in, int n) {
    if (position() < n) out[position()] = __float2half(in[position()]);
}

__global__ void widen(float *out, const __half *in, int n) {
    if (position() < n) out[position()] = __half2float(in[position()]);
}
