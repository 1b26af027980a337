// __syncthreads. A block runs as a plain loop until a thread reaches a barrier.
// That thread then leads: every later one gets a fibre, and each of the
// leader's barriers runs all fibres up to their next one.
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

namespace cugl {
namespace {

struct fibre_set {
    // The odd size spreads the stacks' tops over the cache.
    static constexpr size_t stack_size = 256 * 1024 + 320;

    struct fibre {
        void *stack; // null once the thread has returned
        uint3 index;
    };

    void (*body)();
    char *memory;
    size_t mapped;
    fibre *all, *current;
    void *leader;
    unsigned count;      // nonzero once this block has a leader
    int votes;           // at the barrier being reached
    int yes;             // at the barrier just passed

    static void start();

    void fork() {
        const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
        if (!memory) {
            mapped = threads * (stack_size + sizeof(fibre));
            void *m = mmap(0, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
            if (m == MAP_FAILED) return fault(CUGL_FAULT_STACKS);
            memory = (char *)m;
            all = (fibre *)(memory + threads * stack_size);
        }
        unsigned i = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        all[count++] = {}; // the leader
        while (++i < threads) {
            // Six registers, the entry point, and a slot that aligns the stack as a call would.
            void **top = (void **)(memory + (i + 1) * stack_size) - 8;
            top[6] = (void *)start;
            all[count++] = {top, {i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y}};
        }
    }

    // Runs every fibre to its next barrier, and reports whether any is left.
    bool round() {
        const uint3 own = threadIdx;
        bool alive = false;
        for (unsigned i = 1; i < count; i++) {
            if (!all[i].stack) continue;
            current = &all[i];
            threadIdx = current->index;
            cugl_switch(&leader, current->stack);
            alive |= all[i].stack != 0;
        }
        current = 0;
        threadIdx = own;
        yes = votes;
        votes = 0;
        return alive;
    }

    __attribute__((noinline)) void barrier(bool vote) {
        votes += vote;
        if (current) return cugl_switch(&current->stack, leader);
        if (!count) fork();
        round();
    }

    __attribute__((noinline)) void finish() {
        while (round()) {}
        count = 0;
    }

    void release() {
        if (memory) munmap(memory, mapped);
        memory = 0;
    }
};

thread_local fibre_set fibres;

void fibre_set::start() {
    fibres.body();
    void *unused;
    fibres.current->stack = 0;
    cugl_switch(&unused, fibres.leader);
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
