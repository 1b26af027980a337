#include "lib/scale.cuh"

__device__ int shift(int x) { return x + scale(100); }
