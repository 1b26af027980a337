template <class T, unsigned Block> __global__ void reduce(const T *values, T *sum, int n) {
    __shared__ T partial[Block];
    T own = 0;
    for (int i = threadIdx.x; i < n; i += Block) own += values[i];
    partial[threadIdx.x] = own;
    for (unsigned half = Block / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) *sum = partial[0];
}
template __global__ void reduce<int, 64>(const int *, int *, int);

namespace solver::detail {
struct Twice {
    __device__ int operator()(int x) const { return 2 * x; }
};
template <class Op, bool Negate = false> static __global__ void apply(int *out, int x) { *out = Negate ? -Op()(x) : Op()(x); }

template <class T> __global__ void set(T *out, T value) { *out = value; }
template <> __global__ void set<short>(short *out, short value) { *out = value + 1; }
template __global__ void set(double *, double);

__global__ void one(int *out) { *out = 1; }
} // namespace solver::detail
