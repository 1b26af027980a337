// Reads a published array of any type and strides.
#include "../voxels/scalar.cuh"

enum { BF16 = F64 + 1 }; // wire.BFloat16

struct Layout {
    long long offset, stride[3], channel_stride; // bytes
    long long size[3];
    int type, channels;
    int magnitude; // the channels are one value's components
    float scale;
    float absent[4]; // what stands for a channel that the array lacks
};

template <class Number> static __device__ Number number_at(const char *p, int type) {
    return type == BF16 ? __uint_as_float((unsigned)*(const unsigned short *)p << 16) : load<Number>(p, type);
}

static __device__ float magnitude(const float *v) { return sqrt((double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2]); }
static __device__ double magnitude(const double *v) { return hypot(hypot(v[0], v[1]), v[2]); }

// Calls f with the index and the channels of each element that the thread has.
template <class Number, class F> static __device__ void each_element(const void *slot, const Layout &l, F f) {
    const long long x = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (x >= l.size[0]) return;
    for (long long z = blockIdx.z * blockDim.z + threadIdx.z; z < l.size[2]; z += gridDim.z * blockDim.z)
        for (long long y = blockIdx.y * blockDim.y + threadIdx.y; y < l.size[1]; y += gridDim.y * blockDim.y) {
            const char *p = (const char *)slot + l.offset + x * l.stride[0] + y * l.stride[1] + z * l.stride[2];
            Number v[4];
            for (int i = 0; i < 4; i++) v[i] = i < l.channels ? l.scale * number_at<Number>(p + i * l.channel_stride, l.type) : l.absent[i];
            if (l.magnitude) v[0] = magnitude(v);
            f((z * l.size[1] + y) * l.size[0] + x, v);
        }
}

// Writes 1 or 4 floats for each element, with no gaps.
__global__ void gather(float *out, int width, const void *slot, Layout layout) {
    each_element<float>(slot, layout, [&](long long index, const float *v) {
        if (width == 1) {
            out[index] = v[0];
        } else {
            ((float4 *)out)[index] = make_float4(v[0], v[1], v[2], v[3]);
        }
    });
}

// gather for numbers that float32 would round.
__global__ void gather_wide(double *out, int width, const void *slot, Layout layout) {
    each_element<double>(slot, layout, [&](long long index, const double *v) {
#pragma unroll
        for (int i = 0; i < 4; i++)
            if (i < width) out[index * width + i] = v[i];
    });
}

template <int width> static __device__ void measure_as(Ends *ends, const void *slot, const Layout &layout) {
    Ends own[width] = {};
    each_element<double>(slot, layout, [&](long long, const double *v) {
#pragma unroll
        for (int i = 0; i < width; i++) own[i].add(v[i]);
    });
#pragma unroll
    for (int i = 0; i < width; i++) own[i].add_to(ends + i);
}

// Each finds the ends of one channel, or of four.
__global__ void measure_one(Ends *ends, const void *slot, Layout layout) { measure_as<1>(ends, slot, layout); }
__global__ void measure_four(Ends *ends, const void *slot, Layout layout) { measure_as<4>(ends, slot, layout); }

// Writes the corners of a piece's triangles, whose vertices are so many from first on. One that is not among them stays out of range.
__global__ void gather_faces(unsigned *out, const void *slot, Layout layout, unsigned first, unsigned vertices) {
    each_element<double>(slot, layout, [&](long long index, const double *v) {
#pragma unroll
        for (int i = 0; i < 3; i++) out[3 * index + i] = v[i] >= 0 && v[i] < vertices ? first + (unsigned)v[i] : ~0u;
    });
}
