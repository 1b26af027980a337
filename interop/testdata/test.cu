#define POSITION \
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z; \
    if (x >= w || y >= h || z >= (d ? d : 1)) return;

// Every image kernel takes a depth of 0 for two dimensions.

__global__ void add_position(cudaSurfaceObject_t image, int w, int h, int d) {
    POSITION
    float value, position = x + 32 * y + 1024 * z;
    if (d) {
        surf3Dread(&value, image, x * 4, y, z);
        surf3Dwrite(value + position, image, x * 4, y, z);
    } else {
        surf2Dread(&value, image, x * 4, y);
        surf2Dwrite(value + position, image, x * 4, y);
    }
}

__global__ void paint(cudaSurfaceObject_t image, int w, int h, int d) {
    POSITION
    surf2Dwrite(make_uchar4(x, y, x + y, 200), image, x * 4, y);
}

__global__ void sample(float *out, cudaTextureObject_t image, float shift, int w, int h, int d) {
    POSITION
    float u = x + 0.5f + shift, v = y + 0.5f;
    out[(z * h + y) * w + x] = d ? tex3D<float>(image, u, v, z + 0.5f) : tex2D<float>(image, u, v);
}

__global__ void sample_level(float *out, cudaTextureObject_t image, float level, int w, int h, int d) {
    POSITION
    float u = (x + 0.5f) / w, v = (y + 0.5f) / h;
    out[(z * h + y) * w + x] = d ? tex3DLod<float>(image, u, v, (z + 0.5f) / d, level) : tex2DLod<float>(image, u, v, level);
}

__global__ void add_index(unsigned *data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] += i;
}
