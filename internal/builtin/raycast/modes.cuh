// What each mode makes of a ray's batches. take reports whether to go on.
#pragma once
#include "lighting.cuh"

template <int Size = 4> struct Mode {
    static constexpr int batch = Size;
    bool idle = true; // the last batch gave nothing, so empty space may follow
    __device__ bool ignores(const Cast &, const Volume &, int) const { return false; }
};

INLINE bool either_nan(float a, float b) { return a != a || b != b; }

// Front-to-back compositing of pre-integrated segments: each takes the mean of
// the transfer function between the values at its two ends. Gradients take the
// registers that would otherwise hold a longer batch.
template <bool Shaded, int batch = Shaded ? 4 : 10> struct Composite : Mode<batch> {
    const uint4 *sums;
    Lamps lamps;
    float step_length;     // in units
    float depth_per_count; // negative, for one whole step
    float3 colour = {0, 0, 0};
    float clear = 1;

    __device__ Composite(const Cast &c, const Ray &ray, const uint4 *sums) : sums(sums), lamps(times(c.to_eye, ray.step)) {
        const float3 step = times(c.to_eye, ray.step);
        step_length = reciprocal(inverse_root(dot(step, step)));
        depth_per_count = -c.extinction * step_length;
    }

    struct Segment {
        float3 colour; // times count
        float count, depth;
    };

    __device__ Segment segment(const Batch<batch> &b, const Bin *bin, int i) const {
        // The upper bin belongs to the next segment, or a thin spike there would count twice.
        const Bin low = min(bin[i], bin[i + 1]), end = max(max(bin[i], bin[i + 1]), low + one_bin);
        const uint4 s = sums_between(sums, low, end);
        const float count = s.w, spanned = __uint_as_float(end) - __uint_as_float(low);
        const float length = either_nan(b.value[i], b.value[i + 1]) ? 0 : b.k[i + 1] - b.k[i];
        return {make_float3(s.x, s.y, s.z), count, count * reciprocal(spanned) * (length * depth_per_count)};
    }

    __device__ void add(const Segment &s, Light light) {
#ifndef __CUDA_ARCH__
        if (s.depth == 0) return;
#endif
        const float weight = clear - clear * power_of_two(s.depth);
        colour = along(colour, s.colour, weight * light.diffuse * reciprocal(s.count + 1e-9f));
        if (Shaded) colour = along(colour, make_float3(1, 1, 1), weight * light.highlight);
        clear -= weight;
    }

    // One gradient serves two segments, taken where their opacity is.
    __device__ void add_shaded(const Cast &c, const Volume &v, const Ray &ray, Segment a, Segment b, const float *k) {
        if (a.depth + b.depth == 0) return;
        const float behind = b.depth * power_of_two(a.depth);
        const float share = __saturatef(behind * reciprocal(a.depth + behind));
        const float3 g = gradient_at(c, v, ray.at(0.5f * (k[0] + k[1] + share * (k[2] - k[0]))));
        const float squared = dot(g, g), inverse = inverse_root(squared);
        const float length = squared > 0 && squared < infinity() ? squared * inverse : 0;
        const float emphasis = __saturatef(length * c.gradient_scale + c.gradient_bias);
        a.depth *= emphasis, b.depth *= emphasis;
        // A faint gradient is noise, not a surface, and so is any on a cut face.
        const float strength = c.lighting * __saturatef(length * 64) * __saturatef(k[1] * step_length * c.past_cut);
        const Light light = lamps.on(g * inverse, strength);
        add(a, light), add(b, light);
    }

    __device__ bool take(const Cast &c, const Volume &v, const Ray &ray, const Batch<batch> &b) {
        Bin bin[batch + 1], highest = 0;
#pragma unroll
        for (int i = 0; i <= batch; i++) highest = max(highest, bin[i] = bin_of(c.levels(b.value[i])));
        this->idle = true;
        if (highest < first_bin + c.first_visible * one_bin) return true;
#pragma unroll
        for (int i = 0; i < batch; i += 2) {
            const Segment front = segment(b, bin, i), back = segment(b, bin, i + 1);
            if (Shaded) add_shaded(c, v, ray, front, back, b.k + i);
            else add(front, {1, 0}), add(back, {1, 0});
            this->idle = back.depth == 0;
        }
        return clear > opaque;
    }

    static constexpr float opaque = 0.01f;

    // A ray that stopped early counts as opaque, so nothing shows through it.
    __device__ float4 result() const {
        const float3 c = clear > opaque ? colour : colour * reciprocal(1 - clear);
        return make_float4(c.x, c.y, c.z, clear > opaque ? 1 - clear : 1);
    }
};

// The greatest level, or with a negative sign the least.
struct Extreme : Mode<> {
    float sign, best = -infinity(); // best is times sign

    __device__ Extreme(float sign) : sign(sign) { idle = false; }

    __device__ bool ignores(const Cast &c, const Volume &v, int cell) const {
        const float2 range = __ldg(v.ranges + cell);
        return fmaxf(sign * c.levels(range.x), sign * c.levels(range.y)) <= best;
    }

    __device__ bool take(const Cast &c, const Volume &, const Ray &, const Batch<batch> &b) {
        const float before = best;
#pragma unroll
        for (int i = 0; i <= batch; i++) best = fmaxf(best, sign * c.levels(b.value[i]));
        // A ray of nothing but NaN stays transparent, so skip only once it has a value.
        idle = best == before && found();
        return best < fmaxf(sign, 0.f);
    }

    __device__ bool found() const { return best > -infinity(); }
    __device__ float level() const { return sign * best; }
};

// The mean level by the trapezoid rule. Every sample counts, so nothing is skipped.
struct Average : Mode<> {
    float sum = 0, length = 0;

    __device__ Average() { idle = false; }

    __device__ bool take(const Cast &c, const Volume &, const Ray &, const Batch<batch> &b) {
#pragma unroll
        for (int i = 0; i < batch; i++) {
            const float mean = 0.5f * (c.levels(b.value[i]) + c.levels(b.value[i + 1])), width = b.k[i + 1] - b.k[i];
            if (fabsf(mean) < infinity()) sum += mean * width, length += width;
        }
        return true;
    }

    __device__ bool found() const { return length > 0; }
    __device__ float level() const { return sum / length; }
};

// The first place where the level crosses the iso level, from either side.
struct Crossing : Mode<> {
    float k[2], level[2];
    bool found = false;

    __device__ bool take(const Cast &c, const Volume &, const Ray &, const Batch<batch> &b) {
#pragma unroll
        for (int i = batch - 1; i >= 0; i--) {
            const float front = c.levels(b.value[i]), back = c.levels(b.value[i + 1]);
            if ((front < c.iso) != (back < c.iso) && !either_nan(front, back))
                found = true, k[0] = b.k[i], k[1] = b.k[i + 1], level[0] = front, level[1] = back;
        }
        return !found;
    }

    // Bisects, then interpolates within what is left.
    __device__ float refine(const Cast &c, const Volume &v, const Ray &ray) {
        for (int i = 0; i < 4; i++) {
            const float middle = 0.5f * (k[0] + k[1]), there = c.levels(v.value(ray.at(middle)));
            if ((there < c.iso) == (level[0] < c.iso)) k[0] = middle, level[0] = there;
            else k[1] = middle, level[1] = there;
        }
        return k[0] + (k[1] - k[0]) * __saturatef((c.iso - level[0]) / (level[1] - level[0]));
    }
};
