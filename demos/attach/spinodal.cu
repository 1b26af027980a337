// Two liquids unmix by the Cahn-Hilliard equation. While it runs: cugl attach spinodal
//
//     nvcc -O2 -I live/include demos/attach/spinodal.cu -o spinodal && ./spinodal
#include <random>
#include <vector>

#include "cugl_live.h"

constexpr int side = 192, cells = side * side * side;

__device__ float laplacian(const float *f, int i) {
    float sum = -6 * f[i];
    for (int stride = 1; stride < cells; stride *= side) {
        const int at = i / stride % side;
        sum += f[i + ((at + 1) % side - at) * stride] + f[i + ((at + side - 1) % side - at) * stride];
    }
    return sum;
}

__global__ void find_potential(float *potential, const float *c) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    potential[i] = c[i] * c[i] * c[i] - c[i] - laplacian(c, i);
}

__global__ void diffuse(float *c, const float *potential) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] += 0.01f * laplacian(potential, i);
}

int main(int argc, char **argv) {
    std::mt19937 random;
    std::vector<float> noise(cells);
    for (float &value : noise) value = std::uniform_real_distribution<float>(-0.5f, -0.1f)(random);

    float *c, *potential;
    cudaStream_t stream;
    if (cudaMalloc(&c, 4 * cells) || cudaMalloc(&potential, 4 * cells) || cudaStreamCreate(&stream) ||
        cudaMemcpy(c, noise.data(), 4 * cells, cudaMemcpyHostToDevice))
        return fprintf(stderr, "%s\n", cudaGetErrorString(cudaGetLastError())), 1;

    for (long frames = argc > 1 ? atol(argv[1]) : -1; frames != 0; frames--) {
        for (int step = 0; step < 20; step++) {
            find_potential<<<cells / 256, 256, 0, stream>>>(potential, c);
            diffuse<<<cells / 256, 256, 0, stream>>>(c, potential);
        }
        if (const char *error = cugl_live_publish("spinodal", c, CUGL_LIVE_FLOAT32, side, side, side, stream))
            return fprintf(stderr, "%s\n", error), 1;
    }
    cugl_live_close("spinodal");
}
