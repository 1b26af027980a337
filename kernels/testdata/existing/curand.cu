#include <curand_kernel.h>

__global__ void philox(unsigned *out, unsigned long long seed) {
    curandStatePhilox4_32_10_t state;
    curand_init(seed, 0, 0, &state);
    for (int i = 0; i < 4; i++) out[i] = curand(&state);
}
