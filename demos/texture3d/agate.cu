// Fills a cube with the distance from its centre, after bending space. The cells
// inside the outermost layer span -1 to 1. Rows are pitch cells apart.
__global__ void agate(float *field, int pitch, int side, float time) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int slice = blockIdx.z * blockDim.z + threadIdx.z;
    if (column >= side || row >= side || slice >= side) return;

    float centre = 0.5f * (side - 1), scale = 2.0f / (side - 2);
    float x = (column - centre) * scale, y = (row - centre) * scale, z = (slice - centre) * scale;
    for (int bend = 1; bend <= 3; bend++) {
        float frequency = 1.0f + 1.6f * bend * bend, reach = 0.45f / frequency, phase = 0.5f * time + 2.0f * bend;
        x += reach * sinf(frequency * y + phase);
        y += reach * sinf(frequency * z - phase);
        z += reach * sinf(frequency * x + phase);
    }
    field[(slice * side + row) * pitch + column] = sqrtf(x * x + y * y + z * z);
}
