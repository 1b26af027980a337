// Kernels with every kind of parameter.
#include <cuda_fp16.h>

struct Particle {
    float3 position;
    int id;
    double mass;
};
typedef float real;

// The order leaves padding before most of them.
__global__ void echo(double *out, signed char a, double b, short c, float4 d, bool e, Particle f, __half g,
                     long long h, unsigned i, float3 j, real k) {
    const double values[] = {(double)a, b, (double)c, d.x, d.w, (double)e, f.position.z, (double)f.id, f.mass,
                             __half2float(g), (double)h, (double)i, j.x, j.z, k};
    for (double v : values) *out++ = v;
}

__global__ void scale(float *out, const float *in, int n, float factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = factor * (in ? in[i] : 1);
}

__global__ void vectors(float4 *out) { out->w = 1; }

__global__ void paint(cudaSurfaceObject_t surface, cudaTextureObject_t texture, int x) {
    surf2Dwrite(tex2D<float>(texture, .5f, .5f), surface, 4 * x, 0);
}

__global__ void nothing() {}
