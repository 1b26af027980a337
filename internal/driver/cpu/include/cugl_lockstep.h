// Keeps a warp's lanes in step, for code that can tell: it reads volatile shared memory
// that other lanes write, or asks which lanes are active.
//
// The kernel is inlined whole and not reordered, so addresses follow the source. The compiler's
// instruments for threads and coverage call the functions below. Lanes pause at each volatile
// access and each turn of a loop, and those at the lowest address go first, which joins them
// again after a branch as a card does.
#pragma once

#if defined __clang__ || __GNUC__ < 11
#error "volatile with __shared__, __activemask and coalesced_threads need GCC 11 or newer on the CPU device: set CXX, or use __syncwarp and masks"
#elif !defined __SANITIZE_THREAD__
#error "a built-in kernel cannot rely on lanes being in step: use __syncwarp and masks"
#endif

#define CUGL_HOOK extern "C" CUGL_UNWATCHED __attribute__((visibility("hidden"), noinline, used))
// A hook's place in the kernel. A function that was not inlined stays at the place of its call.
#define CUGL_PLACE (__builtin_frame_address(1) == cugl::fibres.trail.frame ? (uintptr_t)__builtin_return_address(0) : cugl::fibres.trail.place)

namespace cugl {
namespace {

// A lane that keeps to one address may be waiting for a lane ahead of it, or for another warp.
CUGL_UNWATCHED inline void note_access(const volatile void *address) {
    auto &t = fibres.trail;
    t.polls = address == t.polled ? t.polls + 1 : 0;
    t.polled = (const void *)address;
}

CUGL_UNWATCHED inline void keep_step(uintptr_t place) {
    constexpr unsigned patience = 128;
    auto &t = fibres.trail;
    t.wrote = false;
    if (t.frame) fibres.pause(t.polls > patience ? fibre_set::polling : place);
}

} // namespace
} // namespace cugl

// The start of each basic block calls this, in other functions too. It passes on the kernel's calls.
static_assert(offsetof(cugl::fibre_set, trail.frame) == 0);
asm(".pushsection .text\n"
    "__sanitizer_cov_trace_pc:\n"
    "push %rax; lea cugl_fibres@tlsld(%rip), %rdi; call __tls_get_addr@PLT\n"
    "cmp cugl_fibres@dtpoff(%rax), %rbp; pop %rax; je cugl_enter_block\n"
    "ret\n"
    ".popsection");

CUGL_HOOK void cugl_enter_block() {
    auto &t = cugl::fibres.trail;
    const uintptr_t from = t.place;
    t.place = (uintptr_t)__builtin_return_address(0);
    if (t.place <= from) cugl::keep_step(from);
}

// A plain read that follows a volatile write sees that of every lane.
#define CUGL_ACCESS_HOOKS(size)                                                                                                  \
    CUGL_HOOK void __tsan_volatile_read##size(void *p) { cugl::note_access(p), cugl::keep_step(CUGL_PLACE); }                    \
    CUGL_HOOK void __tsan_volatile_write##size(void *) { cugl::fibres.trail.polls = 0, cugl::keep_step(CUGL_PLACE), cugl::fibres.trail.wrote = true; } \
    CUGL_HOOK void __tsan_read##size(void *) { if (cugl::fibres.trail.wrote) cugl::keep_step(CUGL_PLACE); }                      \
    CUGL_HOOK void __tsan_write##size(void *) {}
CUGL_ACCESS_HOOKS(1)
CUGL_ACCESS_HOOKS(2)
CUGL_ACCESS_HOOKS(4)
CUGL_ACCESS_HOOKS(8)
CUGL_ACCESS_HOOKS(16)

#define CUGL_ATOMIC_HOOKS(n, T)                                                                                                  \
    CUGL_HOOK T __tsan_atomic##n##_load(const volatile void *p, int) { return __atomic_load_n((T *)p, __ATOMIC_SEQ_CST); }       \
    CUGL_HOOK T __tsan_atomic##n##_fetch_add(volatile void *p, T v, int) { return __atomic_fetch_add((T *)p, v, __ATOMIC_SEQ_CST); } \
    CUGL_HOOK bool __tsan_atomic##n##_compare_exchange_strong(volatile void *p, void *old, T v, int, int) {                      \
        return cugl::note_access(p), __atomic_compare_exchange_n((T *)p, (T *)old, v, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }                                                                                                                            \
    CUGL_HOOK bool __tsan_atomic##n##_compare_exchange_weak(volatile void *p, void *old, T v, int, int) {                        \
        return __tsan_atomic##n##_compare_exchange_strong(p, old, v, 0, 0);                                                      \
    }
CUGL_ATOMIC_HOOKS(8, uint8_t)
CUGL_ATOMIC_HOOKS(16, uint16_t)
CUGL_ATOMIC_HOOKS(32, uint32_t)
CUGL_ATOMIC_HOOKS(64, uint64_t)

CUGL_HOOK void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
CUGL_HOOK void __tsan_atomic_signal_fence(int) {}
CUGL_HOOK void __tsan_read_range(void *, long) {}
CUGL_HOOK void __tsan_write_range(void *, long) {}
CUGL_HOOK void __tsan_vptr_update(void *, void *) {}
CUGL_HOOK void __tsan_init() {}

namespace cugl {

// The condition of an endless loop, which the compiler cannot drop.
__attribute__((used)) static bool always = true;
constexpr bool again() { return __builtin_is_constant_evaluated() || always; }

CUGL_HOOK unsigned active_lanes() {
    fibres.trail.polls = 0;
    keep_step(CUGL_PLACE);
    return fibres.company[fibres.current % 32];
}

} // namespace cugl
