// Adds an offset that comes from two levels of includes: ±2 µm.
#include "lib/offset.cuh"
#include "lib/base.cuh"

__global__ void offset(int *out, int value) { *out = value + amount(); }
