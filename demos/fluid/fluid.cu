// The grid is staggered: a cell holds the flow through its left side in x and through
// its bottom in y. Pressure and ink lie at centres. Nothing flows through the walls.

__device__ int2 thread() { return make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y); }

__device__ bool outside(int2 at, int2 size) { return at.x >= size.x || at.y >= size.y; }

__device__ float mix(float a, float b, float t) { return a + t * (b - a); }

__device__ float2 mix(float2 a, float2 b, float t) { return make_float2(mix(a.x, b.x, t), mix(a.y, b.y, t)); }

__device__ float4 mix(float4 a, float4 b, float t) {
    return make_float4(mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t), 1.0f);
}

// Interpolates a grid whose values lie at whole coordinates.
template <class T> __device__ T sample(const T *grid, int2 size, float x, float y) {
    x = x > 0.0f ? x < size.x - 1 ? x : size.x - 1 : 0.0f;
    y = y > 0.0f ? y < size.y - 1 ? y : size.y - 1 : 0.0f;
    int column = min((int)x, size.x - 2), row = min((int)y, size.y - 2);
    const T *low = grid + row * size.x + column, *high = low + size.x;
    return mix(mix(low[0], low[1], x - column), mix(high[0], high[1], x - column), y - row);
}

__device__ float2 flowAt(const float2 *velocity, int2 size, float x, float y) {
    return make_float2(sample(velocity, size, x, y - 0.5f).x, sample(velocity, size, x - 0.5f, y).y);
}

// Where the water at a point was dt ago, by the midpoint rule.
__device__ float2 origin(const float2 *velocity, int2 size, float x, float y, float dt) {
    float2 flow = flowAt(velocity, size, x, y);
    flow = flowAt(velocity, size, x - 0.5f * dt * flow.x, y - 0.5f * dt * flow.y);
    return make_float2(x - dt * flow.x, y - dt * flow.y);
}

// A soft brush: 1 on the stroke, and 0 from its radius on.
__device__ float brush(float x, float y, float2 from, float2 to) {
    const float radius = 11.0f;
    float dx = to.x - from.x, dy = to.y - from.y;
    x -= from.x, y -= from.y;
    float along = __saturatef((x * dx + y * dy) / (dx * dx + dy * dy + 1e-6f));
    x -= along * dx, y -= along * dy;
    float weight = __saturatef(1.0f - (x * x + y * y) / (radius * radius));
    return weight * weight;
}

__global__ void push(float2 *velocity, int2 size, float2 from, float2 to, float2 flow) {
    int2 at = thread();
    if (outside(at, size)) return;
    float2 &cell = velocity[at.y * size.x + at.x];
    cell = mix(cell, flow, brush(at.x + 0.5f, at.y + 0.5f, from, to));
}

__global__ void stain(float4 *ink, int2 inkSize, int2 size, float2 from, float2 to, float3 color) {
    int2 at = thread();
    if (outside(at, inkSize)) return;
    float scale = (float)size.x / inkSize.x;
    float weight = brush((at.x + 0.5f) * scale, (at.y + 0.5f) * scale, from, to);
    float4 &pixel = ink[at.y * inkSize.x + at.x];
    if (weight > 0.0f) pixel = mix(pixel, make_float4(1.5f * color.x, 1.5f * color.y, 1.5f * color.z, 1.0f), weight);
}

__global__ void carryVelocity(float2 *next, const float2 *velocity, int2 size, float dt) {
    int2 at = thread();
    if (outside(at, size)) return;
    float2 left = origin(velocity, size, at.x, at.y + 0.5f, dt), bottom = origin(velocity, size, at.x + 0.5f, at.y, dt);
    float kept = 1.0f - 0.3f * dt;
    next[at.y * size.x + at.x] = make_float2(kept * flowAt(velocity, size, left.x, left.y).x,
                                             kept * flowAt(velocity, size, bottom.x, bottom.y).y);
}

__global__ void carryInk(float4 *next, const float4 *ink, int2 inkSize, const float2 *velocity, int2 size, float dt) {
    int2 at = thread();
    if (outside(at, inkSize)) return;
    float scale = (float)size.x / inkSize.x;
    float2 from = origin(velocity, size, (at.x + 0.5f) * scale, (at.y + 0.5f) * scale, dt);
    float4 clear = make_float4(0.02f, 0.02f, 0.05f, 1.0f);
    next[at.y * inkSize.x + at.x] = mix(sample(ink, inkSize, from.x / scale - 0.5f, from.y / scale - 0.5f), clear, 0.7f * dt);
}

// At a cell's bottom left corner.
__device__ float curl(const float2 *cell, int width) { return cell->y - cell[-1].y - cell->x + cell[-width].x; }

// Vorticity confinement: gives back the small eddies that interpolation smooths away.
__global__ void swirl(float2 *next, const float2 *velocity, int2 size, float dt) {
    int2 at = thread();
    if (outside(at, size)) return;
    const float2 *cell = velocity + at.y * size.x + at.x;
    float2 flow = *cell;
    if (at.x > 1 && at.y > 1 && at.x < size.x - 1 && at.y < size.y - 1) {
        float dx = fabsf(curl(cell + 1, size.x)) - fabsf(curl(cell - 1, size.x));
        float dy = fabsf(curl(cell + size.x, size.x)) - fabsf(curl(cell - size.x, size.x));
        float gain = 8.0f * dt * curl(cell, size.x) / (sqrtf(dx * dx + dy * dy) + 1e-3f);
        flow = make_float2(flow.x + gain * dy, flow.y - gain * dx);
    }
    next[at.y * size.x + at.x] = flow;
}

// Over-relaxes the pressure on one colour of a chessboard, which reads only the other.
__global__ void relax(float *pressure, const float2 *velocity, int2 size, int color) {
    int2 at = thread();
    at.x = 2 * at.x + (at.y + color) % 2;
    if (outside(at, size)) return;
    int i = at.y * size.x + at.x;
    float sum = 0.0f, sides = 0.0f;
    if (at.x > 0) sum += pressure[i - 1] + velocity[i].x, sides++;
    if (at.y > 0) sum += pressure[i - size.x] + velocity[i].y, sides++;
    if (at.x < size.x - 1) sum += pressure[i + 1] - velocity[i + 1].x, sides++;
    if (at.y < size.y - 1) sum += pressure[i + size.x] - velocity[i + size.x].y, sides++;
    pressure[i] = mix(pressure[i], sum / sides, 1.85f);
}

__global__ void subtractGradient(float2 *velocity, const float *pressure, int2 size) {
    int2 at = thread();
    if (outside(at, size)) return;
    int i = at.y * size.x + at.x;
    velocity[i].x = at.x > 0 ? velocity[i].x - (pressure[i] - pressure[i - 1]) : 0.0f;
    velocity[i].y = at.y > 0 ? velocity[i].y - (pressure[i] - pressure[i - size.x]) : 0.0f;
}
