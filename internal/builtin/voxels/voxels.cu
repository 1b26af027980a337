// Conversion into a volume's texture, and statistics of what it holds.
#include "scalar.cuh"

struct Conversion {
    long long stride[3]; // of the source, in bytes
    int3 at, size;
    int from, to;
};

static __device__ int3 thread_position() {
    return make_int3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                     blockIdx.z * blockDim.z + threadIdx.z);
}

// Signed integers are stored with a bias, since OpenGL and CUDA share no signed
// format that can be filtered.
__global__ void convert(cudaSurfaceObject_t volume, const void *source, Conversion c) {
    const int3 p = thread_position();
    if (p.x >= c.size.x || p.y >= c.size.y || p.z >= c.size.z) return;
    const float value = load((const char *)source + p.x * c.stride[0] + p.y * c.stride[1] + p.z * c.stride[2], c.from);
    const int x = c.at.x + p.x, y = c.at.y + p.y, z = c.at.z + p.z;
    switch (c.to) {
    case I8: return surf3Dwrite((unsigned char)(value + 128), volume, x, y, z);
    case I16: return surf3Dwrite((unsigned short)(value + 32768), volume, 2 * x, y, z);
    case F16: return surf3Dwrite(to_half(value), volume, 2 * x, y, z);
    default: return surf3Dwrite(value, volume, 4 * x, y, z);
    }
}

// Survey picks the voxels that statistics are taken from: one in each box of stride^3.
struct Survey {
    int3 size;
    int stride;
    float above, below; // only what lies strictly between counts
};

// Calls f with the values that count along one thread's column. The offsets within
// the boxes vary, so that a periodic pattern does not hide.
template <class F> static __device__ void each_value(cudaTextureObject_t nearest, const Survey &s, F f) {
    const int3 p = thread_position();
    if (p.x * s.stride >= s.size.x || p.y * s.stride >= s.size.y) return;
    for (int z = 0; z * s.stride < s.size.z; z++) {
        const float value = tex3D<float>(nearest, p.x * s.stride + (p.y + z) % s.stride + .5f, p.y * s.stride + (p.x + z) % s.stride + .5f,
                                         z * s.stride + (p.x + 2 * p.y) % s.stride + .5f);
        if (value > s.above && value < s.below) f(value);
    }
}

// ranks starts zeroed, and gets the rank of the negated least value, then of the greatest.
__global__ void find_extent(unsigned *ranks, cudaTextureObject_t nearest, Survey survey) {
    unsigned least = 0, greatest = 0;
    each_value(nearest, survey, [&](float value) { least = max(least, rank(-value)), greatest = max(greatest, rank(value)); });
    if (least > ranks[0]) atomicMax(&ranks[0], least);
    if (greatest > ranks[1]) atomicMax(&ranks[1], greatest);
}

// Counts each value in the nearest of bins evenly spaced from low, the ends
// taking what lies beyond. Equal neighbours share one atomic operation.
__global__ void count_values(unsigned *counts, int bins, cudaTextureObject_t nearest, Survey survey, double low, double per_value) {
    int bin = 0;
    unsigned run = 0;
    each_value(nearest, survey, [&](float value) {
        const int next = (int)fminf(fmaxf((value - low) * per_value + .5, 0.f), bins - 1);
        if (next != bin && run) atomicAdd(&counts[bin], run), run = 0;
        bin = next, run++;
    });
    if (run) atomicAdd(&counts[bin], run);
}

#include "image.cuh"
