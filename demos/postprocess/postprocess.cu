#define THREAD_IN(width, height)                                                                   \
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; \
    if (x >= (width) || y >= (height)) return

// The Hopf field, whose lines are linked circles. Any twist but 1 opens them into spirals.
__global__ void hopf(float4 *field, int side, float twist) {
    THREAD_IN(side, side);
    const float scale = 6.4f / side, centre = (side - 1) / 2.f, u = (x - centre) * scale, v = (y - centre) * scale;
    for (int z = 0; z < side; z++) {
        const float w = (z - centre) * scale, fade = powf(1 + u * u + v * v + w * w, -1.35f);
        field[(z * side + y) * side + x] =
            make_float4(2 * (u * w - twist * v) * fade, 2 * (v * w + twist * u) * fade, (1 - u * u - v * v + w * w) * fade, 0);
    }
}

static __device__ float4 add(float4 sum, float4 c, float weight) {
    return make_float4(sum.x + c.x * weight, sum.y + c.y * weight, sum.z + c.z * weight, sum.w + weight);
}

// Averages the frame into a small picture, as light: squaring roughly undoes the display's gamma.
__global__ void shrink(cudaTextureObject_t rendered, int width, int height, cudaSurfaceObject_t glow, int columns, int rows) {
    THREAD_IN(columns, rows);
    float4 sum = make_float4(0, 0, 0, 0);
    for (int i = 0; i < 9; i++) {
        const float4 c = tex2D<float4>(rendered, (x + (i % 3 + .5f) / 3) * width / columns, (y + (i / 3 + .5f) / 3) * height / rows);
        sum = add(sum, make_float4(c.x * c.x, c.y * c.y, c.z * c.z, 0), 1.f / 9);
    }
    surf2Dwrite(sum, glow, x * sizeof(float4), y);
}

// Blurs along one direction, with a sharp core and a long tail.
__global__ void blur(cudaTextureObject_t from, cudaSurfaceObject_t to, int columns, int rows, float dx, float dy) {
    THREAD_IN(columns, rows);
    float4 sum = make_float4(0, 0, 0, 0);
    for (int i = -12; i <= 12; i++)
        sum = add(sum, tex2D<float4>(from, (x + .5f + i * dx) / columns, (y + .5f + i * dy) / rows), (169 - i * i) / (6.f + i * i));
    surf2Dwrite(add(make_float4(0, 0, 0, 0), sum, 1 / sum.w), to, x * sizeof(float4), y);
}

// Adds the glow to the frame, and lets what is too bright fade to white as on film.
__global__ void expose(cudaTextureObject_t rendered, cudaTextureObject_t glow, cudaSurfaceObject_t shown, int width, int height, float bloom) {
    THREAD_IN(width, height);
    const float4 c = tex2D<float4>(rendered, x + .5f, y + .5f), g = tex2D<float4>(glow, (x + .5f) / width, (y + .5f) / height);
    const float spill = .1f * (g.x + g.y + g.z) * (g.x + g.y + g.z);
    auto film = [&](float direct, float spread) { return 255 * sqrtf(1 - expf(-2.2f * direct * direct - bloom * (spread + spill))); };
    surf2Dwrite(make_uchar4(film(c.x, g.x), film(c.y, g.y), film(c.z, g.z), 255), shown, x * sizeof(uchar4), y);
}
