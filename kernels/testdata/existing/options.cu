#include <lib/scale.cuh>

__device__ int shift(int x);

template <int Power> __global__ void power(int *out) {
    *out = 1;
    for (int i = 0; i < Power; i++) *out *= BASE;
}

__global__ void offset(int *out, int value) {
#ifdef ENABLED
    *out = shift(value) + scale(BASE);
#endif
}
