// Mirrors a frame, swaps red and blue, and sets green to the mean of a pixel and the one above.
__global__ void mirror(cudaTextureObject_t rendered, cudaSurfaceObject_t shown, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float4 c = tex2D<float4>(rendered, width - x - .5f, y + .5f);
    const float green = tex2D<float4>(rendered, width - x - .5f, y + 1.f).y;
    surf2Dwrite(make_uchar4(c.z * 255 + .5f, green * 255 + .5f, c.x * 255 + .5f, c.w * 255 + .5f), shown, 4 * x, y);
}
