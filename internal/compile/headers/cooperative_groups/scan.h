// Scans over a tile or a coalesced group.
#pragma once
#include <cooperative_groups.h>

namespace cooperative_groups {

template <class T, class F = plus<T>> __device__ T inclusive_scan(const coalesced_group &g, T value, F f = {}) {
    for (unsigned step = 1; step < g.size(); step *= 2) {
        const T earlier = g.shfl_up(value, step);
        if (step <= g.thread_rank()) value = f(value, earlier);
    }
    return value;
}

template <class T, class F = plus<T>> __device__ T exclusive_scan(const coalesced_group &g, T value, F f = {}) {
    value = g.shfl_up(inclusive_scan(g, value, f), 1);
    return g.thread_rank() ? value : T{};
}

} // namespace cooperative_groups
