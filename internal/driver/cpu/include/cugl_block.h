// Runs a kernel's blocks on the calling thread, one thread index after another.
#pragma once

static thread_local uint3 threadIdx, blockIdx;
static thread_local dim3 blockDim, gridDim;
static constexpr int warpSize = 32;

#define CUGL_AVX2 __attribute__((target("avx2,fma")))

namespace cugl {
namespace {

const bool has_avx2 = [] {
    __builtin_cpu_init();
    const char *wanted = getenv("CUGL_AVX2");
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && !(wanted && !strcmp(wanted, "0"));
}();

thread_local cugl_launch *running;

inline void fault(int code) { cugl_first_fault(running, code); }

// Ends the launch with a fault. The device catches the trap's signal.
template <class... Args> [[noreturn]] __attribute__((cold, noinline)) void halt(const char *format, Args... args) {
    if (cugl_first_fault(running, CUGL_FAULT_STATED)) {
        char cause[sizeof running->statement - 128];
        snprintf(cause, sizeof cause, format, args...);
        snprintf(running->statement, sizeof running->statement, "block (%u, %u, %u), thread (%u, %u, %u): %s", blockIdx.x, blockIdx.y,
                 blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, cause);
    }
    __builtin_trap();
}

#ifdef CUGL_DYNAMIC_SHARED
alignas(128) thread_local char dynamic_shared[CUGL_MAX_SHARED];
#endif

} // namespace
} // namespace cugl

#ifdef CUGL_BARRIERS
#include "cugl_fibres_linux.h"
#endif
#ifdef CUGL_WARPS
#include "cugl_warp.h"
#endif
#ifdef CUGL_LOCKSTEP
#include "cugl_lockstep.h"
#endif

namespace cugl {
namespace {

// The kinds are those of driver.Class.
template <class T> constexpr int kind_of = __is_class(T) || __is_union(T) ? 0 : 1;
template <> constexpr int kind_of<float> = 2;
template <> constexpr int kind_of<double> = 2;

template <auto Kernel, class = decltype(Kernel)> struct entry;

template <auto Kernel, class... Args> struct entry<Kernel, void (*)(Args...)> {
    static constexpr cugl_param params[] = {{sizeof(Args), alignof(Args), kind_of<Args>}..., {}};

    // Reads the arguments as CUDA packs them, then hands body a call with them bound.
    template <class Body> static void unpack(const char *packed, Body body) {
        size_t offset = 0;
        auto next = [&](size_t size, size_t align) {
            offset = (offset + align - 1) / align * align + size;
            return packed + offset - size;
        };
        (void)next;
        struct in_order {
            in_order(Body body, Args... args) { body([&] { Kernel(args...); }); }
        };
        in_order{body, load<Args>(next(sizeof(Args), alignof(Args)))...};
    }

    template <class T> static T load(const char *from) {
        alignas(T) char copy[sizeof(T)];
        memcpy(copy, from, sizeof copy);
        return *__builtin_launder((T *)copy);
    }

    static void one_thread() {
#ifdef CUGL_LOCKSTEP
        fibres.trail.frame = __builtin_frame_address(0);
#endif
        unpack(running->params, [](auto call) { call(); });
    }

    template <class Call> static void block(Call call) {
        const dim3 size = blockDim;
        for (unsigned z = 0; z < size.z; z++)
            for (unsigned y = 0; y < size.y; y++)
                for (unsigned x = 0; x < size.x; x++) {
                    threadIdx = {x, y, z};
#ifdef CUGL_LOCKSTEP
                    fibres.run_thread();
#else
                    call();
#endif
#ifdef CUGL_BARRIERS
                    if (fibres.count) return fibres.finish();
#endif
                }
    }

    static void blocks(cugl_launch *l) {
        running = l;
        const dim3 grid = gridDim = dim3(l->grid[0], l->grid[1], l->grid[2]);
        blockDim = dim3(l->block[0], l->block[1], l->block[2]);
        const uint64_t total = (uint64_t)grid.x * grid.y * grid.z, batch = l->batch;
        unpack(l->params, [&](auto call) {
            for (uint64_t first; (first = __atomic_fetch_add(&l->next, batch, __ATOMIC_RELAXED)) < total;)
                for (uint64_t i = first; i < first + batch && i < total; i++) {
                    blockIdx = {unsigned(i % grid.x), unsigned(i / grid.x % grid.y), unsigned(i / grid.x / grid.y)};
                    block(call);
                }
        });
    }

    // Each kernel is compiled twice, so that one binary is fast on new processors and runs on old ones.
    // Only what is inlined gets AVX2. Inlining everything for both would double the time to compile.
    static void blocks_base(cugl_launch *l) { blocks(l); }
    CUGL_AVX2 __attribute__((flatten)) static void blocks_avx2(cugl_launch *l) { blocks(l); }
#ifdef CUGL_BARRIERS
#ifdef CUGL_LOCKSTEP
    __attribute__((flatten))
#endif
    static void thread_base() { one_thread(); }
    CUGL_AVX2 __attribute__((flatten)) static void thread_avx2() { one_thread(); }
#endif

    static void run(cugl_launch *l) {
#ifdef CUGL_BARRIERS
        fibres.begin(has_avx2 ? thread_avx2 : thread_base);
#endif
        has_avx2 ? blocks_avx2(l) : blocks_base(l);
#ifdef CUGL_BARRIERS
        fibres.release();
#endif
    }

    static constexpr cugl_kernel describe(const char *name) { return {name, run, sizeof...(Args), params}; }
};

} // namespace
} // namespace cugl
