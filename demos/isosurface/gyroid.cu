// Writes a twisting gyroid that fades to zero outside a ball. Its positive and
// negative parts are two mazes that wind through each other and never meet.
__global__ void gyroid(cudaSurfaceObject_t volume, int side, float time) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int j = blockIdx.y * blockDim.y + threadIdx.y;
    int k = blockIdx.z * blockDim.z + threadIdx.z;
    if (i >= side || j >= side || k >= side) return;

    float u = 2.0f * i / (side - 1) - 1, v = 2.0f * j / (side - 1) - 1, w = 2.0f * k / (side - 1) - 1;
    float ball = __saturatef(5 * (1.03f - sqrtf(u * u + v * v + w * w))), value = 0;
    if (ball > 0) {
        float twist = 0.7f * sinf(0.6f * time) * w + 0.2f * time, c = cosf(twist), s = sinf(twist);
        float x = 9 * (c * u - s * v), y = 9 * (s * u + c * v), z = 9 * w - 1.5f * time;
        value = ball * (2 - ball) * (sinf(x) * cosf(y) + sinf(y) * cosf(z) + sinf(z) * cosf(x));
    }
    surf3Dwrite(value, volume, i * sizeof(float), j, k);
}
