// Fills a square grid of points with the rings that three sources send out.
__global__ void wave(float4 *points, int side, float time) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= side || row >= side) return;

    float x = 2.0f * column / (side - 1) - 1.0f;
    float y = 2.0f * row / (side - 1) - 1.0f;
    float height = 0.0f;
    for (int source = 0; source < 3; source++) {
        float angle = 2.0944f * source + 0.3f * time;
        float dx = x - 0.42f * cosf(angle), dy = y - 0.42f * sinf(angle);
        float distance = sqrtf(dx * dx + dy * dy);
        height += 0.13f * cosf(20.0f * distance - 4.0f * time) / (1.0f + 9.0f * distance * distance);
    }
    points[row * side + column] = make_float4(x, y, height, 1.0f);
}
