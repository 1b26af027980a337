// The nearest point, segment or triangle at one pixel.
#pragma once
#include "raster.cuh"

enum Shape { shape_dots, shape_spheres, shape_segments, shape_triangles };

// Sight is a line of sight, as linear functions of a position.
struct Sight {
    // x/w and y/w are pixels from the line. For spheres x and y are lengths, and w is the least radius.
    float4 x, y, w;
    float4 distance; // along the line, from the near plane
    float limit;     // of the distance
    float radius;    // of a sphere, or in pixels of a dot or a line
    Shape shape;
    int strip, arrows; // as in lines.vert
};

struct Meeting {
    Key key; // the distance, and then which shape it is; starts empty
    unsigned vertex, payload;
};

struct Seen {
    float x, y, w, distance;

    __device__ Seen(const Sight &s, float3 p) : x(of(s.x, p)), y(of(s.y, p)), w(of(s.w, p)), distance(of(s.distance, p)) {}
    static __device__ float of(float4 f, float3 p) { return f.w + f.x * p.x + f.y * p.y + f.z * p.z; }

    __device__ void move(const Seen &to, float share) {
        x += (to.x - x) * share, y += (to.y - y) * share, w += (to.w - w) * share, distance += (to.distance - distance) * share;
    }
};

// Each of these gives the distance at which the line meets a shape, or else one
// that is negative or NaN. vertex is then the shape's that is nearest there.

static __device__ float meet_point(const Sight &s, Seen p, float scale) {
    if (s.shape == shape_dots) {
        const float reach = s.radius * p.w;
        return p.x >= -reach && p.x < reach && p.y >= -reach && p.y < reach ? p.distance : -1;
    }
    const float radius = fmaxf(s.radius * scale, p.w);
    return scale > 0 ? p.distance - sqrtf(radius * radius - p.x * p.x - p.y * p.y) : -1;
}

static __device__ float meet_segment(const Sight &s, const Source &source, unsigned segment, unsigned &vertex) {
    vertex = segment + segment / (s.strip - 1);
    Seen a(s, source.position(vertex)), b(s, source.position(vertex + 1));
    const float front = a.distance, back = b.distance, cut = front / (front - back);
    if (!(front >= 0 || back >= 0)) return -1;
    if (front < 0) a.move(b, cut);
    if (back < 0) b.move(a, 1 - cut);
    const float x = a.x / a.w, y = a.y / a.w, dx = b.x / b.w - x, dy = b.y / b.w - y, squared = dx * dx + dy * dy;
    const float along = squared > 1e-8f ? -(x * dx + y * dy) / squared : b.distance < a.distance, on_screen = __saturatef(along);
    float radius = s.radius;
    if (s.arrows && segment % 2) radius = along == on_screen ? (1 - along) * fmaxf(2 * radius, .4f * sqrtf(squared)) : -1;
    if (!(hypotf(x + dx * on_screen, y + dy * on_screen) <= radius && a.w > 0 && b.w > 0)) return -1;
    const float share = on_screen * a.w / (on_screen * a.w + (1 - on_screen) * b.w), from = front < 0 ? cut : 0, to = back < 0 ? cut : 1;
    vertex += from + (to - from) * share > .5f;
    return a.distance + (b.distance - a.distance) * share;
}

static __device__ float meet_triangle(const Sight &s, const Source &source, const unsigned *corners, unsigned &vertex) {
    const Seen a(s, source.position(corners[0])), b(s, source.position(corners[1])), c(s, source.position(corners[2]));
    // The products are exact, so two triangles agree on which side of their edge the line is.
    auto side = [](const Seen &p, const Seen &q) { return double(p.x) * q.y - double(p.y) * q.x; };
    const double sides[3] = {side(b, c), side(c, a), side(a, b)}, whole = 1 / (sides[0] + sides[1] + sides[2]);
    const float u = sides[0] * whole, v = sides[1] * whole, w = sides[2] * whole;
    vertex = corners[u >= v && u >= w ? 0 : v >= w ? 1 : 2];
    return u >= 0 && v >= 0 && w >= 0 ? u * a.distance + v * b.distance + w * c.distance : -1;
}

static __device__ float meet(const Sight &s, const Source &source, const void *radii, const unsigned *indices, unsigned i, unsigned &vertex) {
    if (s.shape == shape_triangles) return meet_triangle(s, source, indices + 3ull * i, vertex);
    if (s.shape == shape_segments) return meet_segment(s, source, i, vertex);
    return meet_point(s, Seen(s, source.position(vertex = i)), source.radius(radii, i));
}

__global__ void find_nearest(SOURCE_PARAMETERS, Optional<const void *> radii, Optional<const unsigned *> indices, long long count, const Sight sight, Meeting *meeting) {
    const Source source = {x, y, z, w, layout};
    Key nearest = empty;
    for (long long i = thread_index(); i < count; i += (long long)gridDim.x * blockDim.x) {
        unsigned vertex;
        const float distance = meet(sight, source, radii, indices, i, vertex);
        if (distance >= 0 && distance <= sight.limit) nearest = min(nearest, (Key)__float_as_uint(fabsf(distance)) << 32 | i);
    }
    if (nearest != empty) atomicMin(&meeting->key, nearest);
}

// One thread fills in the rest of what find_nearest found.
__global__ void describe_nearest(SOURCE_PARAMETERS, Optional<const void *> radii, Optional<const unsigned *> indices, const Sight sight, Meeting *meeting) {
    const Source source = {x, y, z, w, layout};
    if (thread_index() > 0 || meeting->key == empty) return;
    meet(sight, source, radii, indices, meeting->key, meeting->vertex);
    meeting->payload = source.payload(meeting->vertex);
}
