// Gray-Scott reaction and diffusion in two nested spherical shells:
//
//     du/dt = D  lap u - u v^2 + feed (1 - u)
//     dv/dt = D/2 lap v + u v^2 - (feed + kill) v
//
// The state is (u, v) on a cubic lattice around the unit ball. Each shell is
// stored in its own turning frame, so that turning it blurs nothing.

struct Shell {
    float3 to_own[3]; // the rows of the rotation from the world
    float3 sun;       // its direction in the shell's frame, over the radius
    float radius;
    float thinness;   // 1 over how far the squared distance goes to either side of the radius's square
    float feed, kill;
    float scorch;     // what the sun adds to kill
    float gain;       // takes v to a value in the picture
};

struct Reef {
    Shell outer, inner;
    int side;        // of the lattice, in cells
    float spacing;   // 2 / side
    float diffusion; // D, in cells squared a unit of time
    float dt;
};

#define INLINE static __device__ __forceinline__

INLINE float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

INLINE float smoothstep(float from, float to, float x) {
    const float t = __saturatef((x - from) * (1 / (to - from)));
    return t * t * (3 - 2 * t);
}

INLINE float3 centre_of(int x, int y, int z, float spacing) {
    return make_float3((x + .5f) * spacing - 1, (y + .5f) * spacing - 1, (z + .5f) * spacing - 1);
}

INLINE const Shell &nearest_shell(const Reef &reef, float squared) {
    return squared > reef.outer.radius * reef.inner.radius ? reef.outer : reef.inner;
}

// 1 along a shell's middle, 0 at its faces and negative beyond. Walls that fade
// like this have no steps for the pattern to catch on.
INLINE float porosity(const Shell &s, float squared) {
    const float height = (squared - s.radius * s.radius) * s.thinness;
    return 1 - height * height;
}

INLINE float sunlight(const Shell &s, float3 p) { return smoothstep(0.68f, 1.02f, dot(p, s.sun)); }

// Cell is a place in one of the shells, none of which touches the lattice's faces.
struct Cell {
    int index;
    float3 p;
    float squared;

    __device__ Cell(uchar4 at, const Reef &reef)
        : index((at.z * reef.side + at.y) * reef.side + at.x), p(centre_of(at.x, at.y, at.z, reef.spacing)), squared(dot(p, p)) {}
};

// Starts from waves of about the pattern's own length, so that the first frame
// is already a maze.
__global__ void seed(float2 *state, const uchar4 *cells, int count, Reef reef) {
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= count) return;
    const Cell cell(cells[thread], reef);
    const Shell &shell = nearest_shell(reef, cell.squared);
    constexpr int waves = 16;
    const float wavenumber = 0.23f * rsqrtf(reef.diffusion) / reef.spacing;
    float sum = 0;
    for (int i = 0; i < waves; i++) {
        const float z = (i + .5f) / waves, across = sqrtf(1 - z * z), angle = 2.39996f * i;
        sum += sinf(wavenumber * dot(cell.p, make_float3(across * cosf(angle), across * sinf(angle), z)) + i * i);
    }
    const float alive = smoothstep(-5, 4, sum - 14 * sunlight(shell, cell.p));
    state[cell.index] = make_float2(0.75f - 0.4f * alive, 0.34f * alive);
}

// One explicit step, stable while dt (12 diffusion + feed + v^2) is under 2.
// Diffusion conserves the sums of u and v weighted by porosity.
__global__ void react(float2 *__restrict__ next, const float2 *__restrict__ state, const uchar4 *__restrict__ cells, int count, Reef reef) {
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= count) return;
    const Cell cell(cells[thread], reef);
    const Shell &shell = nearest_shell(reef, cell.squared);
    const float2 *here = state + cell.index;
    const float u = here->x, v = here->y, open = porosity(shell, cell.squared);

    float into_u = 0, into_v = 0;
    const auto exchange = [&](int stride, float outward) {
        const float there = porosity(shell, cell.squared + reef.spacing * (reef.spacing + 2 * outward));
        const float narrower = there < open ? there : open, gate = 0.5f * (narrower + fabsf(narrower));
        into_u += gate * (here[stride].x - u), into_v += gate * (here[stride].y - v);
    };
    exchange(1, cell.p.x), exchange(reef.side, cell.p.y), exchange(reef.side * reef.side, cell.p.z);
    exchange(-1, -cell.p.x), exchange(-reef.side, -cell.p.y), exchange(-reef.side * reef.side, -cell.p.z);

    // Rounding may leave a cell on a shell's very face with no porosity.
    const float spread = reef.diffusion / fmaxf(open, 1e-6f), growth = u * v * v;
    const float loss = shell.feed + shell.kill + shell.scorch * sunlight(shell, cell.p);
    const float next_v = v + reef.dt * (0.5f * spread * into_v + growth - loss * v);
    // Traces are dropped before they become denormals, which are slow on a CPU.
    next[cell.index] = make_float2(u + reef.dt * (spread * into_u - growth + shell.feed * (1 - u)), next_v < 1e-9f ? 0 : next_v);
}

// The three cells nearest a coordinate, and their weights in a quadratic B-spline.
struct Taps {
    int first;
    float weight[3];

    __device__ Taps(float coordinate, int side) {
        const float at = (coordinate + 1) * 0.5f * side;
        first = min(max((int)at - 1, 0), side - 3);
        const float t = at - (first + 1);
        weight[0] = 0.5f * (1 - t) * (1 - t), weight[2] = 0.5f * t * t, weight[1] = 1 - weight[0] - weight[2];
    }
};

// Linear interpolation would show its facets under the lights.
INLINE float smooth_v(const float2 *state, int side, float3 p) {
    const Taps x(p.x, side), y(p.y, side), z(p.z, side);
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 3; k++)
#pragma unroll
        for (int j = 0; j < 3; j++) {
            const float2 *row = state + ((z.first + k) * side + y.first + j) * side + x.first;
            sum += z.weight[k] * y.weight[j] * (x.weight[0] * row[0].y + x.weight[1] * row[1].y + x.weight[2] * row[2].y);
        }
    return sum;
}

// Fills a cube of voxels with what the world sees: v times each shell's gain, in
// a glow that rises towards the centre. Each thread takes a run of voxels along z.
__global__ void paint(float *__restrict__ picture, int voxels, int pitch, int run, const float2 *__restrict__ state, Reef reef) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int first = (blockIdx.z * blockDim.z + threadIdx.z) * run;
    if (x >= voxels || y >= voxels) return;
    const float spacing = 2.f / voxels, per_height = 1 / (3.6f * reef.spacing);
    for (int z = first; z < min(first + run, voxels); z++) {
        const float3 p = centre_of(x, y, z, spacing);
        const float squared = dot(p, p), distance = sqrtf(squared);
        const Shell &shell = nearest_shell(reef, squared);
        const float height = (distance - shell.radius) * per_height, profile = 1 - height * height;
        float value = 0.16f * __saturatef((0.9f - distance) * (1 / 0.75f));
        if (profile > 0) {
            const float scale = shell.radius / distance;
            const float3 middle = make_float3(scale * dot(shell.to_own[0], p), scale * dot(shell.to_own[1], p), scale * dot(shell.to_own[2], p));
            const float v = profile * smooth_v(state, reef.side, middle);
            value += shell.gain * v * v;
        }
        picture[(z * voxels + y) * pitch + x] = value;
    }
}
