// How far a ray flies through one medium before it meets something. Among
// several media, the shortest of their flights is the flight through all.
#pragma once
#include "medium.cuh"

// Random is a PCG generator.
struct Random {
    unsigned state;

    __device__ unsigned bits() {
        state = state * 747796405u + 2891336453u;
        const unsigned word = (state >> ((state >> 28) + 4) ^ state) * 277803737u;
        return word >> 22 ^ word;
    }

    // From 0 up to 1.
    __device__ float number() { return __uint_as_float(0x3f800000 | bits() >> 9) - 1; }
    __device__ float free_depth() { return -__log2f(1 - number()); }

    // On the circle at a height of the unit sphere.
    __device__ float3 around(float z) {
        const float angle = 6.2831853f * number() - 3.1415927f, squared = fmaxf(1 - z * z, 1e-20f), radius = squared * inverse_root(squared);
        return make_float3(radius * __cosf(angle), radius * __sinf(angle), z);
    }
    __device__ float3 direction() { return around(2 * number() - 1); }
};

INLINE unsigned hash(unsigned a, unsigned b) { return Random{Random{a}.bits() + b}.bits(); }

// Launch a thread for each block of so many cells a side. It gets the greatest count
// of any value in it, or if that is 0, minus its distance in blocks to one that has more.
__global__ void find_majorants(cudaSurfaceObject_t majorants, int3 size, int side, const Cast c, const unsigned char *distances, const float2 *ranges,
                               const uint4 *sums) {
    const int3 t = thread_position();
    if (!inside(t, size)) return;
    int distance = 255;
    float least = infinity(), greatest = -infinity();
    for (int z = t.z * side; z < min((t.z + 1) * side, c.cells.count.z); z++)
        for (int y = t.y * side; y < min((t.y + 1) * side, c.cells.count.y); y++)
            for (int x = t.x * side; x < min((t.x + 1) * side, c.cells.count.x); x++) {
                const int i = index_of(make_int3(x, y, z), c.cells.count);
                distance = min(distance, int(distances[i]));
                if (distances[i] == 0) least = fminf(least, ranges[i].x), greatest = fmaxf(greatest, ranges[i].y);
            }
    unsigned most = 0;
    if (distance == 0) {
        const Bin a = bin_of(c.levels(c.log(least))), b = bin_of(c.levels(c.log(greatest)));
        for (Bin bin = min(a, b); bin <= max(a, b); bin += one_bin) most = max(most, sums_between(sums, bin, bin + one_bin).w);
    }
    surf3Dwrite(distance ? -1.f - (distance - 1) / side : float(most), majorants, 4 * t.x, t.y, t.z);
}

constexpr int cut_face = 3;

// Meeting is the nearest thing that a ray has met.
struct Meeting {
    float distance; // or how far the ray may go
    int medium;     // -1 for none
    unsigned what;  // the bin of a cloud, or the code of a label
    int face;       // the axis of a cube's face, cut_face or no_face
};

// Flight is delta tracking through a cloud, a block or a sample at a time.
struct Flight {
    const Medium *m;
    float3 origin, step, inverse; // in voxels from where it enters; the last in blocks
    float start, t, end, margin;
    float rate;  // optical depth for a count and a length
    float depth; // of the majorants, until the next sample

    __device__ bool begin(const Medium &medium, float3 from, float3 direction, float limit, Random &random) {
        m = &medium, step = times(m->to_voxels.rows, direction), origin = m->to_voxels(from), start = t = 0;
        if (!clip(m->c, origin, step, start, limit) || !(limit > start && limit < infinity())) return false;
        const float3 units = times(m->c.to_eye, step), blocks = step * m->per_block;
        origin = along(origin, step, start), end = limit - start;
        inverse = make_float3(reciprocal(blocks.x), reciprocal(blocks.y), reciprocal(blocks.z));
        margin = inverse_root(dot(blocks, blocks)) / 256;
        rate = m->c.extinction * reciprocal(inverse_root(dot(units, units))), depth = random.free_depth();
        return end < margin * 0x1p20f; // so that every margin moves t
    }

    // Reports whether it flies on.
    __device__ bool advance(int index, Random &random, Meeting &meeting) {
        const float3 q = (along(origin, step, t) - splat(.5f)) * m->per_block, centre = floor3(q) + splat(.5f), off = (centre - q) * inverse;
        const float entry = tex3D<float>(m->majorants, centre.x, centre.y, centre.z);
        const float radius = fmaxf(-entry, 1.f) - .5f, majorant = fminf(fmaxf(entry, 0.f), m->densest), density = majorant * rate;
        const float across = fminf(fminf(off.x + radius * fabsf(inverse.x), off.y + radius * fabsf(inverse.y)), off.z + radius * fabsf(inverse.z));
        const float length = fmaxf(across, 0.f) + margin;
        if (density * length <= depth) {
            depth -= density * length, t += length;
            return t < end;
        }
        t += depth * reciprocal(density), depth = random.free_depth();
        if (!(t < end)) return false;
        const float3 p = along(origin, step, t);
        const float level = m->level(p);
        if (!(random.number() * majorant < m->count(level))) return true;
        if (m->c.gradient_scale != 0 && random.number() >= Slope(gradient_at(m->c, m->field, p)).emphasis(m->c)) return true;
        meeting = {start + t, index, bin_of(level), no_face};
        return false;
    }
};

// The first border of an isosurface or of labels. A translucent label's stops its share of the rays.
INLINE void meet_solid(const Medium &m, int index, float3 from, float3 direction, bool from_eye, Random &random, Meeting &meeting) {
    const Cast &c = m.c;
    const float3 origin = m.to_voxels(from), heading = times(m.to_voxels.rows, direction);
    float enter = 0, leave = meeting.distance;
    const float step = fminf(c.step, .5f) * inverse_root(dot(heading, heading));
    if (!clip(c, origin, heading, enter, leave)) return;
    const Ray ray = {along(origin, heading, enter), heading * step, 0, (leave - enter) / step};
    if (!(ray.last > 0 && ray.last < 0x1p22f)) return;

    const bool labels = m.matter == matter_labels;
    const Codes codes = m.codes();
    unsigned own = 0;
    auto side_at = [&](float k) -> unsigned {
        const float3 p = ray.at(k);
        if (!labels) return m.level(p) >= c.iso;
        if (c.nearest) return codes.at(p);
        return k > 0 && codes.full != 0 && fabsf(codes.sample(p) - own) < 1.f / 128 ? own : codes.commonest(p);
    };
    auto alpha_of = [&](unsigned code) { return (paint_of(m.paints, m.coding, code) >> 24) / 255.f * m.coding.opacity; };
    own = side_at(0);
    if (labels && (from_eye || enter > 0) && random.number() < alpha_of(own)) {
        meeting = {enter, index, own, cut_face};
        return;
    }
    const Tracks tracks(c, Maps{}, ray);
    for (float k = 0; k < ray.last;) {
        float front = k, back = fminf(k + 1, ray.last), next = k + 1;
        const unsigned other = side_at(back);
        const unsigned shown = labels && other != own && alpha_of(other) == 0 ? own : other;
        if (other != own && (!labels || random.number() < alpha_of(shown))) {
#pragma unroll 1
            for (int i = 0; i < 5; i++) (side_at((front + back) / 2) == own ? front : back) = (front + back) / 2;
            const float3 apart = floor3(ray.at(back)) - floor3(ray.at(front));
            meeting = {enter + front * step, index, shown, !c.nearest ? no_face : apart.x != 0 ? 0 : apart.y != 0 ? 1 : 2};
            return;
        }
        while (next < infinity() && !look(c, m.maps, ray, tracks, Mode<>(), next)) continue;
        own = other, k = fmaxf(k + 1, next - 1);
    }
}
