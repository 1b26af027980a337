#include <assert.h>

__global__ void store(int *out, long long i) { out[i] = 1; }
template <class T> __global__ void poke(T *out, long long i) { out[i] = 1; }
__global__ void claim(int *out, long long i) {
    __syncthreads();
    assert(threadIdx.x != i);
}
__global__ void print(int *out, long long i) { printf("%s\n", (char *)i); }
__device__ __noinline__ int descend(int *out, long long i) { return i ? out[descend(out, i + 1) & 1]++ : 0; }
__global__ void recurse(int *out, long long i) {
    __syncthreads();
    if (threadIdx.x == 1) descend(out, i);
}
__global__ void absent(int *out, long long i) {
    if (threadIdx.x < i) *out = __shfl_down_sync(0xffffffff, *out, 1);
    __syncthreads();
}
__global__ void crossed(int *out, long long i) { *out = threadIdx.x < i ? __any_sync(0xffffffff, 1) : __ballot_sync(0xffffffff, 1); }
__global__ void outsider(int *out, long long i) { __syncwarp(i); }
__global__ void uneven(int *out, long long i) { *out = __shfl_sync(0xffffffff, 1, 0, i); }
