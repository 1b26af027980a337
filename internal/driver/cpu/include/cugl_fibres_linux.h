// Threads that wait for each other. A block runs as a plain loop until a thread must wait.
// That thread then leads: every later one gets a fibre, and whichever waits resumes the next.
// Each warp runs until all its lanes have reached the block's barrier or returned.
#pragma once
#include <sys/mman.h>

// Saves the callee-saved registers and the stack pointer, and resumes another stack.
extern "C" __attribute__((visibility("hidden"))) void cugl_switch(void **save, void *resume);
asm(".pushsection .text\n"
    "cugl_switch:\n"
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "ret\n"
    ".popsection");

// The scheduler is left out of what cugl_lockstep.h watches.
// GCC 11 ignores no_sanitize_coverage, so its calls must come from a frame of their own.
#ifdef CUGL_LOCKSTEP
#define CUGL_UNWATCHED __attribute__((no_sanitize_thread, no_sanitize_coverage, optimize("O2", "no-omit-frame-pointer", "no-optimize-sibling-calls", "no-strict-aliasing")))
#else
#define CUGL_UNWATCHED
#endif

namespace cugl {
namespace {

struct fibre_set {
    // The odd size spreads the stacks' tops over the cache.
    static constexpr size_t stack_size = 256 * 1024 + 320;
    // The place of a lane that polls memory: it goes after all others.
    static constexpr uintptr_t polling = UINTPTR_MAX;

    struct fibre {
        void *stack;
        uint3 index;
        unsigned mask;        // of the warp function that it waits in
        const char *function; // that function's name
        uint64_t offered;
        uintptr_t place; // in the code, where it has paused
    };

    // Sets of lanes. A live lane in none of the others is running, or at the barrier.
    struct warp { unsigned live, ready, meeting, paused; };

    // How far the running thread has come, for cugl_lockstep.h.
    struct progress {
        const void *frame; // the kernel's, while the thread is in it
        const void *polled;
        uintptr_t place;
        unsigned polls;
        bool wrote;
    } trail;

    void (*body)();
    char *memory;
    size_t mapped;
    fibre *all;
    warp warps[32];
    unsigned count; // of warps; nonzero once this block has a leader
    unsigned leader, current;
    int votes; // at the barrier being reached
    int yes;   // at the barrier just passed

    // For each lane that was just released: what it offered, and the lanes that go with it.
    uint64_t given[32];
    unsigned company[32];

    static void start();

    // A fault may have left the last launch unfinished.
    void begin(void (*thread)()) {
        release();
        body = thread, count = votes = 0, trail = {};
    }

    CUGL_UNWATCHED void run_thread() {
        trail = {};
        body();
        trail = {};
    }

    CUGL_UNWATCHED __attribute__((noinline)) void fork() {
        const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
        if (!memory) {
            mapped = threads * (stack_size + sizeof(fibre));
            void *m = mmap(0, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
            if (m == MAP_FAILED) halt("there was no memory for the stacks of %u threads", threads);
            memory = (char *)m;
            all = (fibre *)(memory + threads * stack_size);
            mprotect(memory, stack_size / 2, PROT_NONE); // the first thread's stack is never used: it stops endless recursion
        }
        count = (threads + 31) / 32;
        memset(warps, 0, count * sizeof(warp));
        uint3 index = threadIdx;
        leader = current = (index.z * blockDim.y + index.y) * blockDim.x + index.x;
        all[leader].index = index;
        for (unsigned i = leader + 1; i < threads; i++) {
            if (++index.x == blockDim.x && (index.x = 0, ++index.y == blockDim.y)) index.y = 0, index.z++;
            // Six registers, the entry point, and a slot that aligns the stack as a call would.
            void **top = (void **)(memory + (i + 1) * stack_size) - 8;
            top[6] = (void *)start;
            all[i].stack = top, all[i].index = index;
            warps[i / 32].live = warps[i / 32].ready |= 1u << i % 32;
        }
        warps[leader / 32].live |= 1u << leader % 32;
    }

    CUGL_UNWATCHED void let_go(warp &w, const fibre *lanes, unsigned group) {
        w.ready |= group, w.meeting &= ~group, w.paused &= ~group;
        for (unsigned rest = group; rest; rest &= rest - 1) {
            const int lane = __builtin_ctz(rest);
            given[lane] = lanes[lane].offered, company[lane] = group;
        }
    }

    // Releases the lanes whose warp function has all its members, or else the paused ones
    // that are furthest behind. It reports false if other warps should run first.
    CUGL_UNWATCHED __attribute__((noinline)) bool settle(warp &w, const fibre *lanes) {
        for (unsigned left = w.meeting, group; left; left &= ~group) {
            const fibre &first = lanes[__builtin_ctz(left)];
            group = 0;
            for (unsigned rest = left; rest; rest &= rest - 1) {
                const fibre &f = lanes[__builtin_ctz(rest)];
                if (f.mask == first.mask && f.function == first.function) group |= rest & -rest;
            }
            if (group == (first.mask & w.live)) let_go(w, lanes, group);
        }
        if (w.ready) return true;
        if (!w.paused) report_deadlock(w, lanes);
        uintptr_t least = polling;
        unsigned group = 0;
        for (unsigned rest = w.paused; rest; rest &= rest - 1) {
            const uintptr_t place = lanes[__builtin_ctz(rest)].place;
            if (place < least) least = place, group = 0;
            if (place == least) group |= rest & -rest;
        }
        let_go(w, lanes, group);
        return least != polling;
    }

    [[noreturn]] CUGL_UNWATCHED void report_deadlock(const warp &w, const fibre *lanes) {
        const fibre &f = lanes[__builtin_ctz(w.meeting)];
        threadIdx = f.index;
        for (unsigned rest = f.mask & w.live;; rest &= rest - 1) {
            const int lane = __builtin_ctz(rest);
            const fibre &other = lanes[lane];
            if (!(w.meeting >> lane & 1))
                halt("%s with mask 0x%08x would wait for ever: lane %d is in __syncthreads", f.function, f.mask, lane);
            if (other.mask != f.mask || other.function != f.function)
                halt("%s with mask 0x%08x would wait for ever: lane %d is in %s with mask 0x%08x", f.function, f.mask, lane, other.function, other.mask);
        }
    }

    // Gives the thread to run next, which is the leader once all have returned.
    CUGL_UNWATCHED __attribute__((noinline)) unsigned choose() {
        for (unsigned at = current / 32;;) {
            warp &w = warps[at];
            if (w.ready) return take(at);
#ifdef CUGL_WARPS
            if (w.meeting | w.paused && settle(w, all + at * 32)) return take(at);
#endif
            if (++at < count) continue;
            unsigned live = at = 0, ready = 0;
            for (unsigned i = 0; i < count; i++) live |= warps[i].live, ready |= warps[i].ready;
            if (!live) return leader;
            if (ready) continue;
            for (unsigned i = 0; i < count; i++) warps[i].ready = warps[i].live;
            yes = votes, votes = 0;
        }
    }

    CUGL_UNWATCHED unsigned take(unsigned at) {
        const unsigned ready = warps[at].ready;
        warps[at].ready = ready & (ready - 1);
        return at * 32 + __builtin_ctz(ready);
    }

    CUGL_UNWATCHED void wait() {
        const unsigned own = current, next = warps[own / 32].ready ? take(own / 32) : choose();
        if (next == own) return;
        current = next, threadIdx = all[next].index;
#ifdef CUGL_LOCKSTEP
        const progress saved = trail;
        cugl_switch(&all[own].stack, all[next].stack);
        trail = saved;
#else
        cugl_switch(&all[own].stack, all[next].stack);
#endif
    }

    CUGL_UNWATCHED __attribute__((noinline)) void barrier(bool vote) {
        votes += vote;
        if (!count) fork();
        wait();
    }

    // Waits until every lane of mask that has not returned calls the same function with it.
    CUGL_UNWATCHED __attribute__((noinline)) void meet(const char *function, unsigned mask, uint64_t offered) {
        if (!count) fork();
        if (!(mask >> current % 32 & 1)) halt("%s was called by lane %u, which its mask 0x%08x leaves out", function, current % 32, mask);
        fibre &f = all[current];
        f.function = function, f.mask = mask, f.offered = offered;
        trail.wrote = false; // so that the lane reads what was given before it next pauses
        warps[current / 32].meeting |= 1u << current % 32;
        wait();
    }

    // Waits until no lane of the warp is at an earlier place.
    CUGL_UNWATCHED __attribute__((noinline)) void pause(uintptr_t place) {
        if (!count) fork();
        all[current].place = place;
        warps[current / 32].paused |= 1u << current % 32;
        wait();
    }

    // Only the leader comes back from this, when the block is done.
    CUGL_UNWATCHED __attribute__((noinline)) void finish() {
        warps[current / 32].live &= ~(1u << current % 32);
        wait();
        count = 0;
    }

    void release() {
        if (memory) munmap(memory, mapped);
        memory = 0;
    }
};

__attribute__((used)) thread_local fibre_set fibres asm("cugl_fibres");

CUGL_UNWATCHED void fibre_set::start() {
    fibres.run_thread();
    fibres.finish();
}

} // namespace
} // namespace cugl

static inline int __syncthreads_count(int predicate) {
    // The compiler must not keep shared memory in registers across the switch.
    asm volatile("" ::: "memory");
    cugl::fibres.barrier(predicate);
    asm volatile("" ::: "memory");
    return cugl::fibres.yes;
}
static inline void __syncthreads() { __syncthreads_count(0); }
static inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) > 0; }
static inline int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
