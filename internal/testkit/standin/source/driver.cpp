// A libcuda that lists cards and judges code as NVIDIA's does, and runs nothing.
// It is compiled with RELEASE, and with CARDS as the initialisers of the table.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct Card {
    int architecture, mode, busy, bus;
} cards[] = {CARDS};

// A context is its card's ordinal plus this.
static const uintptr_t first_context = 1 << 24;
static thread_local uintptr_t current;

static int judge(const char *code, int card) {
    int major, minor, target;
    if (sscanf(code, "cubin %d %d", &major, &target) == 2) return major > RELEASE / 1000 ? 200 : target != card ? 209 : 0;
    const char *header = strstr(code, "\n.version");
    if (!header || sscanf(header, " .version %d.%d .target sm_%d", &major, &minor, &target) != 3) return 218;
    if (1000 * (major + 4) + 10 * minor > RELEASE) return 222; // PTX 8.0 came with CUDA 12.0
    return target > card ? 218 : 0;
}

extern "C" {
int cuInit(unsigned) { return 0; }
int cuDriverGetVersion(int *release) { return *release = RELEASE, 0; }
int cuGetErrorString(int, const char **) { return 1; }
int cuDeviceGetCount(int *count) { return *count = sizeof cards / sizeof *cards, 0; }
int cuDeviceGetName(char *name, int size, int d) { return snprintf(name, size, "Card %d", cards[d].architecture), 0; }
int cuDeviceGetPCIBusId(char *id, int size, int d) { return snprintf(id, size, "0000:%02X:00.0", cards[d].bus), 0; }
int cuDeviceGetUuid_v2(char *uuid, int d) { return memset(uuid, 0xA0 + d, 16), 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int) { return *bytes = 1 << 30, 0; }

int cuDeviceGetAttribute(int *value, int attribute, int d) {
    const Card &c = cards[d];
    *value = attribute == 20 ? c.mode : attribute == 75 ? c.architecture / 10 : attribute == 76 ? c.architecture % 10 : 4096;
    return 0;
}

int cuDevicePrimaryCtxRetain(uintptr_t *context, int d) { return cards[d].busy ? 46 : (*context = first_context + d, 0); }
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxGetCurrent(uintptr_t *context) { return *context = current, 0; }
int cuCtxPushCurrent_v2(uintptr_t context) { return current = context, 0; }
int cuCtxPopCurrent_v2(uintptr_t *context) { return *context = current, current = 0, 0; }
int cuCtxSynchronize() { return 0; }

int cuModuleLoadDataEx(uintptr_t *module, const char *code, unsigned, int *, void **) {
    if (FILE *log = fopen(getenv("STANDIN_LOADED"), "a")) fputs(code, log), fclose(log);
    return *module = 1, judge(code, cards[current - first_context].architecture);
}
int cuModuleUnload(uintptr_t) { return 0; }
int cuModuleGetFunction(uintptr_t *function, uintptr_t, const char *) { return *function = 1, 0; }
int cuFuncGetAttribute(int *value, int, uintptr_t) { return *value = 1024, 0; }
int cuFuncSetAttribute(uintptr_t, int, int) { return 0; }
}
