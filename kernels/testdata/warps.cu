// Warp functions and cooperative groups. Each thread writes a row of results, and starts with 100 + its rank.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

constexpr unsigned Full = 0xffffffff;
#define THREAD                                                                                  \
    const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;       \
    const int lane = rank % 32, own = 100 + rank;                                               \
    out += (blockIdx.x * blockDim.x * blockDim.y * blockDim.z + rank) * columns

__global__ void shuffles(int *out, int columns) {
    THREAD;
    *out++ = __shfl_sync(Full, own, 5);
    *out++ = __shfl_sync(Full, own, lane - 1, 8);
    *out++ = __shfl_up_sync(Full, own, 3, 16);
    *out++ = __shfl_down_sync(Full, own, 3, 8);
    *out++ = __shfl_xor_sync(Full, own, 9);
    *out++ = __shfl_xor_sync(Full, own, 8, 8);
    *out++ = __shfl_down_sync(Full, own + .5, 1) * 2;
    *out++ = __shfl_xor_sync(Full, (long long)own << 33, 1) >> 33;
}

__global__ void votes(int *out, int columns) {
    THREAD;
    *out++ = __ballot_sync(Full, lane % 4 == 1);
    *out++ = __any_sync(Full, rank == 40) != 0;
    *out++ = __all_sync(Full, rank != 40) != 0;
    *out++ = __uni_sync(Full, rank < 40) != 0;
}

// The branches meet in different functions, and then in one function from different places.
__global__ void branches(int *out, int columns) {
    THREAD;
    if (lane % 2) out[0] = __shfl_xor_sync(0xaaaaaaaa, own, 2);
    else out[0] = __ballot_sync(0x55555555, lane < 8);
    int sum = own;
    for (int i = 0; i < lane / 8; i++) sum += __shfl_xor_sync(Full << 8 * (i + 1), own, 1);
    out[1] = sum;
    out[2] = __shfl_sync(Full, sum, 31);
}

// Lanes below 3 and above 20 return, and the last warp is not whole.
__global__ void leavers(int *out, int columns) {
    THREAD;
    if (lane < 3) return;
    const unsigned staying = __ballot_sync(Full, lane <= 20);
    if (lane > 20) return;
    out[0] = staying;
    out[1] = __shfl_sync(staying, own, 3);
}

__global__ void block_sum(int *out, int columns) {
    THREAD;
    __shared__ int held[256], sums[8];
    held[rank] = own;
    for (int step = 16; step; step /= 2) {
        __syncwarp();
        if (lane < step) held[rank] += held[rank + step];
    }
    if (lane == 0) sums[rank / 32] = held[rank];
    __syncthreads();
    int sum = sums[lane % 8];
    for (int step = 4; step; step /= 2) sum += __shfl_xor_sync(Full, sum, step);
    *out = sum;
}

struct Three { int a, b, c; };

__device__ int group_sum(cg::thread_group g, int *held, int value) {
    for (int step = g.size() / 2; step; step /= 2) {
        held[g.thread_rank()] = value;
        g.sync();
        value += held[g.thread_rank() ^ step];
        g.sync();
    }
    return value;
}

__global__ void groups(int *out, int columns) {
    THREAD;
    __shared__ int held[64];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto tile = cg::tiled_partition<8>(warp);
    *out++ = group_sum(block, held, own);
    *out++ = group_sum(cg::tiled_partition(block, 4), held + rank / 4 * 4, own);
    *out++ = warp.meta_group_rank() * 100 + tile.meta_group_rank() * 10 + tile.thread_rank();
    *out++ = cg::reduce(warp, own, cg::plus<int>());
    *out++ = cg::reduce(tile, float(own), cg::greater<float>());
    *out++ = cg::exclusive_scan(tile, 2);
    *out++ = tile.shfl_down(Three{0, 0, own}, 2).c;
    *out++ = tile.ballot(lane % 8 > 5);
    auto side = cg::binary_partition(warp, lane % 3 == 0);
    *out++ = side.size() * 100 + side.thread_rank();
    *out++ = cg::reduce(side, lane, cg::plus<int>());
    *out++ = cg::this_grid().thread_rank() - blockIdx.x * block.size();
}

// Needs compute capability 8.0.
__global__ void matches(int *out, int columns) {
#if !defined __CUDA_ARCH__ || __CUDA_ARCH__ >= 800
    THREAD;
    int same;
    *out++ = __match_any_sync(Full, lane % 4 * .5);
    *out++ = __match_all_sync(Full, rank / 48, &same);
    *out++ = same != 0;
    *out++ = __reduce_add_sync(Full, own);
    *out++ = __reduce_min_sync(0xffffu << lane / 16 * 16, -own);
    *out++ = __reduce_or_sync(Full, 1u << lane / 2);
    *out++ = cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), lane / 10).size();
#endif
}
