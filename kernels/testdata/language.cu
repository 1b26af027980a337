// The parts of CUDA C++ that both devices run.
#include <cstdint>

// Each thread writes its own coordinates as the hexadecimal digits of a number.
__global__ void whereabouts(std::uint32_t *out, uint3 *sizes) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
                   z = blockIdx.z * blockDim.z + threadIdx.z;
    out[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = z << 20 | y << 10 | x;
    if (x + y + z > 0) return;
    sizes[0] = make_uint3(gridDim.x, gridDim.y, gridDim.z);
    sizes[1] = make_uint3(blockDim.x, blockDim.y, blockDim.z);
}

constexpr int Tile = 16;

// c = a b for n by n matrices.
__global__ void multiply(float *c, const float *__restrict__ a, const float *__restrict__ b, int n) {
    __shared__ float left[Tile][Tile], right[Tile][Tile];
    const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * Tile + tx, y = blockIdx.y * Tile + ty;
    float sum = 0;
    for (int k = 0; k < n; k += Tile) {
        left[ty][tx] = y < n && k + tx < n ? a[y * n + k + tx] : 0;
        right[ty][tx] = x < n && k + ty < n ? b[(k + ty) * n + x] : 0;
        __syncthreads();
        for (int i = 0; i < Tile; i++) sum += left[ty][i] * right[i][tx];
        __syncthreads();
    }
    if (x < n && y < n) c[y * n + x] = sum;
}

// Reverses each block's run of values.
__global__ void reverse(int *values, int run) {
    extern __shared__ int held[];
    values += blockIdx.x * run;
    for (int i = threadIdx.x; i < run; i += blockDim.x) held[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < run; i += blockDim.x) values[i] = held[run - 1 - i];
}

// Threads from first up to last rotate their values; whole warps around them leave early.
__global__ void rotate(int *values, int first, int last) {
    __shared__ int held[256];
    const int i = threadIdx.x;
    if (i < first || i >= last) return;
    values += blockIdx.x * blockDim.x;
    held[i] = values[i];
    __syncthreads();
    values[i] = held[i + 1 < last ? i + 1 : first];
}

__global__ void vote(int4 *out) {
    const int i = threadIdx.x;
    const int thirds = __syncthreads_count(i % 3 == 0), any = __syncthreads_or(i == 70);
    const int all = __syncthreads_and(i != 70), each = __syncthreads_and(i < 100);
    out[i] = make_int4(thirds, any != 0, all != 0, each != 0);
}

struct Totals {
    unsigned long long wide;
    double precise;
    float single;
    int sum, difference, least, most, swapped, exchanged, seen;
    unsigned ored, anded, xored, up, down, unused;
};

__global__ void tally(Totals *t) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&t->wide, 1ull << 32);
    atomicAdd(&t->precise, 0.25);
    atomicAdd(&t->single, 0.5f);
    atomicAdd(&t->sum, i);
    atomicSub(&t->difference, 2);
    atomicMin(&t->least, 5 - i);
    atomicMax(&t->most, i);
    if (atomicCAS(&t->swapped, 0, 9) == 0) atomicAdd(&t->seen, 1);
    if (atomicExch(&t->exchanged, 4) == 0) atomicAdd(&t->seen, 10);
    atomicOr(&t->ored, 1u << i % 20);
    atomicAnd(&t->anded, ~(1u << i % 20));
    atomicXor(&t->xored, i + 1u);
    atomicInc(&t->up, 999u);
    atomicDec(&t->down, 999u);
}

#define LAYOUT(T) *out++ = make_int2(sizeof(T), alignof(T));
__global__ void layouts(int2 *out) {
    LAYOUT(char3) LAYOUT(uchar4) LAYOUT(short2) LAYOUT(ushort4) LAYOUT(int2)
    LAYOUT(float3) LAYOUT(float4) LAYOUT(double2) LAYOUT(longlong2) LAYOUT(dim3)
}

// The operands are arguments so that the compiler cannot fold the calls.
__global__ void maths(float *out, float x, float nan) {
    float s, c;
    sincosf(x, &s, &c);
    const float results[] = {
        sqrtf(x), rsqrtf(x), expf(x), __expf(x), logf(x), __log2f(x), powf(x, 3), s, c, sinpif(x), cospif(x),
        atan2f(x, 2), floorf(-x), fabsf(-x), fmaf(x, 2, 1), __fdividef(1, x), norm3df(x, 1, 2), __saturatef(4 * x),
        __saturatef(nan), fminf(nan, x), fmaxf(x, nan), min(x, 2.f), (float)sqrt((double)x),
    };
    for (float r : results) *out++ = r;
}

__global__ void integers(int *out, unsigned u, float x, float nan) {
    const int results[] = {
        __popc(u), __clz(u), __ffs(u), (int)__brev(u), (int)__umulhi(u, u << 8), min(-1, (int)u), abs(-(int)u),
        __float2int_rn(x), __float2int_rd(-x), __float2int_ru(x), __float2int_rz(-x), __float2int_rz(x * 1e30f),
        __float2int_rz(nan), (int)__float2uint_rz(-x), __float_as_int(x),
    };
    for (int r : results) *out++ = r;
}

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int calls;

__global__ void weigh(float *out) {
    out[threadIdx.x] = 10 * weights[threadIdx.x];
    atomicAdd(&calls, 1);
}

namespace outer {
namespace inner {
__global__ void nested(int *out) { *out = 1; }
}
}
extern "C" __global__ void plain(int *out) { *out = 2; }
