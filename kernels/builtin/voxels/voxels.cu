// Conversion into a volume's texture, and statistics of what it holds.
#include "../raycast/field.cuh"
#include "scalar.cuh"

// Box is the layout of a source.
struct Box {
    long long stride[3]; // in bytes
    int3 size;
    int scalar;

    __device__ const char *at(const void *source, int3 p) const { return (const char *)source + p.x * stride[0] + p.y * stride[1] + p.z * stride[2]; }
    __device__ bool has(int3 p) const { return p.x < size.x && p.y < size.y && p.z < size.z; }
};

static __device__ int3 thread_position() {
    return make_int3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                     blockIdx.z * blockDim.z + threadIdx.z);
}

// Signed integers are stored with a bias, since OpenGL and CUDA share no signed
// format that can be filtered.
__global__ void convert(cudaSurfaceObject_t volume, const void *source, Box box, int3 at, int to, Basis basis) {
    const int3 p = thread_position();
    if (!box.has(p)) return;
    const float value = to == I8 || to == I16 ? load(box.at(source, p), box.scalar) : basis.read(box.at(source, p), box.scalar);
    const int x = at.x + p.x, y = at.y + p.y, z = at.z + p.z;
    switch (to) {
    case I8: return surf3Dwrite((unsigned char)(value + 128), volume, x, y, z);
    case I16: return surf3Dwrite((unsigned short)(value + 32768), volume, 2 * x, y, z);
    case F16: return surf3Dwrite(to_half(value), volume, 2 * x, y, z);
    default: return surf3Dwrite(value, volume, 4 * x, y, z);
    }
}

// Stores value * slope + intercept as 32 bits, if that is a whole number that they
// hold. NaN is the label 0, which is stored as bias. Anything else goes to refused.
__global__ void store_ids(cudaSurfaceObject_t volume, const void *source, Box box, int3 at, double slope, double intercept, double bias,
                          double *refused) {
    const int3 p = thread_position();
    if (!box.has(p)) return;
    const double value = load<double>(box.at(source, p), box.scalar) * slope + intercept, code = value == value ? value + bias : bias;
    if (code >= 0 && code <= 0xffffffffu && !(floor(value) < value)) surf3Dwrite((unsigned)code, volume, 4 * (at.x + p.x), at.y + p.y, at.z + p.z);
    else *refused = value;
}

// Takes a float volume from one basis to another. change is the new one, in terms of the old.
__global__ void rebase(cudaSurfaceObject_t volume, int3 size, int scalar, Basis change) {
    const int3 p = thread_position();
    if (p.x >= size.x || p.y >= size.y || p.z >= size.z) return;
    if (scalar == F16) {
        surf3Dwrite(to_half(change.narrow(from_half(surf3Dread<unsigned short>(volume, 2 * p.x, p.y, p.z)))), volume, 2 * p.x, p.y, p.z);
    } else {
        surf3Dwrite(change.narrow(surf3Dread<float>(volume, 4 * p.x, p.y, p.z)), volume, 4 * p.x, p.y, p.z);
    }
}

// Each thread takes a run of rows, so that few need an atomic operation.
__global__ void find_ends(Ends *ends, const void *source, Box box, int rows) {
    int3 p = thread_position();
    p.y *= rows;
    Ends own = {};
    for (int i = 0; i < rows && box.has(p); i++, p.y++) own.add(load<double>(box.at(source, p), box.scalar));
    own.add_to(ends);
}

// Survey picks the voxels that statistics are taken from: one in each box of stride^3.
struct Survey {
    int3 size;
    int stride;
    int3 first, end; // the part of the volume that this launch looks at
    float3 shift;    // takes a place in the volume to the texture, which also has the part's neighbours
    float above, below; // only what lies strictly between counts
    Logarithm log;

    __device__ float read(cudaTextureObject_t nearest, float x, float y, float z) const {
        return log(Dense{nearest}.sample(make_float3(x, y, z) + shift));
    }
    __device__ bool counts(float value) const { return value > above && value < below; }
};

// Calls f with each value that counts of one thread's share of a column, and its place. The
// offsets within the boxes vary, so that a periodic pattern does not hide.
template <bool All = false, class F> static __device__ void each_voxel(cudaTextureObject_t nearest, const Survey &s, F f) {
    const int3 t = thread_position();
    const int x = s.first.x / s.stride + t.x, y = s.first.y / s.stride + t.y;
    if (x * s.stride >= s.end.x || y * s.stride >= s.end.y) return;
    for (int z = s.first.z / s.stride + t.z; z * s.stride < s.end.z; z += gridDim.z * blockDim.z) {
        const int3 p = make_int3(min(x * s.stride + (y + z) % s.stride, s.size.x - 1), min(y * s.stride + (x + z) % s.stride, s.size.y - 1),
                                 min(z * s.stride + (x + 2 * y) % s.stride, s.size.z - 1));
        if (p.x < s.first.x || p.y < s.first.y || p.z < s.first.z || p.x >= s.end.x || p.y >= s.end.y || p.z >= s.end.z) continue;
        const float3 at = make_float3(p.x, p.y, p.z) + splat(.5f);
        if (const float value = s.read(nearest, at.x, at.y, at.z); All || s.counts(value)) f(value, at.x, at.y, at.z);
    }
}

// ranks starts zeroed, and gets the rank of the negated least value, then of the greatest.
// The next two are set if there is an infinity below, and above.
__global__ void find_extent(unsigned *ranks, cudaTextureObject_t nearest, Survey survey) {
    unsigned least = 0, greatest = 0;
    bool below = false, above = false;
    each_voxel<true>(nearest, survey, [&](float value, float, float, float) {
        if (survey.counts(value)) least = max(least, rank(-value)), greatest = max(greatest, rank(value));
        below |= value == -infinity(), above |= value == infinity();
    });
    if (below) ranks[2] = 1;
    if (above) ranks[3] = 1;
    if (least > ranks[0]) atomicMax(&ranks[0], least);
    if (greatest > ranks[1]) atomicMax(&ranks[1], greatest);
}

constexpr int most_bins = 4096;

// Counts each value in the nearest of bins evenly spaced from low, the ends
// taking what lies beyond. Equal neighbours share one atomic operation.
__global__ void count_values(unsigned *counts, int bins, cudaTextureObject_t nearest, Survey survey, double low, double per_value) {
    unsigned *own = counts;
#ifdef __CUDA_ARCH__
    // Most values fall in a few bins, for which all the card's threads would queue.
    __shared__ unsigned near_counts[most_bins];
    const int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    for (int i = thread; i < bins; i += threads) near_counts[i] = 0;
    own = near_counts;
    __syncthreads();
#endif
    int bin = 0;
    unsigned run = 0;
    each_voxel(nearest, survey, [&](float value, float, float, float) {
        const int next = (int)fminf(fmaxf((value - low) * per_value + .5, 0.f), bins - 1);
        if (next != bin && run) atomicAdd(&own[bin], run), run = 0;
        bin = next, run++;
    });
    if (run) atomicAdd(&own[bin], run);
#ifdef __CUDA_ARCH__
    __syncthreads();
    for (int i = thread; i < bins; i += threads)
        if (own[i]) atomicAdd(&counts[i], own[i]);
#endif
}

// Sums how many values count, and their squared differences from a neighbour
// along x. Values are held to low..high, which counts as 0..1.
__global__ void sum_roughness(float *sums, cudaTextureObject_t nearest, Survey survey, float low, float high) {
    float count = 0, squares = 0;
    auto level = [&](float value) { return __saturatef((value - low) / (high - low)); };
    each_voxel(nearest, survey, [&](float value, float x, float y, float z) {
        const float next = survey.read(nearest, x + (x < 1 ? 1 : -1), y, z), step = level(value) - level(next);
        if (survey.counts(next)) count++, squares += step * step;
    });
    if (count > 0) atomicAdd(sums, count), atomicAdd(sums + 1, squares);
}

// Finds the rank of the greatest value, times sign, of a spot that stands out
// past a threshold. Unlike a hot pixel, which repeats along one axis at most, a
// spot has neighbours along two axes that are a tenth as far from the ground.
__global__ void find_brightest_spot(unsigned *brightest, cudaTextureObject_t nearest, Survey survey, float sign, float ground, float threshold) {
    unsigned best = 0;
    each_voxel(nearest, survey, [&](float value, float x, float y, float z) {
        if (!(sign * value > sign * threshold)) return;
        const float least = fmaxf(sign * (ground + (value - ground) / 10), sign * (ground + (threshold - ground) / 2));
        auto lit = [&](float x, float y, float z) {
            if (x < 0 || y < 0 || z < 0 || x > survey.size.x || y > survey.size.y || z > survey.size.z) return false;
            const float other = survey.read(nearest, x, y, z);
            return survey.counts(other) && sign * other > least;
        };
        if ((lit(x - 1, y, z) || lit(x + 1, y, z)) + (lit(x, y - 1, z) || lit(x, y + 1, z)) + (lit(x, y, z - 1) || lit(x, y, z + 1)) >= 2)
            best = max(best, rank(sign * value));
    });
    if (best > *brightest) atomicMax(brightest, best);
}

#include "image.cuh"
