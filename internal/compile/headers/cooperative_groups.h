// Cooperative groups within a block, made of the warp functions.
#pragma once

namespace cooperative_groups {

namespace details {

static inline __device__ unsigned block_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
static inline __device__ unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
static inline __device__ unsigned lane() { return block_rank() % 32; }

// Shuffles a value of any size.
template <class T> __device__ T from_lane(unsigned mask, T value, unsigned source) {
    unsigned long long words[(sizeof(T) + 7) / 8] = {};
    memcpy(words, &value, sizeof value);
    for (auto &word : words) word = __shfl_sync(mask, word, source);
    memcpy((void *)&value, words, sizeof value);
    return value;
}

} // namespace details

// A block, or some lanes of a warp.
class thread_group {
public:
    __device__ thread_group(unsigned lanes, unsigned meta_rank, unsigned meta_size) : lanes(lanes), meta_rank(meta_rank), meta_size(meta_size) {}
    __device__ void sync() const { lanes ? __syncwarp(lanes) : __syncthreads(); }
    __device__ unsigned num_threads() const { return lanes ? __popc(lanes) : details::block_size(); }
    __device__ unsigned size() const { return num_threads(); }
    __device__ unsigned thread_rank() const { return lanes ? __popc(lanes & ((1u << details::lane()) - 1)) : details::block_rank(); }

    unsigned lanes; // 0 for the block
    unsigned meta_rank, meta_size;
};

class thread_block : public thread_group {
public:
    __device__ thread_block() : thread_group(0, 0, 1) {}
    static __device__ void sync() { __syncthreads(); }
    static __device__ dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static __device__ dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static __device__ dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    static __device__ dim3 group_dim() { return dim_threads(); }
};

class grid_group {
public:
    static __device__ dim3 block_index() { return thread_block::group_index(); }
    static __device__ dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    static __device__ dim3 group_dim() { return dim_blocks(); }
    static __device__ unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
    static __device__ unsigned long long block_rank() { return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static __device__ unsigned long long num_threads() { return num_blocks() * details::block_size(); }
    static __device__ unsigned long long size() { return num_threads(); }
    static __device__ unsigned long long thread_rank() { return block_rank() * details::block_size() + details::block_rank(); }
    static __device__ bool is_valid() { return false; }
    template <bool cooperative = false> static __device__ void sync() {
        static_assert(cooperative, "a grid cannot be synchronised, since cugl makes no cooperative launches: split the kernel in two");
    }
};

class coalesced_group : public thread_group {
public:
    using thread_group::thread_group;
    __device__ unsigned meta_group_rank() const { return meta_rank; }
    __device__ unsigned meta_group_size() const { return meta_size; }

    template <class T> __device__ T shfl(T value, unsigned rank) const { return from_rank(value, rank % size()); }
    template <class T> __device__ T shfl_up(T value, unsigned n) const { return from_rank(value, thread_rank() - n); }
    template <class T> __device__ T shfl_down(T value, unsigned n) const { return from_rank(value, thread_rank() + n); }
    __device__ int any(int yes) const { return __any_sync(lanes, yes); }
    __device__ int all(int yes) const { return __all_sync(lanes, yes); }
    __device__ unsigned ballot(int yes) const { return ranks(__ballot_sync(lanes, yes)); }
    template <class T> __device__ unsigned match_any(T value) const { return ranks(__match_any_sync(lanes, value)); }
    template <class T> __device__ unsigned match_all(T value, int &same) const { return ranks(__match_all_sync(lanes, value, &same)); }

protected:
    // A rank outside the group gives the caller's own value.
    template <class T> __device__ T from_rank(T value, unsigned rank) const {
        return details::from_lane(lanes, value, rank >= size() ? details::lane() : adjacent() ? first() + rank : __fns(lanes, 0, rank + 1));
    }

private:
    __device__ unsigned first() const { return __ffs(lanes) - 1; }
    __device__ bool adjacent() const { return (lanes >> first() & ((lanes >> first()) + 1)) == 0; }
    __device__ unsigned ranks(unsigned some) const {
        if (adjacent()) return (some & lanes) >> first();
        unsigned packed = 0;
        for (unsigned rest = lanes, bit = 1; rest; rest &= rest - 1, bit <<= 1) packed |= some & rest & -rest ? bit : 0;
        return packed;
    }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public coalesced_group {
    static_assert(Size >= 1 && Size <= 32 && (Size & (Size - 1)) == 0, "a tile has 1, 2, 4, 8, 16 or 32 threads, except on a card with the toolkit's headers");

public:
    __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : coalesced_group(~0u >> (32 - Size) << (details::lane() / Size * Size), meta_rank, meta_size) {}
    static __device__ constexpr unsigned num_threads() { return Size; }
    static __device__ constexpr unsigned size() { return Size; }
    static __device__ unsigned thread_rank() { return details::block_rank() % Size; }
    template <class T> __device__ T shfl_xor(T value, unsigned bits) const { return from_rank(value, thread_rank() ^ bits); }
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
public:
    using thread_block_tile<Size>::thread_block_tile;
};

static inline __device__ thread_block this_thread_block() { return {}; }
static inline __device__ grid_group this_grid() { return {}; }
static inline __device__ thread_block_tile<1> this_thread() { return {details::block_rank(), details::block_size()}; }
template <int = 0> static inline __device__ coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }

template <unsigned Size, class Parent> __device__ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}

static inline __device__ coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    if (size < 1 || size > 32 || size & (size - 1)) __trap();
    const unsigned rank = parent.thread_rank(), in_warp = parent.lanes ? rank : rank % 32, first = in_warp / size * size;
    const unsigned end = min(first + size, parent.size() - (rank - in_warp));
    unsigned lanes = 0, rest = parent.lanes ? parent.lanes : ~0u;
    for (unsigned i = 0; i < end; i++, rest &= rest - 1) lanes |= i >= first ? rest & -rest : 0;
    return {lanes, rank / size, (parent.size() + size - 1) / size};
}

static inline __device__ coalesced_group binary_partition(const coalesced_group &parent, bool side) {
    const unsigned yes = __ballot_sync(parent.lanes, side);
    if (yes == 0 || yes == parent.lanes) return {parent.lanes, 0, 1};
    return {side ? yes : parent.lanes & ~yes, side, 2};
}

template <class T> __device__ coalesced_group labeled_partition(const coalesced_group &parent, T label) {
    const unsigned lanes = __match_any_sync(parent.lanes, label), first = lanes & -lanes;
    const unsigned firsts = __ballot_sync(parent.lanes, first == 1u << details::lane());
    return {lanes, unsigned(__popc(firsts & (first - 1))), unsigned(__popc(firsts))};
}

template <class Group> __device__ void sync(const Group &g) { g.sync(); }
template <class Group> __device__ auto thread_rank(const Group &g) { return g.thread_rank(); }
template <class Group> __device__ auto group_size(const Group &g) { return g.size(); }

template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __device__ T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { __device__ T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { __device__ T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { __device__ T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { __device__ T operator()(T a, T b) const { return a ^ b; } };

} // namespace cooperative_groups
