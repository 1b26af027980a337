// Times publishing for live_test.go. Usage: publish NAME
#include <chrono>

#include "cugl_live.h"

__global__ void fill(float *field) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    field[i] = i * 2654435761u & 0xffffff;
}

int main(int, char **argv) {
    float *field;
    cudaStream_t stream;
    if (cudaMalloc(&field, 4 << 27) || cudaStreamCreate(&stream)) return 1;
    fill<<<1 << 19, 256, 0, stream>>>(field);
    for (int frames; !cudaStreamSynchronize(stream) && scanf("%d", &frames) == 1; fflush(stdout)) {
        const auto start = std::chrono::steady_clock::now();
        while (frames--) {
            if (const char *error = cugl_live_publish(argv[1], field, CUGL_LIVE_FLOAT32, 512, 512, 512, stream))
                return fprintf(stderr, "%s\n", error), 1;
            cudaStreamSynchronize(stream);
        }
        printf("%.9f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
}
