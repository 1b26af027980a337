// What each mode makes of a ray's batches and pieces. take reports whether to go on.
#pragma once
#include "lighting.cuh"

template <int Size = BATCH(4)> struct Mode {
    static constexpr int batch = Size;
    bool idle = true; // the last batch gave nothing, so empty space may follow
    __device__ bool ignores(const Cast &, const Maps &, int) const { return false; }
};

// The light left at which a ray stops. It is under two levels of 255, and so is the
// difference between rays that stop in different places, as those of several ranks do.
constexpr float opaque = 1.f / 128;

// A ray that stopped early counts as opaque, so nothing shows through it.
INLINE float4 premultiplied(float3 colour, float clear) {
    const float3 c = clear > opaque ? colour : colour * reciprocal(1 - clear);
    return make_float4(c.x, c.y, c.z, clear > opaque ? 1 - clear : 1);
}

// Front-to-back compositing of pre-integrated segments: each takes the mean of
// the transfer function between the values at its two ends. Gradients take the
// registers that would otherwise hold a longer batch.
template <bool Shaded, int batch = BATCH(Shaded ? 4 : 10)> struct Composite : Mode<batch> {
    const uint4 *sums;
    Lamps lamps;
    float step_length;     // in units
    float depth_per_count; // negative, for one whole step
    float3 colour = {0, 0, 0};
    float white = 0; // the highlights, which belong to the colour
    float clear = 1;
    Light face_light = {1, 0}; // of the last face at which the ray's bin changed
    float cut_k = 0;           // where the ray came in
    float kept[2] = {1, 1};    // the share of each of two segments that counts

    __device__ Composite(const Cast &c, const Ray &ray, const uint4 *sums) : sums(sums), lamps(c, ray) {
        const float3 step = times(c.to_eye, ray.step);
        step_length = reciprocal(inverse_root(dot(step, step)));
        depth_per_count = -c.extinction * step_length;
    }

    struct Segment {
        float3 colour; // times count
        float count, depth;
    };

    __device__ Segment segment(Bin from, Bin to, float length) const {
        // The upper bin belongs to the next segment, or a thin spike there would count twice.
        const Bin low = min(from, to), end = max(max(from, to), low + one_bin);
        const uint4 s = sums_between(sums, low, end);
        const float count = s.w, spanned = __uint_as_float(end) - __uint_as_float(low);
        return {make_float3(s.x, s.y, s.z), count, count * reciprocal(spanned) * (length * depth_per_count)};
    }

    __device__ void add(const Segment &s, Light light) {
#ifndef __CUDA_ARCH__
        if (s.depth == 0) return;
#endif
        const float weight = clear - clear * power_of_two(s.depth);
        colour = along(colour, s.colour, weight * light.diffuse * reciprocal(s.count + 1e-9f));
        if (Shaded) white += weight * light.highlight;
        clear -= weight;
    }

    // Where the opacity of two segments is, from the middle of the first to that of the second.
    static __device__ float share_behind(const Segment &a, const Segment &b) {
        const float behind = b.depth * power_of_two(a.depth);
        return __saturatef(behind * reciprocal(a.depth + behind));
    }

    // Any gradient on a cut face is noise.
    __device__ float past_cut(const Cast &c, float k) const { return __saturatef((k - cut_k) * (step_length * c.past_cut)); }

    // One gradient serves two segments, taken where their opacity is.
    template <class Field>
    __device__ void add_shaded(const Cast &c, const Field &v, const Ray &ray, Segment a, Segment b, const float *k) {
        if (a.depth + b.depth == 0) return;
        const float3 p = ray.at(0.5f * (k[0] + k[1] + share_behind(a, b) * (k[2] - k[0])));
        const Slope slope(gradient_at(c, v, p));
        const Light light = lamps.on(c, slope, c.lighting * slope.strength() * past_cut(c, k[1]), shade_at(c, v, p));
        a.depth *= slope.emphasis(c) * kept[0], b.depth *= slope.emphasis(c) * kept[1];
        add(a, light), add(b, light);
    }

    // Finds a batch's bins, and leaves the mode idle.
    template <class Value> __device__ bool shows_nothing(const Cast &c, const Batch<batch, Value> &b, Bin *bin) {
        Bin highest = bin[0] = bin_of(c.levels(b.value[0]));
#pragma unroll
        for (int i = 1; i <= batch; i++) highest = max(highest, bin[i] = bin_of(c.levels(b.value[i])));
        this->idle = true;
        return highest < first_bin + c.first_visible * one_bin;
    }

    template <class Field> __device__ bool take(const Cast &c, const Field &v, const Ray &ray, const Batch<batch> &b) {
        Bin bin[batch + 1];
        if (shows_nothing(c, b, bin)) return true;
#pragma unroll
        for (int i = 0; i < batch; i += 2) {
            const Segment front = segment(bin[i], bin[i + 1], b.k[i + 1] - b.k[i]);
            const Segment back = segment(bin[i + 1], bin[i + 2], b.k[i + 2] - b.k[i + 1]);
            if (Shaded) add_shaded(c, v, ray, front, back, b.k + i);
            else add({front.colour, front.count, front.depth * kept[0]}, {1, 0}), add({back.colour, back.count, back.depth * kept[1]}, {1, 0});
            this->idle = back.depth == 0;
#ifndef __CUDA_ARCH__
            if (Shaded && clear <= opaque) break;
#endif
        }
        return clear > opaque;
    }

    template <class Field> __device__ bool take(const Cast &c, const Field &v, const Ray &ray, const Piece &p) {
        const Bin bin = bin_of(c.levels(p.value[0]));
        Segment s = segment(bin, bin_of(c.levels(p.value[1])), p.value[0] == p.value[0] ? p.k[1] - p.k[0] : 0);
        this->idle = s.depth == 0;
        if (this->idle) return true;
        const float k[3] = {p.k[0], p.k[1], p.k[1]};
        if (!Shaded) {
            add(s, {1, 0});
        } else if (!c.nearest) {
            add_shaded(c, v, ray, s, {}, k);
        } else {
            // Like voxels form one block, which is lit where the ray enters it.
            if (p.face != no_face && (p.first || p.before != p.before || bin_of(c.levels(p.before)) != bin))
                face_light = lamps.on(c, face_normal(c, p.face), c.lighting, shade_at(c, v, ray.at(k[0])));
            if (c.gradient_scale != 0) s.depth *= Slope(gradient_at(c, v, ray.at(.5f * (k[0] + k[1])))).emphasis(c);
            add(s, face_light);
        }
        return clear > opaque;
    }

    __device__ float3 light() const { return Shaded ? colour + splat(white) : colour; }
    __device__ void restart() { colour = {}, white = 0, clear = 1; }
};

// The greatest level, or with a negative sign the least.
struct Extreme : Mode<> {
    float sign, best = -infinity(); // best is times sign
    bool holes;                     // so the map skips nothing else

    __device__ Extreme(float sign, bool holes) : sign(sign), holes(holes) { idle = false; }

    __device__ bool ignores(const Cast &c, const Maps &maps, int cell) const {
        const float2 range = __ldg(maps.ranges + cell);
        return fmaxf(sign * c.levels(c.log(range.x)), sign * c.levels(c.log(range.y))) <= best;
    }

    // Takes a batch or a piece.
    template <class Field, class Stretch> __device__ bool take(const Cast &c, const Field &, const Ray &, const Stretch &s) {
        const float before = best;
#pragma unroll
        for (const float value : s.value) best = fmaxf(best, sign * c.levels(value));
        // A ray that meets any number is opaque, so it must not skip to its end without one.
        idle = best == before && (found() || Field::careful && holes);
        return best < fmaxf(sign, 0.f);
    }

    __device__ bool found() const { return best > -infinity(); }
    __device__ float level(const Cast &) const { return sign * best; }
};

// The mean level by the trapezoid rule. Every sample counts, so only holes are skipped.
struct Average : Mode<> {
    float sum = 0, length = 0;

    __device__ Average() { idle = false; }

    // Takes a batch or a piece.
    template <class Field, class Stretch> __device__ bool take(const Cast &c, const Field &, const Ray &, const Stretch &s) {
#pragma unroll
        for (int i = 0; i + 1 < sizeof s.k / sizeof s.k[0]; i++) {
            const float mean = 0.5f * (c.levels(s.value[i]) + c.levels(s.value[i + 1])), width = s.k[i + 1] - s.k[i];
            if (is_finite(mean)) sum += mean * width, length += width;
            idle = Field::careful && mean != mean;
        }
        return true;
    }

    __device__ bool found() const { return length > 0; }
    __device__ float level(const Cast &c) const {
        return c.mean_levels.scale == 0 ? sum / length : c.mean_levels(Logarithm{1, 0}(sum / length));
    }
};

// The first place where the level crosses the iso level, from either side. NaN lies below it.
struct Crossing : Mode<> {
    float k[2], level[2];
    int face = no_face; // where the value jumps across
    bool found = false;

    __device__ void consider(const Cast &c, float front_k, float front, float back_k, float back) {
        front = c.levels(front), back = c.levels(back);
        if ((front >= c.iso) != (back >= c.iso)) found = true, k[0] = front_k, k[1] = back_k, level[0] = front, level[1] = back;
    }

    template <class Field> __device__ bool take(const Cast &c, const Field &, const Ray &, const Batch<batch> &b) {
#pragma unroll
        for (int i = batch - 1; i >= 0; i--) consider(c, b.k[i], b.value[i], b.k[i + 1], b.value[i + 1]);
        return !found;
    }

    template <class Field> __device__ bool take(const Cast &c, const Field &, const Ray &, const Piece &p) {
        consider(c, p.k[0], p.before, p.k[0], p.value[0]);
        if (found) face = p.face;
        else consider(c, p.k[0], p.value[0], p.k[1], p.value[1]);
        return !found;
    }

    // Bisects, then interpolates within what is left.
    template <class Field> __device__ float refine(const Cast &c, const Field &v, const Ray &ray) {
        if (Field::careful && k[0] == k[1]) return k[0];
        for (int i = 0; i < 4; i++) {
            const float middle = 0.5f * (k[0] + k[1]), there = c.levels(v.value(ray.at(middle)));
            if ((there < c.iso) == (level[0] < c.iso)) k[0] = middle, level[0] = there;
            else k[1] = middle, level[1] = there;
        }
        return k[0] + (k[1] - k[0]) * __saturatef((c.iso - level[0]) / (level[1] - level[0]));
    }
};
