// Writes plane 1 of a float volume.
__global__ void paint(cudaSurfaceObject_t volume, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) surf3Dwrite(3.f * x * y, volume, 4 * x, y, 1);
}
