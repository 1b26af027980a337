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

static __device__ float number_at(const char *p, int type) {
    return type == BF16 ? __uint_as_float((unsigned)*(const unsigned short *)p << 16) : load(p, type);
}

// Calls f with the index and the channels of each element that the thread has.
template <class F> static __device__ void each_element(const void *slot, const Layout &l, F f) {
    const long long x = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (x >= l.size[0]) return;
    for (long long z = blockIdx.z * blockDim.z + threadIdx.z; z < l.size[2]; z += gridDim.z * blockDim.z)
        for (long long y = blockIdx.y * blockDim.y + threadIdx.y; y < l.size[1]; y += gridDim.y * blockDim.y) {
            const char *p = (const char *)slot + l.offset + x * l.stride[0] + y * l.stride[1] + z * l.stride[2];
            float v[4];
            for (int i = 0; i < 4; i++) v[i] = i < l.channels ? l.scale * number_at(p + i * l.channel_stride, l.type) : l.absent[i];
            if (l.magnitude) v[0] = sqrt((double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2]);
            f((z * l.size[1] + y) * l.size[0] + x, v);
        }
}

// Writes 1 or 4 floats for each element, with no gaps.
__global__ void gather(float *out, int width, const void *slot, Layout layout) {
    each_element(slot, layout, [&](long long index, const float *v) {
        if (width == 1) {
            out[index] = v[0];
        } else {
            ((float4 *)out)[index] = make_float4(v[0], v[1], v[2], v[3]);
        }
    });
}

// ranks starts zeroed, and gets for each of so many channels the rank of the
// negated least finite value, then of the greatest.
__global__ void measure(unsigned *ranks, int width, const void *slot, Layout layout) {
    unsigned found[8] = {};
    each_element(slot, layout, [&](long long, const float *v) {
        for (int i = 0; i < 4; i++)
            if (i < width && isfinite(v[i])) found[2 * i] = max(found[2 * i], rank(-v[i])), found[2 * i + 1] = max(found[2 * i + 1], rank(v[i]));
    });
    for (int i = 0; i < 8; i++)
        if (found[i] > ranks[i]) atomicMax(&ranks[i], found[i]);
}
