// Copies and fills that the driver cannot do, or does slowly.

enum Kind { Linear, Surface1D, Surface2D, Surface3D, SurfaceLayered, Constant };

struct End {
    unsigned long long base; // an address or a surface
    long long stride[3];     // bytes
    int at[3];               // of a surface, x in bytes
    int kind;
};

struct Box {
    long long width, height, depth;
    int word, words; // an element moves as this many words of this many bytes
};

template <class Word> __device__ Word *locate(const End &e, long long x, long long y, long long z, int offset) {
    return (Word *)(e.base + x * e.stride[0] + y * e.stride[1] + z * e.stride[2] + offset);
}

template <class Word> __device__ Word get(const End &e, long long x, long long y, long long z, int offset) {
    if (e.kind == Linear) return *locate<Word>(e, x, y, z, offset);
    const int u = e.at[0] + x * e.stride[0] + offset, v = e.at[1] + y, w = e.at[2] + z;
    switch (e.kind) {
    case Surface1D: return surf1Dread<Word>(e.base, u);
    case Surface2D: return surf2Dread<Word>(e.base, u, v);
    case Surface3D: return surf3Dread<Word>(e.base, u, v, w);
    default: return surf2DLayeredread<Word>(e.base, u, v, w);
    }
}

template <class Word> __device__ void put(const End &e, long long x, long long y, long long z, int offset, Word word) {
    const int u = e.at[0] + x * e.stride[0] + offset, v = e.at[1] + y, w = e.at[2] + z;
    switch (e.kind) {
    case Linear: *locate<Word>(e, x, y, z, offset) = word; break;
    case Surface1D: surf1Dwrite(word, e.base, u); break;
    case Surface2D: surf2Dwrite(word, e.base, u, v); break;
    case Surface3D: surf3Dwrite(word, e.base, u, v, w); break;
    default: surf2DLayeredwrite(word, e.base, u, v, w);
    }
}

template <class Word> __device__ void move_words(const End &dst, const End &src, const Box &box, Word constant) {
    for (long long z = blockIdx.z; z < box.depth; z += gridDim.z)
        for (long long y = blockIdx.y * blockDim.y + threadIdx.y; y < box.height; y += gridDim.y * blockDim.y)
            for (long long x = blockIdx.x * blockDim.x + threadIdx.x; x < box.width; x += gridDim.x * blockDim.x)
#pragma unroll 1
                for (int offset = 0; offset < box.words * box.word; offset += box.word)
                    put(dst, x, y, z, offset, src.kind == Constant ? constant : get<Word>(src, x, y, z, offset));
}

// Moves a box between any two ends.
__global__ void move(End dst, End src, Box box, uint4 constant) {
    switch (box.word) {
    case 1: return move_words(dst, src, box, (unsigned char)constant.x);
    case 2: return move_words(dst, src, box, (unsigned short)constant.x);
    case 4: return move_words(dst, src, box, constant.x);
    case 8: return move_words(dst, src, box, make_uint2(constant.x, constant.y));
    default: return move_words(dst, src, box, constant);
    }
}

// Moves linear memory into a 2D or 3D array, 16 bytes a thread whatever the
// element size. box.word is the source's alignment, 4 or 16.
__global__ void pour(End dst, End src, Box box) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= box.width || y >= box.height || z >= box.depth) return;
    const unsigned *from = (const unsigned *)(src.base + x * 16 + y * src.stride[1] + z * src.stride[2]);
    const uint4 word = box.word == 16 ? __ldg((const uint4 *)from)
                                      : make_uint4(__ldg(from), __ldg(from + 1), __ldg(from + 2), __ldg(from + 3));
    if (dst.kind == Surface3D) {
        surf3Dwrite(word, dst.base, dst.at[0] + x * 16, dst.at[1] + y, dst.at[2] + z);
    } else {
        surf2Dwrite(word, dst.base, dst.at[0] + x * 16, dst.at[1] + y);
    }
}
