// Surface reads and writes. As on a card, x is in bytes and going outside is a fault.
#pragma once

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace cugl {
namespace {

// Gives null where nothing is to be read or written.
inline char *locate(cudaSurfaceObject_t surface, int size, int x, int y, int z, cudaSurfaceBoundaryMode mode) {
    const cugl_array &a = *(const cugl_array *)surface;
    const int last = (a.size[0] * a.element / size - 1) * size;
    if (mode == cudaBoundaryModeClamp) {
        x = max(min(x, last), 0), y = max(min(y, a.size[1] - 1), 0), z = max(min(z, a.size[2] - 1), 0);
    }
    const bool inside = x >= 0 && x <= last && (unsigned)y < (unsigned)a.size[1] && (unsigned)z < (unsigned)a.size[2];
    if (inside && x % size == 0) return a.data + z * a.plane + y * a.pitch + x;
    if (inside || mode == cudaBoundaryModeTrap) fault(CUGL_FAULT_SURFACE);
    return 0;
}

} // namespace
} // namespace cugl

#define CUGL_LIST(...) __VA_ARGS__
#define CUGL_SURFACE(name, parameters, position)                                                         \
    template <class T> static inline void name##write(T value, cudaSurfaceObject_t s, CUGL_LIST parameters, \
                                                      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
        if (char *p = cugl::locate(s, sizeof(T), CUGL_LIST position, mode)) memcpy(p, &value, sizeof value); \
    }                                                                                                    \
    template <class T> static inline void name##read(T *value, cudaSurfaceObject_t s, CUGL_LIST parameters, \
                                                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
        *value = T();                                                                                    \
        if (char *p = cugl::locate(s, sizeof(T), CUGL_LIST position, mode)) memcpy(value, p, sizeof(T)); \
    }                                                                                                    \
    template <class T> static inline T name##read(cudaSurfaceObject_t s, CUGL_LIST parameters,           \
                                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
        T value = T();                                                                                   \
        if (char *p = cugl::locate(s, sizeof(T), CUGL_LIST position, mode)) memcpy(&value, p, sizeof(T)); \
        return value;                                                                                    \
    }

CUGL_SURFACE(surf1D, (int x), (x, 0, 0))
CUGL_SURFACE(surf2D, (int x, int y), (x, y, 0))
CUGL_SURFACE(surf3D, (int x, int y, int z), (x, y, z))
CUGL_SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer))
