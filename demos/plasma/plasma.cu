// Change a number and save while the demo runs.

__device__ unsigned char toByte(float level) { return 255.0f * fminf(level, 1.0f); }

// Folds the plane with a few sine waves, and lights the creases.
__global__ void plasma(cudaSurfaceObject_t picture, int width, int height, float time) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) return;

    float x = 5.0f * (column - 0.5f * width) / height, y = 5.0f * (row - 0.5f * height) / height;
    for (int fold = 1; fold <= 5; fold++) {
        x += 0.7f / fold * sinf(1.3f * fold * y + 0.5f * time + fold);
        y += 0.7f / fold * cosf(1.1f * fold * x - 0.4f * time + 2.0f * fold);
    }
    float crease = sinf(x + y), hue = 0.5f + 0.5f * sinf(0.8f * (x - y) + 0.3f * time);
    float glow = 0.3f / (0.06f + fabsf(crease)) - 0.2f;
    uchar4 color = make_uchar4(toByte(glow * (0.1f + 0.9f * hue)), toByte(glow * (0.42f - 0.2f * hue)),
                               toByte(0.06f + glow * (1.0f - 0.82f * hue)), 255);
    surf2Dwrite(color, picture, column * (int)sizeof color, row);  // x is in bytes
}
