// The CUDA C++ baseline of interop_test.go.
//
// Usage: interop mapped|host DEVICE POINTS VERTEX_SHADER FRAGMENT_SHADER
//
// For each count of frames on standard input it prints the seconds they took.
// At the end of the input it checks the last frame. It needs no OpenGL headers.

#include <cuda_runtime.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "points.cu"

extern "C" cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource **, unsigned buffer, unsigned flags);

static void require(bool ok, const char *what, const char *why = "failed") {
    if (ok) return;
    fprintf(stderr, "%s: %s\n", what, why);
    exit(1);
}

#define CUDA(call) \
    if (cudaError_t status = call) require(false, #call, cudaGetErrorString(status))

enum : int {
    EGL_PBUFFER_BIT = 0x1, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT = 0x1, EGL_OPENGL_BIT = 0x8, EGL_SURFACE_TYPE = 0x3033,
    EGL_NONE = 0x3038, EGL_RENDERABLE_TYPE = 0x3040, EGL_CONTEXT_MAJOR_VERSION = 0x3098, EGL_OPENGL_API = 0x30A2,
    EGL_CONTEXT_MINOR_VERSION = 0x30FB, EGL_CONTEXT_OPENGL_PROFILE_MASK = 0x30FD, EGL_PLATFORM_DEVICE_EXT = 0x313F,
    EGL_CUDA_DEVICE_NV = 0x323A,

    GL_POINTS = 0, GL_FLOAT = 0x1406, GL_RED = 0x1903, GL_R32F = 0x822E, GL_ARRAY_BUFFER = 0x8892, GL_DYNAMIC_DRAW = 0x88E8,
    GL_DYNAMIC_COPY = 0x88EA, GL_FRAGMENT_SHADER = 0x8B30, GL_VERTEX_SHADER = 0x8B31, GL_COLOR_ATTACHMENT0 = 0x8CE0,
    GL_FRAMEBUFFER = 0x8D40, GL_RENDERBUFFER = 0x8D41,
};

#define FUNCTIONS(F) \
    F(unsigned, eglQueryDevicesEXT, int, void **, int *) \
    F(unsigned, eglQueryDeviceAttribEXT, void *, int, intptr_t *) \
    F(void *, eglGetPlatformDisplayEXT, unsigned, void *, const int *) \
    F(unsigned, eglInitialize, void *, int *, int *) \
    F(unsigned, eglBindAPI, unsigned) \
    F(unsigned, eglChooseConfig, void *, const int *, void **, int, int *) \
    F(void *, eglCreateContext, void *, void *, void *, const int *) \
    F(unsigned, eglMakeCurrent, void *, void *, void *, void *) \
    F(void, glGenBuffers, int, unsigned *) \
    F(void, glBindBuffer, unsigned, unsigned) \
    F(void, glBufferData, unsigned, intptr_t, const void *, unsigned) \
    F(void, glBufferSubData, unsigned, intptr_t, intptr_t, const void *) \
    F(void, glGetBufferSubData, unsigned, intptr_t, intptr_t, void *) \
    F(void, glGenRenderbuffers, int, unsigned *) \
    F(void, glBindRenderbuffer, unsigned, unsigned) \
    F(void, glRenderbufferStorage, unsigned, unsigned, int, int) \
    F(void, glGenFramebuffers, int, unsigned *) \
    F(void, glBindFramebuffer, unsigned, unsigned) \
    F(void, glFramebufferRenderbuffer, unsigned, unsigned, unsigned, unsigned) \
    F(void, glViewport, int, int, int, int) \
    F(unsigned, glCreateProgram, void) \
    F(unsigned, glCreateShader, unsigned) \
    F(void, glShaderSource, unsigned, int, const char *const *, const int *) \
    F(void, glCompileShader, unsigned) \
    F(void, glAttachShader, unsigned, unsigned) \
    F(void, glLinkProgram, unsigned) \
    F(void, glUseProgram, unsigned) \
    F(void, glGenVertexArrays, int, unsigned *) \
    F(void, glBindVertexArray, unsigned) \
    F(void, glEnableVertexAttribArray, unsigned) \
    F(void, glVertexAttribFormat, unsigned, int, unsigned, unsigned char, unsigned) \
    F(void, glBindVertexBuffer, unsigned, unsigned, intptr_t, int) \
    F(void, glDrawArrays, unsigned, int, int) \
    F(void, glReadPixels, int, int, int, int, unsigned, unsigned, void *) \
    F(void, glFinish, void) \
    F(unsigned, glGetError, void)

#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
FUNCTIONS(DECLARE)

static void load_functions() {
    void *egl = dlopen("libEGL.so.1", RTLD_NOW | RTLD_GLOBAL);
    require(egl != nullptr, "loading libEGL.so.1");
    auto find = (void *(*)(const char *))dlsym(egl, "eglGetProcAddress");
#define LOAD(result, name, ...) require((name = (decltype(name))find(#name)) != nullptr, #name, "not found");
    FUNCTIONS(LOAD)
}

static void make_context(int ordinal) {
    void *devices[128], *display = nullptr, *config = nullptr;
    int count = 0, major, minor;
    eglQueryDevicesEXT(128, devices, &count);
    for (int i = 0; i < count && !display; i++) {
        intptr_t found = -1;
        if (!eglQueryDeviceAttribEXT(devices[i], EGL_CUDA_DEVICE_NV, &found) || (int)found != ordinal) continue;
        display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
        if (!eglInitialize(display, &major, &minor)) display = nullptr;
    }
    require(display != nullptr, "opening the card's EGL display");
    const int wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
    const int version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3,
                           EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    require(eglBindAPI(EGL_OPENGL_API) && eglChooseConfig(display, wanted, &config, 1, &count), "eglChooseConfig");
    void *context = eglCreateContext(display, config, nullptr, version);
    require(context && eglMakeCurrent(display, nullptr, nullptr, context), "making an OpenGL context");
}

constexpr int side = 32, drawn = side * side, block = 256;

static void prepare_drawing(const char *vertex, const char *fragment) {
    unsigned picture, framebuffer, array, program = glCreateProgram();
    glGenRenderbuffers(1, &picture);
    glBindRenderbuffer(GL_RENDERBUFFER, picture);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_R32F, side, side);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, picture);
    glViewport(0, 0, side, side);
    for (int i = 0; i < 2; i++) {
        unsigned shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, i ? &fragment : &vertex, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glEnableVertexAttribArray(0);
    glVertexAttribFormat(0, 4, GL_FLOAT, 0, 0);
    require(glGetError() == 0, "preparing to draw");
}

static void check(int n, float frame) {
    std::vector<float4> points(n);
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, n * sizeof(float4), points.data());
    for (int i = 0; i < n; i++) require(points[i].z == frame && points[i].w == (float)i, "the last frame", "a point is wrong");
    float picture[drawn];
    glReadPixels(0, 0, side, side, GL_RED, GL_FLOAT, picture);
    for (float pixel : picture) require(pixel == frame, "the last frame", "a pixel is wrong");
    require(glGetError() == 0, "drawing");
}

int main(int argc, char **argv) {
    require(argc == 6, "usage", "interop mapped|host DEVICE POINTS VERTEX_SHADER FRAGMENT_SHADER");
    const bool mapped = strcmp(argv[1], "mapped") == 0;
    const int ordinal = atoi(argv[2]), n = atoi(argv[3]);
    const size_t bytes = n * sizeof(float4);
    load_functions();
    make_context(ordinal);
    prepare_drawing(argv[4], argv[5]);
    unsigned buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, bytes, nullptr, mapped ? GL_DYNAMIC_COPY : GL_DYNAMIC_DRAW);

    cudaStream_t stream;
    cudaGraphicsResource *resource = nullptr;
    float4 *points = nullptr, *pinned = nullptr;
    CUDA(cudaSetDevice(ordinal));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    if (mapped) {
        CUDA(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsWriteDiscard));
    } else {
        CUDA(cudaMalloc((void **)&points, bytes));
        CUDA(cudaMallocHost((void **)&pinned, bytes));
    }

    float frame = 0;
    for (int frames; scanf("%d", &frames) == 1; fflush(stdout)) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < frames; i++) {
            if (mapped) {
                size_t size;
                CUDA(cudaGraphicsMapResources(1, &resource, stream));
                CUDA(cudaGraphicsResourceGetMappedPointer((void **)&points, &size, resource));
            }
            place<<<(n + block - 1) / block, block, 0, stream>>>(points, n, ++frame);
            if (mapped) {
                CUDA(cudaGraphicsUnmapResources(1, &resource, stream));
            } else {
                CUDA(cudaMemcpyAsync(pinned, points, bytes, cudaMemcpyDeviceToHost, stream));
                CUDA(cudaStreamSynchronize(stream));
                glBufferSubData(GL_ARRAY_BUFFER, 0, bytes, pinned);
            }
            glBindVertexBuffer(0, buffer, 0, sizeof(float4));
            glDrawArrays(GL_POINTS, 0, drawn);
        }
        CUDA(cudaStreamSynchronize(stream));
        glFinish();
        printf("%.9f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        CUDA(cudaGetLastError());
    }
    check(n, frame);
    if (mapped) {
        CUDA(cudaGraphicsUnregisterResource(resource));
    }
}
