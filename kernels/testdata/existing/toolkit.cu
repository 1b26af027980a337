#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/limits>

namespace cg = cooperative_groups;

__global__ void mixed(std::int64_t *out, float two) {
    const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    const int lanes = cg::reduce(tile, int(tile.thread_rank()), cg::plus<int>());
    if (tile.thread_rank() != 0) return;
    const __half2 pair = __floats2half2_rn(two, 3);
    const cuda::std::array<int64_t, 4> all{
        lanes,
        int64_t(__high2float(__hmul2(pair, pair))),
        int64_t(__bfloat162float(__float2bfloat16(255 + two))),
        int64_t(std::sqrt(cuda::std::norm(cuda::std::complex<float>(3 * two, 4 * two)))),
    };
    for (int i = 0; i < 4; i++) cuda::atomic_ref<int64_t, cuda::thread_scope_device>(out[i]).store(all[i]);
}
