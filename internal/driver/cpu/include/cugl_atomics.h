// Atomic functions and fences. Blocks run on many cores, so they are real.
#pragma once

namespace cugl {

// Keeps the operand out of template deduction, so that atomicAdd(&u, 1) compiles.
template <class T> struct same { typedef T type; };

template <class T, class F> static inline T update(T *address, F f) {
    T old, replacement;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    do replacement = f(old);
    while (!__atomic_compare_exchange(address, &old, &replacement, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return old;
}

} // namespace cugl

#define CUGL_ATOMIC(name, expression)                                                    \
    template <class T> static inline T name(T *address, typename cugl::same<T>::type v) { \
        return cugl::update(address, [v](T old) -> T { return (void)old, expression; }); \
    }
CUGL_ATOMIC(atomicAdd, old + v)
CUGL_ATOMIC(atomicSub, old - v)
CUGL_ATOMIC(atomicExch, v)
CUGL_ATOMIC(atomicMin, v < old ? v : old)
CUGL_ATOMIC(atomicMax, v > old ? v : old)
CUGL_ATOMIC(atomicAnd, old & v)
CUGL_ATOMIC(atomicOr, old | v)
CUGL_ATOMIC(atomicXor, old ^ v)
CUGL_ATOMIC(atomicInc, old >= v ? 0 : old + 1)
CUGL_ATOMIC(atomicDec, old == 0 || old > v ? v : old - 1)

template <class T>
static inline T atomicCAS(T *address, typename cugl::same<T>::type expected, typename cugl::same<T>::type v) {
    __atomic_compare_exchange_n(address, &expected, v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

static inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
static inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
static inline void __threadfence_system() { __threadfence(); }
