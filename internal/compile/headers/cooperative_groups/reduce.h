// Reductions over a tile or a coalesced group. They combine in the toolkit's order, so floats round alike.
#pragma once
#include <cooperative_groups/scan.h>

namespace cooperative_groups {

template <unsigned Size, class T, class F> __device__ T reduce(const thread_block_tile<Size> &g, T value, F f) {
    for (unsigned step = Size / 2; step; step /= 2) value = f(value, g.shfl_xor(value, step));
    return value;
}

template <class T, class F> __device__ T reduce(const coalesced_group &g, T value, F f) {
    if (g.size() == 32) return reduce(thread_block_tile<32>(0, 1), value, f);
    return g.shfl(inclusive_scan(g, value, f), g.size() - 1);
}

} // namespace cooperative_groups
