/* A publisher that follows the commands described in producers_test.go. As CUDA it uses the card. */
#include "cugl_live.h"

static const char *name;
static volatile sig_atomic_t ending, stopped;

#ifdef __CUDACC__
static cudaStream_t stream;
template <class T> __global__ void fill(T *to, long n, long value) {
    for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) to[i] = value;
}
__global__ void spin() {
    for (long long start = clock64(); clock64() - start < 2000000000;);
}
#define FILL(to, n, value) fill<<<64, 256, 0, stream>>>(to, n, value)

static void *upload(const void *host, size_t bytes) {
    void *made;
    cudaMalloc(&made, bytes);
    if (host) cudaMemcpyAsync(made, host, bytes, cudaMemcpyDefault, stream);
    return made;
}
#else
static void *stream;
#define FILL(to, n, value) for (long i = 0; i < n; i++) to[i] = value

static void *upload(const void *host, size_t bytes) { return host ? memcpy(malloc(bytes), host, bytes) : malloc(bytes); }
#endif

static const char *count(long first, long frames, long side, int wait) {
    enum { MOST = 160 };
    static float *cube;
    static double *square;
    if (!cube) cube = (float *)upload(NULL, sizeof *cube * MOST * MOST * MOST), square = (double *)upload(NULL, sizeof *square * MOST * MOST);
    const cugl_live_array arrays[] = {{"cube", cube, CUGL_LIVE_FLOAT32, 3, {side, side, side}}, {"square", square, CUGL_LIVE_FLOAT64, 2, {side, side}}};
    const char *error = NULL;
    for (long step = first; !error && !stopped && (!frames || step < first + frames); step++) {
        const cugl_live_options options = {stream, step, step / 4.0, wait};
        FILL(cube, side * side * side, step);
        FILL(square, side * side, step);
        error = cugl_live_publish_frame(name, arrays, 2, &options);
        FILL(cube, side * side * side, -1);
        FILL(square, side * side, -1);
    }
    return error;
}

static const char *samples(void) {
    enum { N = 6 * 7 * 8 };
    int16_t narrow[N];
    float floats[N];
    double doubles[N];
    for (int i = 0; i < N; i++) narrow[i] = i, floats[i] = i, doubles[i] = i;
    const float *ramp = (float *)upload(floats, sizeof floats);
    const cugl_live_array arrays[] = {
        {"whole", upload(narrow, sizeof narrow), CUGL_LIVE_INT16, 4, {1, 6, 7, 8}},
        {"inner", ramp + 56 + 8 + 1, CUGL_LIVE_FLOAT32, 3, {4, 5, 6}, {224, 32, 4}, CUGL_LIVE_BY_SHAPE, {3, 2, 0.5}},
        {"column", (double *)upload(doubles, sizeof doubles) + 3, CUGL_LIVE_FLOAT64, 2, {6, 7}, {448, 64}, CUGL_LIVE_IMAGE},
        {"turned", ramp + 2 * 56, CUGL_LIVE_FLOAT32, 2, {8, 7}, {4, 32}},
    };
    const cugl_live_options options = {stream};
    return cugl_live_publish_frame(name, arrays, 4, &options);
}

/* Makes one mistake, by its number. */
static const char *misuse(long which) {
    float *data = (float *)upload(NULL, 64), host[16] = {0};
    cugl_live_array a[2] = {{"a", data, CUGL_LIVE_FLOAT32, 2, {4, 4}}, {"b", host, CUGL_LIVE_FLOAT32, 2, {4, 4}}};
    switch (which) {
    case 0: return cugl_live_publish("../up", data, CUGL_LIVE_FLOAT32, 1, 4, 4, NULL);
    case 1: return cugl_live_publish(name, NULL, CUGL_LIVE_FLOAT32, 1, 4, 4, NULL);
    case 2: return cugl_live_publish(name, data, CUGL_LIVE_FLOAT32, 2, -4, 4, NULL);
    case 3: return cugl_live_publish(name, data, CUGL_LIVE_FLOAT32, INT64_MAX, INT64_MAX, 4, NULL);
    case 4: return cugl_live_publish(name, data, (cugl_live_type)0, 1, 4, 4, NULL);
    case 5: return cugl_live_publish_frame(name, a, 65, NULL);
    case 6: return a[1].name = "a", cugl_live_publish_frame(name, a, 2, NULL);
    case 7: return a->strides[0] = 6, cugl_live_publish_frame(name, a, 1, NULL);
    case 8: return a->spacing[1] = -1, cugl_live_publish_frame(name, a, 1, NULL);
    default: return cugl_live_publish(name, data, CUGL_LIVE_FLOAT32, 512, 512, 512, NULL); /* on a card only */
    }
}

static void on_term(int signal) {
    static const float last[4] = {0};
    (void)signal;
    if (ending == 2) cugl_live_publish(name, last, CUGL_LIVE_FLOAT32, 1, 2, 2, NULL);
    cugl_live_close(name);
    if (ending == 0) _exit(0);
    if (ending == 1) exit(0);
    stopped = 1;
}

#ifndef CUGL_TEST_RELEASED
#include "extended.h"
#endif

static const char *obey(const char *verb, const long *n) {
    if (!strcmp(verb, "count")) return count(n[0], n[1], n[2], (int)n[3]);
    if (!strcmp(verb, "trap")) return ending = n[0], signal(SIGTERM, on_term), (char *)NULL;
    if (!strcmp(verb, "samples")) return samples();
    if (!strcmp(verb, "misuse")) return misuse(n[0]);
#ifndef CUGL_TEST_RELEASED
    if (!strcmp(verb, "layers")) return layers(n[0]);
    if (!strcmp(verb, "constant")) return constant(n[0], n[1]);
    if (!strcmp(verb, "steer")) return steer(n[0]);
    if (!strcmp(verb, "block")) return block(n[0], n[1], n[2], n[3], (int)n[4]);
    if (!strcmp(verb, "points")) return points((int)n[0], n[1]);
#endif
    if (!strcmp(verb, "close")) return cugl_live_close(name), (char *)NULL;
    if (!strcmp(verb, "fork")) {
        if (fork()) return NULL;
        while (getchar() != EOF) {}
        exit(0);
    }
#ifdef __CUDACC__
    if (!strcmp(verb, "pinned")) {
        float *cube;
        double *square;
        cudaMallocHost(&cube, 8 * sizeof *cube), cudaMallocHost(&square, 4 * sizeof *square);
        const cugl_live_array arrays[] = {{"cube", cube, CUGL_LIVE_FLOAT32, 3, {2, 2, 2}}, {"square", square, CUGL_LIVE_FLOAT64, 2, {2, 2}}};
        const cugl_live_options options = {stream, n[0], n[0] / 4.0};
        FILL(cube, 8, -1);
        FILL(square, 4, -1);
        spin<<<1, 1, 0, stream>>>();
        FILL(cube, 8, n[0]);
        FILL(square, 4, n[0]);
        return cugl_live_publish_frame(name, arrays, 2, &options);
    }
    if (!strcmp(verb, "stalled")) {
        spin<<<1, 1, 0, stream>>>();
        const char *error = count(n[0], 1, n[1], 0);
        return error ? error : cudaStreamQuery(stream) == cudaErrorNotReady ? NULL : "publish waited for the stream";
    }
#endif
    return "unknown command";
}

int main(int argc, char **argv) {
    name = argv[argc - 1];
#ifdef __CUDACC__
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
#endif
    for (char line[100], verb[20]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        long n[5] = {0};
        sscanf(line, "%19s %ld %ld %ld %ld %ld", verb, n, n + 1, n + 2, n + 3, n + 4);
        const char *error = obey(verb, n);
        puts(error ? error : "ok");
    }
    return 0;
}
