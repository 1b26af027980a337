// Volumes on any grids, translucent surfaces and projections, in their order along each ray.
//
// A ray is cut wherever it enters or leaves a volume or meets a surface. Between
// cuts, every volume there is sampled at the same places, at the finest one's step.
// Each composites two steps on its own, and those slabs are mixed by optical depth.
// Where only one volume shows, that is exactly what it would draw alone.
#pragma once
#include "../raycast/casts.cuh"
#include "glass.cuh"

constexpr int most_members = 16;

template <class Where> struct MemberIn {
    Cast c;
    Transform to_voxels; // from the space of the rays
    CarefulIn<Where> field;
    Maps maps;
    const uint4 *sums;
};

// Passage is a ray's way through one member.
struct Passage {
    float enter, leave, step;
    float2 whole; // where its material starts and ends, which is further off if another member's joins it
    float next; // no sample before this one matters
    Light face_light;
};

struct Slab {
    float3 colour; // weighted by depth
    float depth;   // optical, in base 2

    __device__ void add(float3 premultiplied, float clear) {
        const float alpha = 1 - clear, weight = alpha < 1e-3f ? 1.442695f * (1 + alpha / 2) : -__log2f(fmaxf(clear, 1e-12f)) * reciprocal(alpha);
        colour = along(colour, premultiplied, weight), depth += alpha * weight;
    }
};

constexpr int slab_count = 4, mixed_batch = 2 * slab_count;

// From starts a walk a little early, to learn of a face just at its start, but counts no length there.
template <class Inner> struct From {
    Inner &inner;
    float from;

    template <class Field> __device__ bool take(const Cast &c, const Field &v, const Ray &ray, Piece p) {
        p.k[0] = fmaxf(p.k[0], from);
        return p.k[1] <= from || inner.take(c, v, ray, p);
    }
};

// Adds one member's batch from sample k on, and reports whether its end was empty.
// A step that a cut divides is sampled and lit whole, so that the cut does not show.
template <bool Shaded, class Member> INLINE bool add_batch(const Member &m, const Ray &ray, float k, float2 whole, Light &face_light, Slab *slabs) {
    const Cast &c = m.c;
    const auto v = m.field;
    Composite<Shaded, 2> mode(c, ray, m.sums);
    mode.cut_k = whole.x;
    auto place = [&](int i) { return fminf(fmaxf(k + i, ray.first), ray.last); };
    Batch<mixed_batch> b = {};
    if (!c.nearest) {
#pragma unroll
        for (int i = 0; i <= mixed_batch; i++) b.value[i] = v.sample(ray.at(b.k[i] = fminf(fmaxf(k + i, whole.x), whole.y)));
    }
    unsigned walked = c.nearest ? ~0u : 0; // a bit for each slab
    if (!c.nearest) {
#pragma unroll
        for (int i = 0; i < mixed_batch; i += 2) {
            const Batch<2> pair = {{b.k[i], b.k[i + 1], b.k[i + 2]}, {b.value[i], b.value[i + 1], b.value[i + 2]}};
            if (!pair.all_finite()) {
                walked |= 1u << i / 2;
                continue;
            }
            mode.restart();
#pragma unroll
            for (int j = 0; j < 2; j++) mode.kept[j] = __saturatef((place(i + j + 1) - place(i + j)) * reciprocal(b.k[i + j + 1] - b.k[i + j]));
            mode.take(c, v, ray, pair);
            if (mode.clear < 1) slabs[i / 2].add(mode.light(), mode.clear);
        }
    }
    if (!walked) return mode.idle;
    Walker walker;
    mode.face_light = face_light, mode.kept[0] = mode.kept[1] = 1;
#pragma unroll 1
    for (int i = 0; i < slab_count; i++) {
        if (!(walked >> i & 1)) continue;
        From<decltype(mode)> from = {mode, place(2 * i)};
        mode.restart();
        walker.walk(c, v, ray, from, i || !c.nearest ? from.from : fmaxf(from.from - 1.f / 32, ray.first), place(2 * i + 2));
#pragma unroll
        for (int j = 0; j < slab_count; j++)
            if (j == i && mode.clear < 1) slabs[j].add(mode.light(), mode.clear);
    }
    face_light = mode.face_light;
    return mode.idle;
}

// The first sample from one on that may show.
template <class Member> INLINE float search(const Member &m, const Ray &ray, float next) {
    if (!m.maps.distances) return next;
    const Tracks tracks(m.c, m.maps, ray);
    while (next < infinity() && !look(m.c, m.maps, ray, tracks, Mode<>(), next)) continue;
    return next;
}

template <class Member> struct Mixture {
    const Member *members;
    Line line;
    Passage *passages;
    float3 colour = {};
    float clear = 1;

    // Samples lie a whole number of steps from start, so that a cut moves none.
    __device__ void cross(unsigned active, float start, float from, float to, float step) {
        const float per_step = reciprocal(step), anchor = start + floorf((from - start) * per_step / mixed_batch) * mixed_batch * step;
        const float first = fmaxf((from - anchor) * per_step, 0.f), last = fminf((to - anchor) * per_step, 0x1p22f);
        const float3 origin = along(line.origin, line.direction, anchor), stride = line.direction * step;
        auto ray_in = [&](const Member &m) { return Ray{m.to_voxels(origin), times(m.to_voxels.rows, stride), first, last}; };
        for (unsigned left = active; left; left &= left - 1) {
            const int i = __ffs(left) - 1;
            passages[i].next = search(members[i], ray_in(members[i]), floorf(first));
        }
        for (float k = 0; k < last && clear > opaque;) {
            Slab slabs[slab_count] = {};
            float soonest = infinity();
            for (unsigned left = active; left; left &= left - 1) {
                const int i = __ffs(left) - 1;
                Passage &p = passages[i];
                if (p.next - 1 < k + mixed_batch) {
                    const Member &m = members[i];
                    const Ray ray = ray_in(m);
                    const float2 whole = make_float2((p.whole.x - anchor) * per_step, (p.whole.y - anchor) * per_step);
                    const bool idle = m.c.lighting != 0 || m.c.gradient_scale != 0 ? add_batch<true>(m, ray, k, whole, p.face_light, slabs)
                                                                                   : add_batch<false>(m, ray, k, whole, p.face_light, slabs);
                    if (idle) p.next = search(m, ray, k + mixed_batch);
                }
                soonest = fminf(soonest, p.next);
            }
#pragma unroll
            for (const Slab &s : slabs) {
                const float weight = clear - clear * power_of_two(-s.depth);
                colour = along(colour, s.colour, weight * reciprocal(s.depth + 1e-20f)), clear -= weight;
            }
            k = fmaxf(k + mixed_batch, floorf((soonest - 1) / mixed_batch) * mixed_batch);
        }
    }

    __device__ void add(float4 surface) {
        colour = along(colour, make_float3(surface.x, surface.y, surface.z), clear), clear *= 1 - surface.w;
    }
};

// Only frame's rays and jitter are used, and of the volumes only the slabs that start between two distances.
template <class Member>
INLINE Gathered mix_along(const Cast &frame, const Spot &spot, const Line &line, float2 between, const Member *members, int count, GLASS_PARAMETERS,
                          Optional<cudaTextureObject_t> depths) {
    Passage passages[most_members];
    Mixture<Member> mixture = {members, line, passages};
    const float end = spot.end(frame, depths), limit = line.distance(frame, fabsf(end));

    unsigned met = 0;
    float start = infinity(), finest = infinity();
    for (int i = 0; i < count && line.valid(); i++) {
        const Member &m = mixture.members[i];
        const float3 direction = times(m.to_voxels.rows, line.direction);
        Passage p = {0, limit, m.c.step * inverse_root(dot(direction, direction)), {}, 0, {1, 0}};
        if (!clip(m.c, m.to_voxels(line.origin), direction, p.enter, p.leave) || !(p.leave > p.enter && p.step > 0)) continue;
        p.whole = make_float2(p.enter, p.leave), passages[i] = p, met |= 1u << i;
        start = fminf(start, p.enter), finest = fminf(finest, p.step);
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count && met >> i & 1; j++) {
            Passage &back = passages[i], &front = passages[j];
            if (met >> j & 1 && fabsf(front.leave - back.enter) < back.step / 4)
                back.whole.x = fminf(back.whole.x, front.enter), front.whole.y = fmaxf(front.whole.y, back.leave);
        }
    if (frame.jitter != 0) start -= dither(spot.x, spot.y) * finest;

    Glass glass(frame, spot, line, end, {heads, nodes}, surfaces, backdrop, backdrop_depths);
    for (float t = -infinity(); mixture.clear > opaque;) {
        const float surface = glass.next(frame, line);
        float stop = surface, step = infinity();
        unsigned active = 0;
        for (unsigned left = met; left; left &= left - 1) {
            const Passage &p = passages[__ffs(left) - 1];
            if (p.enter > t) stop = fminf(stop, p.enter);
            else if (p.leave > t) stop = fminf(stop, p.leave), step = fminf(step, p.step), active |= left & -left;
        }
        if (!(stop < infinity())) break;
        auto slab_after = [&](float distance) { return start + ceilf((distance - start) / (2 * step)) * (2 * step); };
        if (const float from = fmaxf(t, slab_after(between.x)), to = fminf(stop, slab_after(between.y)); active && to > from) mixture.cross(active, start, from, to, step);
        t = fmaxf(t, stop);
        if (surface <= t) mixture.add(glass.take(frame, line));
    }
    return {mixture.colour, mixture.clear};
}
