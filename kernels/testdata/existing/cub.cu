#include <cub/cub.cuh>

template <class T, int Block> __global__ void total(const T *values, T *sum, int n) {
    using Reduce = cub::BlockReduce<T, Block>;
    __shared__ typename Reduce::TempStorage storage;
    T own = 0;
    for (int i = threadIdx.x; i < n; i += Block) own += values[i];
    own = Reduce(storage).Sum(own);
    if (threadIdx.x == 0) *sum = own;
}
template __global__ void total<int, 128>(const int *, int *, int);
