// Code that relies on a warp's lanes being in step, and correct uses of volatile beside it.
#include <cooperative_groups.h>

#define THREAD                                     \
    const int rank = threadIdx.x, lane = rank % 32; \
    out += (blockIdx.x * blockDim.x + rank) * columns

template <class T, unsigned Size> __device__ void finish_sum(volatile T *v, unsigned i) {
    if (Size >= 64) v[i] += v[i + 32];
    v[i] += v[i + 16];
    v[i] += v[i + 8];
    v[i] += v[i + 4];
    v[i] += v[i + 2];
    v[i] += v[i + 1];
}

__global__ void old_sum(int *out, int columns) {
    THREAD;
    extern __shared__ float shares[];
    shares[rank] = 100 + rank;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 32; step /= 2) {
        if (rank < step) shares[rank] += shares[rank + step];
        __syncthreads();
    }
    if (rank < 32) finish_sum<float, 256>(shares, rank);
    if (rank == 0) *out = shares[0];
}

__device__ __noinline__ int scan(volatile int *v, int lane) {
    for (int step = 1; step < 32; step *= 2)
        if (lane >= step) v[lane] += v[lane - step];
    return v[lane];
}

__global__ void old_scans(int *out, int columns) {
    THREAD;
    __shared__ volatile int held[64];
    volatile int *v = held + rank / 32 * 32;
    v[lane] = lane;
    out[0] = scan(v, lane);
    // More lanes join at each turn.
    v[lane] = 1;
    for (int step = 1; step < 32; step *= 2)
        if (lane >= step && lane < 2 * step) v[lane] = v[lane - step] + 1;
    out[1] = v[31 - lane];
    v[lane] = 1;
    int step = 1;
    for (;;) {
        if (step == 32) break;
        step *= 2;
        if (lane >= step / 2 && lane < step) v[lane] = v[lane - step / 2] * 2;
    }
    out[2] = v[31 - lane];
}

__device__ unsigned take_ticket(unsigned *counter) {
    auto g = cooperative_groups::coalesced_threads();
    unsigned first;
    if (g.thread_rank() == 0) first = atomicAdd(counter, g.size());
    return g.shfl(first, 0) + g.thread_rank();
}

__global__ void active(int *out, int columns) {
    THREAD;
    __shared__ unsigned counters[2];
    __shared__ volatile int note[40];
    out[0] = __activemask();
    if (lane < 4) {
        const unsigned mask = lane < 2 ? 3 : 12;
        note[rank] = 1;
        out[2] = __ballot_sync(mask, 1);
    }
    if (rank < 2) counters[rank] = 0;
    __syncthreads();
    if (lane % 4 == 0) take_ticket(&counters[0]);
    else take_ticket(&counters[1]);
    __syncthreads();
    out[1] = counters[0] * 100 + counters[1];
}

// The last thread raises a flag that the first warp waits for; then the threads take a lock in turn.
__global__ void flags(int *out, int columns) {
    THREAD;
    __shared__ volatile int flag, total;
    __shared__ int lock;
    if (rank == 0) flag = total = lock = 0;
    __syncthreads();
    if (rank == blockDim.x - 1) flag = 7;
    while (rank < 32 && !flag) {}
    out[0] = rank < 32 ? flag : 7;
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 700
    atomicAdd((int *)&total, lane);
#else
    while (atomicCAS(&lock, 0, 1)) {}
    __threadfence_block();
    total += lane;
    __threadfence_block();
    atomicExch(&lock, 0);
#endif
    __syncthreads();
    out[1] = total;
}
