// What the CPU device and its compiled kernels agree on. Plain C.
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { CUGL_U8 = 1, CUGL_I8, CUGL_U16, CUGL_I16, CUGL_U32, CUGL_I32, CUGL_F16, CUGL_F32 };
enum { CUGL_CLAMP, CUGL_BORDER, CUGL_WRAP, CUGL_MIRROR };
enum { CUGL_MAX_LEVELS = 18, CUGL_MAX_SHARED = 96 * 1024 };
enum { CUGL_FAULT_SURFACE = 1, CUGL_FAULT_STATED, CUGL_FAULT_SIGNAL };

// A surface object is a pointer to this.
typedef struct {
    char *data;
    int size[3];
    int scalar, channels, element;
    size_t pitch, plane;
} cugl_array;

// A texture object is a pointer to this.
typedef struct {
    int plain; // the scalar type if clamped, read as float, one channel and in texel coordinates, else 0
    int filter, address, normalized, integers, levels;
    cugl_array level[CUGL_MAX_LEVELS];
    int solid;     // plain, if it is also filtered, with two texels or more along each axis and planes below 2 GiB
    int colours;   // as plain, but for two or four filtered channels
    float last[4]; // the greatest index along each axis
} cugl_texture;

// Every worker runs the same launch and takes blocks from next.
typedef struct {
    unsigned grid[3], block[3];
    uint64_t next, batch;
    int fault;
    char params[4096];
    char statement[1024]; // of CUGL_FAULT_STATED
    int signal;           // of CUGL_FAULT_SIGNAL
    uintptr_t address;
} cugl_launch;

// Reports whether this is the launch's first fault, whose details the caller then fills in.
static inline int cugl_first_fault(cugl_launch *l, int code) {
    int none = 0;
    return __atomic_compare_exchange_n(&l->fault, &none, code, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

typedef struct {
    int size, align, kind;
} cugl_param;

// A module is an array of these that ends with a null name.
typedef struct {
    const char *name;
    void (*run)(cugl_launch *);
    int count;
    const cugl_param *params;
} cugl_kernel;
