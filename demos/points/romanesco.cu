// A romanesco: a cone covered with a golden spiral of smaller copies of itself.
// Each thread starts on a plain cone, and moves into a random floret at each level.

constexpr float height = 1.15f;  // of a cone whose base has radius 1
constexpr float shrink = 0.011f; // from one floret to the next, towards the tip
constexpr float floret = 0.215f; // the size of those at the base
constexpr float tilt = 0.80f;    // and their angle to the axis
constexpr int levels = 3;

static __device__ float uniform(unsigned long long &state) {
    state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9 + 0x9e3779b97f4a7c15;
    return ((state >> 41) + .5f) * 0x1p-23f;
}

// w is how far out a point is on its florets.
__global__ void grow(float4 *points, long long n) {
    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned long long state = i * 0x94d049bb133111eb;
    const float radius = sqrtf(uniform(state)), angle = 6.2831853f * uniform(state);
    float x = radius * cosf(angle), y = radius * sinf(angle), z = height * (1 - radius), w = 1 - radius;
    for (int level = 0; level < levels; level++) {
        // Picking florets by their area spreads the points evenly.
        const int k = -logf(uniform(state)) / (2 * shrink);
        const float out = expf(-shrink * k), size = floret * out, lean = tilt * (.3f + out * out);
        const float across = out + size * (x * cosf(lean) + z * sinf(lean)), side = size * y;
        const float turn = 6.2831853f * (k * 0.381966f - floorf(k * 0.381966f));
        z = height * (1 - out * sqrtf(out)) + size * (z * cosf(lean) - x * sinf(lean));
        x = across * cosf(turn) - side * sinf(turn), y = across * sinf(turn) + side * cosf(turn);
        w += (1 - out) * (level == 0 ? 2 : level == 1 ? 3 : 1);
    }
    points[i] = make_float4(x, y, z, w);
}
