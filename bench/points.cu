// The first 1,024 points cover a 32×32 picture. z is the frame and w the index.
extern "C" __global__ void place(float4 *points, int n, float frame) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) points[i] = make_float4((i % 32 + 0.5f) / 16 - 1, (i / 32 % 32 + 0.5f) / 16 - 1, frame, i);
}
