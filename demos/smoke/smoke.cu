// Buoyant smoke in open air. Lengths are in cells and times in steps. A cell
// holds a velocity in xyz and smoke in w.

struct World {
    int3 size;
    float3 ring; // the obstacle's centre
    float major, minor, sway; // its radii, and its speed along x
    float step;
};

static __device__ float4 operator+(float4 a, float4 b) { return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w); }
static __device__ float4 operator*(float4 a, float s) { return make_float4(a.x * s, a.y * s, a.z * s, a.w * s); }
static __device__ float4 operator-(float4 a, float4 b) { return a + b * -1; }
static __device__ float length(float x, float y, float z = 0) { return sqrtf(x * x + y * y + z * z); }

// Cell is one thread's. Only those that have all six neighbours are stepped, so
// the sides stay still, clear and at no pressure.
struct Cell {
    int x, y, z, i, row, plane;
    bool inner;

    __device__ Cell(int3 size)
        : x(blockIdx.x * blockDim.x + threadIdx.x), y(blockIdx.y * blockDim.y + threadIdx.y), z(blockIdx.z * blockDim.z + threadIdx.z),
          i((z * size.y + y) * size.x + x), row(size.x), plane(size.x * size.y),
          inner(x > 0 && y > 0 && z > 0 && x < size.x - 1 && y < size.y - 1 && z < size.z - 1) {}

    // The central difference along a stride.
    template <class T> __device__ T slope(const T *field, int stride) const { return (field[i + stride] - field[i - stride]) * 0.5f; }
};

// What lies upstream of a cell by its velocity times a number of steps.
static __device__ float4 upstream(const float4 *field, const Cell &c, int3 size, float4 velocity, float steps) {
    float x = fminf(fmaxf(c.x - steps * velocity.x, 0), size.x - 1.001f), y = fminf(fmaxf(c.y - steps * velocity.y, 0), size.y - 1.001f),
          z = fminf(fmaxf(c.z - steps * velocity.z, 0), size.z - 1.001f);
    const float4 *p = field + (int)z * c.plane + (int)y * c.row + (int)x;
    auto mix = [](float4 a, float4 b, float at) { return a + (b - a) * (at - (int)at); };
    auto square = [&](const float4 *q) { return mix(mix(q[0], q[1], x), mix(q[c.row], q[c.row + 1], x), y); };
    return mix(square(p), square(p + c.plane), z);
}

// The vorticity, with its length in w.
__global__ void find_curl(float4 *curl, const float4 *air, World w) {
    Cell c(w.size);
    if (!c.inner) return;
    float4 dx = c.slope(air, 1), dy = c.slope(air, c.row), dz = c.slope(air, c.plane);
    float x = dy.z - dz.y, y = dz.x - dx.z, z = dx.y - dy.x;
    curl[c.i] = make_float4(x, y, z, length(x, y, z));
}

// Moves the air along itself, then adds buoyancy, the swirl that interpolation
// loses, the vent and the obstacle.
__global__ void advect(float4 *next, const float4 *air, const float4 *curl, World w) {
    Cell c(w.size);
    if (!c.inner) return;
    float4 a = upstream(air, c, w.size, upstream(air, c, w.size, air[c.i], 0.5f), 1);
    float scale = w.size.x / 48.0f;

    float nx = c.slope(curl, 1).w, ny = c.slope(curl, c.row).w, nz = c.slope(curl, c.plane).w;
    float4 o = curl[c.i] * (0.35f / (length(nx, ny, nz) + 1e-6f));
    a = a + make_float4(ny * o.z - nz * o.y, nz * o.x - nx * o.z, nx * o.y - ny * o.x + 0.05f * scale * a.w, 0);
    a = a * 0.993f;

    float x = (c.x - 0.5f * w.size.x) / scale, y = (c.y - 0.5f * w.size.y) / scale;
    float vent = __saturatef(6.5f - length(x, y, 2 * (c.z / scale - 5)));
    float gust = sinf(0.9f * x + 0.31f * w.step) * cosf(0.8f * y - 0.23f * w.step);
    a = a + (make_float4(0.25f * gust, 0.2f * sinf(0.2f * w.step), 0.8f + 0.4f * gust, 1 / scale) * scale - a) * vent;

    float solid = __saturatef(w.minor + 0.5f - length(length(c.x - w.ring.x, c.y - w.ring.y) - w.major, c.z - w.ring.z));
    a = a + (make_float4(w.sway, 0, 0, 0) - a) * solid;

    int to_side = min(min(min(c.x, w.size.x - 1 - c.x), min(c.y, w.size.y - 1 - c.y)), (w.size.z - 1 - c.z) / 2);
    a.w *= fminf(0.7f + 0.06f * to_side / scale, 1);
    next[c.i] = a;
}

__global__ void find_divergence(float *divergence, const float4 *air, World w) {
    Cell c(w.size);
    if (c.inner) divergence[c.i] = c.slope(air, 1).x + c.slope(air, c.row).y + c.slope(air, c.plane).z;
}

// One Jacobi sweep towards the pressure that cancels the divergence.
__global__ void relax(float *next, const float *pressure, const float *divergence, World w) {
    Cell c(w.size);
    if (!c.inner) return;
    const float *p = pressure + c.i;
    next[c.i] = (p[-1] + p[1] + p[-c.row] + p[c.row] + p[-c.plane] + p[c.plane] - divergence[c.i]) / 6;
}

__global__ void project(float4 *next, const float4 *air, const float *pressure, World w) {
    Cell c(w.size);
    if (c.inner) next[c.i] = air[c.i] - make_float4(c.slope(pressure, 1), c.slope(pressure, c.row), c.slope(pressure, c.plane), 0);
}
