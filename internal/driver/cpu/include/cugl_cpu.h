// The CUDA C++ language, as far as the CPU device has it.
#pragma once
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cugl_abi.h"

#ifndef CUGL_SCAN
#define __global__ inline
#endif
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __shared__ thread_local
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))

#include "cugl_types.h"
#include "cugl_math.h"
#include "cugl_atomics.h"
#include "cugl_block.h"
#include "cugl_texture.h"
#include "cugl_eight.h"
#include "cugl_surface.h"

// Built-in kernels do without these, so that every program builds sooner.
#ifdef CUGL_LOADED
#include "cugl_loaded.h"
#endif

// Last, because the C++ library spells an attribute this way.
#ifdef CUGL_LOCKSTEP
#define __noinline__
#else
#define __noinline__ __attribute__((noinline))
#endif
