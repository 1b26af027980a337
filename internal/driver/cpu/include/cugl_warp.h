// Warp functions. They are templates so that a source's own stand-in takes precedence.
#pragma once

namespace cugl {

extern "C" unsigned active_lanes(); // in cugl_lockstep.h

namespace {

// The conversion makes a shuffle a worse match than a source's own template.
struct word {
    unsigned value;
    word(unsigned value) : value(value) {}
};

inline unsigned lane() { return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32; }

// Functions are told apart by the addresses of their names.
namespace named {
constexpr char syncwarp[] = "__syncwarp", shfl[] = "__shfl_sync", shfl_up[] = "__shfl_up_sync", shfl_down[] = "__shfl_down_sync",
               shfl_xor[] = "__shfl_xor_sync", ballot[] = "__ballot_sync", all[] = "__all_sync", any[] = "__any_sync", uni[] = "__uni_sync",
               match_any[] = "__match_any_sync", match_all[] = "__match_all_sync", reduce[] = "a __reduce_sync function";
}

// Hands a value to the lanes of mask, and gives those that took part.
template <class T> unsigned offer(const char *function, unsigned mask, T value) {
    static_assert(sizeof value <= 8, "a warp function takes a value of at most 8 bytes");
    uint64_t raw = 0;
    memcpy(&raw, &value, sizeof value);
    asm volatile("" ::: "memory");
    fibres.meet(function, mask, raw);
    asm volatile("" ::: "memory");
    return fibres.company[fibres.current % 32];
}

// These two are unwatched, since a pause in their loops would let the values change.
CUGL_UNWATCHED inline unsigned lanes_that_gave(unsigned lanes, uint64_t raw) {
    unsigned found = 0;
    for (int i = 0; i < 32; i++) found |= unsigned(fibres.given[i] == raw) << i;
    return found & lanes;
}

CUGL_UNWATCHED inline void copy_given(unsigned (&to)[32]) {
    for (int i = 0; i < 32; i++) to[i] = fibres.given[i];
}

// A lane that takes no part gives 0, where a card's value is undefined.
template <class T> T shuffle(const char *function, unsigned mask, T value, unsigned source, int width) {
    if (width < 1 || width > 32 || width & (width - 1)) halt("%s was given a width of %d, which is not a power of 2 up to 32", function, width);
    const uint64_t raw = offer(function, mask, value) >> source & 1 ? fibres.given[source] : 0;
    memcpy((void *)&value, &raw, sizeof value);
    return value;
}

inline unsigned vote(const char *function, unsigned mask, bool side) { return lanes_that_gave(offer(function, mask, side), 1); }

template <class T> unsigned match(const char *function, unsigned mask, T value) {
    const unsigned lanes = offer(function, mask, value);
    return lanes_that_gave(lanes, fibres.given[lane()]);
}

template <class T> bool agree(const char *function, unsigned mask, T value) {
    const unsigned same = match(function, mask, value);
    return same == fibres.company[lane()];
}

template <class T, class F> T fold(unsigned mask, T value, F f) {
    unsigned others = offer(named::reduce, mask, value) & ~(1u << lane()), given[32];
    for (copy_given(given); others; others &= others - 1) value = f(value, (T)given[__builtin_ctz(others)]);
    return value;
}

} // namespace
} // namespace cugl

template <int = 0> static inline unsigned __activemask() { return cugl::active_lanes(); }
template <int = 0> static inline void __syncwarp(unsigned mask = ~0u) { cugl::offer(cugl::named::syncwarp, mask, 0); }

#define CUGL_SHUFFLE(name, source)                                                                                 \
    template <class T> static inline T __##name##_sync(cugl::word mask, T value, cugl::word operand, int width = 32) { \
        const unsigned own = cugl::lane(), n = operand.value & 31, first = own & -width, end = first + width;      \
        return (void)end, cugl::shuffle(cugl::named::name, mask.value, value, source, width);                      \
    }
CUGL_SHUFFLE(shfl, first + (n & (width - 1)))
CUGL_SHUFFLE(shfl_up, own >= first + n ? own - n : own)
CUGL_SHUFFLE(shfl_down, own + n < end ? own + n : own)
CUGL_SHUFFLE(shfl_xor, (own ^ n) < end ? own ^ n : own)

template <int = 0> static inline unsigned __ballot_sync(unsigned mask, int yes) { return cugl::vote(cugl::named::ballot, mask, yes); }
template <int = 0> static inline int __any_sync(unsigned mask, int yes) { return cugl::vote(cugl::named::any, mask, yes) != 0; }
template <int = 0> static inline int __all_sync(unsigned mask, int yes) { return cugl::vote(cugl::named::all, mask, !yes) == 0; }
template <int = 0> static inline int __uni_sync(unsigned mask, int yes) { return cugl::agree(cugl::named::uni, mask, yes != 0); }

template <class T> static inline unsigned __match_any_sync(unsigned mask, T value) { return cugl::match(cugl::named::match_any, mask, value); }
template <class T> static inline unsigned __match_all_sync(unsigned mask, T value, int *same) {
    return (*same = cugl::agree(cugl::named::match_all, mask, value)) ? mask : 0;
}

#define CUGL_REDUCE(name, T, expression)                                                 \
    template <int = 0> static inline T __reduce_##name##_sync(unsigned mask, T value) { \
        return cugl::fold(mask, value, [](T a, T b) -> T { return expression; });       \
    }
CUGL_REDUCE(add, int, unsigned(a) + b)
CUGL_REDUCE(min, int, min(a, b))
CUGL_REDUCE(max, int, max(a, b))
CUGL_REDUCE(add, unsigned, a + b)
CUGL_REDUCE(min, unsigned, min(a, b))
CUGL_REDUCE(max, unsigned, max(a, b))
CUGL_REDUCE(and, unsigned, a & b)
CUGL_REDUCE(or, unsigned, a | b)
CUGL_REDUCE(xor, unsigned, a ^ b)
