/* Publishes arrays from C, C++ or CUDA, to watch them live with 'cugl attach NAME'.
 *
 *     for (int step = 0; step < steps; step++) {
 *         advance<<<grid, block, 0, stream>>>(density);
 *         cugl_live_publish("density", density, CUGL_LIVE_FLOAT32, nz, ny, nx, stream);
 *     }
 *
 * Include it in as many files as you like. It needs Linux, and no CUDA header or
 * library; before glibc 2.34, link with -pthread -ldl. Any thread may publish or
 * close. MIT licence; see docs/publishing.md in cugl.
 */
#ifndef CUGL_LIVE_H
#define CUGL_LIVE_H

#ifndef _DEFAULT_SOURCE
#ifdef __GLIBC__
#error "include cugl_live.h before system headers, or define _DEFAULT_SOURCE"
#endif
#define _DEFAULT_SOURCE 1
#endif

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    CUGL_LIVE_UINT8 = 1, CUGL_LIVE_INT8, CUGL_LIVE_UINT16, CUGL_LIVE_INT16, CUGL_LIVE_UINT32, CUGL_LIVE_INT32,
    CUGL_LIVE_FLOAT16, CUGL_LIVE_FLOAT32, CUGL_LIVE_UINT64, CUGL_LIVE_INT64, CUGL_LIVE_FLOAT64, CUGL_LIVE_BFLOAT16
} cugl_live_type;

typedef enum {
    CUGL_LIVE_BY_SHAPE, CUGL_LIVE_VOLUME, CUGL_LIVE_POINTS, CUGL_LIVE_IMAGE,
    CUGL_LIVE_LABELS,      /* ids: {z, y, x} or {y, x} */
    CUGL_LIVE_CHANNELS,    /* {c, z, y, x} or {c, y, x} */
    CUGL_LIVE_MESH,        /* vertices: {n, 3} */
    CUGL_LIVE_GLYPHS,      /* positions: {n, 3} */
    CUGL_LIVE_LINES,       /* {n, 3}, or {strips, n, 3} */
    CUGL_LIVE_ARROWS,      /* a field {z, y, x, c} or {y, x, c}, whose 2 or 3 components are x, y and z */
    CUGL_LIVE_STREAMLINES, /* the same */

    /* Parts come straight after their layer's array, and need no name. */
    CUGL_LIVE_VALUES = 32, /* {n}, of points, a mesh, glyphs or lines */
    CUGL_LIVE_COLORS,      /* in place of those: {n, 3} or {n, 4} */
    CUGL_LIVE_RADII,       /* {n}, of points */
    CUGL_LIVE_FACES,       /* {m, 3} integers, of a mesh or of the shape that glyphs copy */
    CUGL_LIVE_DIRECTIONS,  /* {n, 3} or {n, 2}, of glyphs */
    CUGL_LIVE_QUATERNIONS, /* in place of those: {n, 4} as x, y, z, w */
    CUGL_LIVE_SCALES,      /* {n} or {n, 3}, of glyphs */
    CUGL_LIVE_VERTICES,    /* {k, 3}, of the shape that glyphs copy */
    CUGL_LIVE_SEEDS        /* {k, 3} or {k, 2}, of arrows or streamlines */
} cugl_live_kind;

/* Zero is the default of every field from strides on. */
typedef struct {
    const char *name; /* NULL for the frame's own */
    const void *data; /* device, managed or host memory */
    cugl_live_type type;
    int rank;           /* 2 to 4; a part may have 1 */
    int64_t shape[4];   /* slowest axis first, as in {z, y, x} or {points, 3} */
    int64_t strides[4]; /* bytes; all 0 for no gaps */
    cugl_live_kind kind;
    double spacing[3]; /* between elements along z, y and x, also for an image */
    /* Unless this is 0, the array is copied once, for all viewers, and again only
     * when its revision or its memory differs from that in the last frame. */
    uint64_t revision;

    /* The rest are a layer's, and not a part's. */
    double origin[3]; /* z, y and x of the first cell's centre, or what is added to positions */
    /* In place of spacing and origin, 4 rows of 4 that take the column (x, y, z, 1),
     * which is a cell's indices or a position, to the world. */
    const double *affine;
    const char *title, *units; /* any UTF-8, for the colour bar */
    const char *style;         /* a JSON object of the layer's properties at first */
    const char *channels;      /* their names, one on each line */
    double seed_spacing;       /* of arrows and streamlines that have no seeds */
    double scale;              /* an arrow's length for each unit of speed */
    double step;               /* a length along a streamline; negative goes upstream */
    int64_t steps;
} cugl_live_array;

/* A value that viewers plot from frame to frame. */
typedef struct {
    const char *name; /* 1 to 63 bytes of UTF-8 */
    double value;
} cugl_live_number;

typedef struct {
    void *stream; /* the cudaStream_t that orders the snapshot */
    int64_t step;
    double time;
    /* Return only once all attached viewers have taken the frame, so that a recording
     * gets every one. The first call then waits for a viewer. */
    int wait;
    const cugl_live_number *numbers;
    int number_count; /* up to 32 */

    /* These make the frame number piece, from 0, of so many pieces that share the name.
     * Viewers show frames with the same step from all as one. */
    int piece, pieces;
    /* So do these, with or without those, for a block of a field. Along z, y and x, they are the
     * index of the first cell that it owns and the cells of the field, whose z is 1 for a plane. */
    int64_t offset[3], whole[3];
    int64_t ghost; /* layers of other cells on each side, except along an axis whose whole is 1 */
} cugl_live_options;

/* Takes a snapshot of 1 to 64 arrays, which are on the host or on one card, and offers it to
 * viewers as the newest frame of name. Later work on the stream may overwrite the arrays. Options may
 * be NULL. Returns NULL, or the reason for failure, which lasts until the thread's next call.
 * For host memory it first waits for the stream, if one is given or the memory is pinned.
 * A frame that copies from both host and card waits for its snapshot. */
static inline const char *cugl_live_publish_frame(const char *name, const cugl_live_array *arrays, int count,
                                                  const cugl_live_options *options);

/* The same for one array with no gaps. For an image pass 1, height, width, and for points 1, count, 3. */
static inline const char *cugl_live_publish(const char *name, const void *data, cugl_live_type type, int64_t nz,
                                            int64_t ny, int64_t nx, void *stream);

/* Each of these declares a control for the viewers of name, and gives its state without waiting. Call it
 * whenever you want that. The label is 1 to 63 bytes of UTF-8, and a name has at most 64 controls.
 * *value and *on are read at the first call, and when the limits change. The step is between a
 * slider's values, or 0 for any. *pressed becomes 1 once for each press, and otherwise 0. */
static inline const char *cugl_live_slider(const char *name, const char *label, double *value, double low, double high, double step);
static inline const char *cugl_live_switch(const char *name, const char *label, int *on);
static inline const char *cugl_live_button(const char *name, const char *label, int *pressed);

/* Gives up a name, its memory and its controls. Leaving the program does that too, but call this before
 * cudaDeviceReset, and to be sure that viewers get a last frame that is still queued. It ends a
 * wait for viewers, also from a signal handler. */
static inline void cugl_live_close(const char *name);

/* ---- What follows is private. It speaks docs/protocol.md. ---- */

enum { CUGL_ARRAYS_ = 64, CUGL_VIEWERS_ = 16, CUGL_SLOTS_ = 32, CUGL_ALIGNMENT_ = 512, CUGL_GRAIN_ = 2 << 20 };
enum { CUGL_FIRST_ARRAYS_ = 16, CUGL_NUMBERS_ = 32, CUGL_CONTROLS_ = 64, CUGL_WHOLE_ = 1 << 21, CUGL_TEXTS_ = 20000, CUGL_MESSAGE_ = 48 << 10 };
enum { CUGL_AFFINE_ = 1, CUGL_TITLE_, CUGL_UNITS_, CUGL_STYLE_, CUGL_NAMES_, CUGL_FLOW_, CUGL_OWN_, CUGL_PIECE_, CUGL_NUMBER_, CUGL_CONTROL_ };
enum { CUGL_SLIDER_ = 1, CUGL_SWITCH_, CUGL_BUTTON_ };

typedef struct {
    char name[64];
    uint16_t type, kind;
    uint32_t rank;
    int64_t offset, shape[4], strides[4];
    double spacing[3];
} cugl_record_;

typedef struct {
    char magic[4];
    uint32_t version;
    uint64_t sequence;
    int64_t step;
    double time;
    uint64_t slot, oldest;
    int64_t size;
    uint32_t stamp, count;
    char card[16], uuid[16];
} cugl_header_;

typedef struct {
    uint16_t tag, array;
    uint32_t length;
} cugl_extra_;

typedef struct {
    uint64_t lap;
    int64_t index, count, offset[3], size[3], whole[3], ghost[3];
} cugl_piece_;

typedef struct {
    cugl_extra_ extra;
    char label[64];
    uint64_t kind;
    double low, high, step, value;
} cugl_control_;

typedef struct {
    uint64_t lap;
    int64_t step;
} cugl_mark_;

/* The bytes from an array's lowest element through its highest, and their place in a slot. */
typedef struct {
    const char *from;
    int64_t size, offset;
    uint64_t revision;
    int on_host, pinned; /* a stream may be writing what is pinned */
} cugl_span_;

/* Memory for one frame. Closing it frees nothing that a viewer still has. */
typedef struct {
    uint64_t number;  /* 0 while there is none */
    uint32_t holders; /* a bit for each viewer */
    int fd, ordinal;
    int64_t size;
    uint64_t address, context, written; /* the context is 0 on the host */
} cugl_slot_;

/* A slot that is written once. */
typedef struct {
    cugl_slot_ slot;
    cugl_span_ span;
    uint32_t stamp;
    int used, shown; /* by the frame that is being published, and by the newest */
} cugl_constant_;

/* A frame that has been checked. Only the first header.count of each list are set. */
typedef struct {
    const cugl_live_array *arrays;
    const cugl_live_options *options;
    cugl_header_ header;
    cugl_piece_ piece;
    char key[20]; /* the name of a piece's socket, or empty */
    cugl_slot_ wanted;
    cugl_record_ records[CUGL_ARRAYS_];
    cugl_span_ spans[CUGL_ARRAYS_];
    const cugl_constant_ *constants[CUGL_ARRAYS_];
} cugl_frame_;

/* A name's controls. Of a process's pieces only one shows them, so that a press counts once. */
typedef struct cugl_panel_ {
    struct cugl_panel_ *next;
    char name[64]; /* empty while it is free for another */
    struct cugl_publisher_ *shown_by;
    uint64_t count, revision;
    cugl_control_ controls[CUGL_CONTROLS_];
    double presses_seen[CUGL_CONTROLS_];
} cugl_panel_;

/* A connection. One that has never asked for a frame is only listing. */
typedef struct {
    int socket, attached, asking, watching;
    uint64_t sent, told; /* the last frame's sequence number, and the controls' revision */
    cugl_mark_ first;    /* it wants no frame before this */
    uint64_t excused;    /* a slot that it holds until other pieces come, or 0 */
} cugl_viewer_;

/* One that has been closed stays in the list for another name, so that a signal handler can walk it. */
typedef struct cugl_publisher_ {
    struct cugl_publisher_ *next;
    uint64_t lives;      /* how often it has been opened */
    int busy;            /* a thread is publishing, and has the slots to itself */
    int stopping;        /* its own thread has been told to free it, and has not finished */
    int linked, closing; /* these three change without the lock */
    uint32_t progress;   /* of the freeing */
    char name[64];       /* empty once it is closed */
    char key[20];        /* of the piece that it last published */
    struct sockaddr_un address, whole; /* they differ for a piece */
    int folder, listener, stop;
    pthread_t thread;
    cugl_viewer_ viewers[CUGL_VIEWERS_];
    cugl_slot_ slots[CUGL_SLOTS_]; /* all of one size, in one place */
    cugl_slot_ *newest;            /* NULL while there is no frame to offer */
    cugl_constant_ constants[2 * CUGL_ARRAYS_];
    int constants_end; /* none from here on has had a slot */
    cugl_panel_ *panel;
    /* The newest frame. Its first descriptor is that of its slot. */
    cugl_header_ header;
    char body[CUGL_MESSAGE_];
    int fds[1 + CUGL_ARRAYS_];
    size_t length, fd_count;
    cugl_mark_ mark, last; /* its mark, and that of the last frame even if it was skipped */
    uint64_t published, made, oldest;
    uint32_t stamp;
    int watched; /* a viewer has taken a frame */
} cugl_publisher_;

/* Weak, so that all files of a program share them; the 2 keeps them apart from an older header's.
 * The lock guards the panels, and every publisher's viewers and message. */
__attribute__((weak)) pthread_mutex_t cugl_lock2_ = PTHREAD_MUTEX_INITIALIZER;
__attribute__((weak)) uint32_t cugl_changes2_ = 0; /* a futex, which unlike a condition a signal handler may use */
__attribute__((weak)) pthread_once_t cugl_once2_ = PTHREAD_ONCE_INIT;
__attribute__((weak)) cugl_publisher_ *cugl_publishers2_ = NULL;
__attribute__((weak)) cugl_panel_ *cugl_panels2_ = NULL;
/* A thread is inside while it may have the lock or a busy publisher. A signal handler that finds
 * it so must wait for neither, and leaves what it cannot do to the call that it interrupted. */
__attribute__((weak)) __thread volatile sig_atomic_t cugl_inside2_ = 0;
__attribute__((weak)) __thread volatile sig_atomic_t cugl_postponed2_ = 0;

#define CUGL_LOAD_(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define CUGL_STORE_(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)
#define CUGL_EACH_PUBLISHER_(p) for (cugl_publisher_ *p = CUGL_LOAD_(cugl_publishers2_); p; p = p->next)

static inline void cugl_take_lock_(void) { pthread_mutex_lock(&cugl_lock2_); }
static inline void cugl_drop_lock_(void) { pthread_mutex_unlock(&cugl_lock2_); }

static inline void cugl_announce_(void) {
    enum { WAKE_PRIVATE = 129 };
    __atomic_add_fetch(&cugl_changes2_, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &cugl_changes2_, WAKE_PRIVATE, INT32_MAX, NULL);
}

/* Returns once there has been an announcement since cugl_changes2_ was seen, or sooner. */
static inline void cugl_await_(uint32_t seen) {
    enum { WAIT_PRIVATE = 128 };
    const struct timespec limit = {0, 250000000};
    syscall(SYS_futex, &cugl_changes2_, WAIT_PRIVATE, seen, &limit);
}

/* Drops the lock until there is news. */
static inline void cugl_pause_(void) {
    const uint32_t seen = CUGL_LOAD_(cugl_changes2_);
    cugl_drop_lock_(), cugl_await_(seen), cugl_take_lock_();
}

__attribute__((format(printf, 1, 2))) static inline const char *cugl_fail_(const char *format, ...) {
    static __thread char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

static inline int64_t cugl_round_up_(int64_t n, int64_t step) { return (n + step - 1) / step * step; }

/* ---- The driver ---- */

/* NULL unless the program has loaded the driver, without which it has no device memory. */
static inline void *cugl_driver_(void) {
    static void *library;
    void *found = __atomic_load_n(&library, __ATOMIC_ACQUIRE);
    if (!found && (found = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD))) __atomic_store_n(&library, found, __ATOMIC_RELEASE);
    return found;
}

/* Runs a function of the driver unless *error is set, and gives its code. Every argument
 * travels as 64 bits, which suits narrower parameters too. */
static inline int cugl_call_(const char **error, const char *name, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e) {
    int (*function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
    const char *text = "not in this driver";
    int code = -1;
    if (error && *error) return code;
    void *symbol = dlsym(cugl_driver_(), name);
    memcpy(&function, &symbol, sizeof symbol);
    if (symbol) code = function(a, b, c, d, e);
    if (!code || !error) return code;
    if (symbol) cugl_call_(NULL, "cuGetErrorString", (uint64_t)code, (uintptr_t)&text, 0, 0, 0);
    *error = cugl_fail_("%s: %s (CUDA error %d)", name, text ? text : "failed", code);
    return code;
}

#define CUGL_CALL_(error, ...) CUGL_PADDED_(error, __VA_ARGS__, 0, 0, 0, 0, 0)
#define CUGL_PADDED_(error, name, a, b, c, d, e, ...) \
    cugl_call_(error, #name, (uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d), (uint64_t)(e))

/* Gives the context of memory on a card, or 0 for the host, and checks that the span is one allocation's. */
static inline const char *cugl_locate_(cugl_span_ *span, uint64_t *context, int *ordinal) {
    enum { CONTEXT = 1, TYPE = 2, MANAGED = 8, ORDINAL = 9, START = 11, SIZE = 12, HOST_MEMORY = 1, DEVICE_MEMORY = 2 };
    uint64_t type = 0, managed = 0, start = 0, size = 0;
    const char *error = NULL;
    *context = 0;
    if (!cugl_driver_() || CUGL_CALL_(NULL, cuPointerGetAttribute, &type, TYPE, span->from)) return NULL;
    CUGL_CALL_(NULL, cuPointerGetAttribute, &managed, MANAGED, span->from);
    span->pinned = type == HOST_MEMORY;
    if (type != DEVICE_MEMORY && !managed) return NULL;
    CUGL_CALL_(&error, cuPointerGetAttribute, ordinal, ORDINAL, span->from);
    CUGL_CALL_(NULL, cuPointerGetAttribute, context, CONTEXT, span->from);
    if (!*context) { /* as for a pool; the program's own use keeps the primary context alive */
        if (!CUGL_CALL_(&error, cuDevicePrimaryCtxRetain, context, *ordinal)) CUGL_CALL_(NULL, cuDevicePrimaryCtxRelease_v2, *ordinal);
        return error;
    }
    if (!CUGL_CALL_(NULL, cuPointerGetAttribute, &start, START, span->from) &&
        !CUGL_CALL_(NULL, cuPointerGetAttribute, &size, SIZE, span->from) && (uintptr_t)span->from + (uint64_t)span->size > start + size)
        return cugl_fail_("an array spans %lld bytes, and its allocation ends after %lld", (long long)span->size,
                          (long long)(start + size - (uintptr_t)span->from));
    return error;
}

/* Refuses a stream that is being captured, and for host memory waits for one that may be writing it. */
static inline const char *cugl_prepare_stream_(void *stream, int on_card, int given_or_pinned) {
    enum { LAST_DEFAULT_STREAM = 2 }; /* handles up to this stand for streams of the current context */
    const char *error = NULL;
    uint64_t context = 0;
    int capturing = 0;
    if (!on_card) {
        if (!given_or_pinned || !cugl_driver_() || CUGL_CALL_(NULL, cuCtxGetCurrent, &context)) return NULL;
        if (!context && (uintptr_t)stream <= LAST_DEFAULT_STREAM) return NULL;
    }
    CUGL_CALL_(&error, cuStreamIsCapturing, stream, &capturing);
    if (capturing) return "cannot publish while a CUDA graph is being captured";
    if (!on_card) CUGL_CALL_(&error, cuStreamSynchronize, stream);
    return error;
}

/* ---- Slots. Those on a card need their context to be current. ---- */

static inline void cugl_free_slot_(cugl_slot_ *s) {
    uint64_t popped;
    if (s->context && !CUGL_CALL_(NULL, cuCtxPushCurrent_v2, s->context)) {
        if (s->written) CUGL_CALL_(NULL, cuEventSynchronize, s->written), CUGL_CALL_(NULL, cuEventDestroy_v2, s->written);
        if (s->address) CUGL_CALL_(NULL, cuMemUnmap, s->address, s->size), CUGL_CALL_(NULL, cuMemAddressFree, s->address, s->size);
        CUGL_CALL_(NULL, cuCtxPopCurrent_v2, &popped);
    } else if (!s->context && s->address) {
        munmap((void *)s->address, (size_t)s->size);
    }
    if (s->fd >= 0) close(s->fd);
}

static inline const char *cugl_make_host_slot_(cugl_slot_ *s) {
    enum { CLOEXEC_AND_SEALING = 3, ADD_SEALS = 1033, SEAL_SHRINK = 2 };
    void *pages = MAP_FAILED;
    s->fd = (int)syscall(SYS_memfd_create, "cugl-live", CLOEXEC_AND_SEALING);
    if (s->fd >= 0 && !ftruncate(s->fd, s->size) && !fcntl(s->fd, ADD_SEALS, SEAL_SHRINK))
        pages = mmap(NULL, (size_t)s->size, PROT_READ | PROT_WRITE, MAP_SHARED, s->fd, 0);
    if (pages == MAP_FAILED) return cugl_fail_("cannot share %lld bytes: %s", (long long)s->size, strerror(errno));
    s->address = (uintptr_t)pages;
    return NULL;
}

static inline const char *cugl_make_card_slot_(cugl_slot_ *s) {
    enum { PINNED = 1, POSIX_FD = 1, ON_DEVICE = 1, READ_WRITE = 3, NO_TIMING = 2 };
    const uint32_t properties[8] = {PINNED, POSIX_FD, ON_DEVICE, (uint32_t)s->ordinal}, access[3] = {ON_DEVICE, (uint32_t)s->ordinal, READ_WRITE};
    const char *error = NULL;
    int64_t grain = 1;
    uint64_t memory = 0;
    CUGL_CALL_(&error, cuMemGetAllocationGranularity, &grain, properties);
    s->size = cugl_round_up_(s->size, grain);
    if (CUGL_CALL_(&error, cuMemCreate, &memory, s->size, properties)) return error;
    CUGL_CALL_(&error, cuMemAddressReserve, &s->address, s->size);
    CUGL_CALL_(&error, cuMemMap, s->address, s->size, 0, memory);
    CUGL_CALL_(&error, cuMemSetAccess, s->address, s->size, access, 1);
    CUGL_CALL_(&error, cuEventCreate, &s->written, NO_TIMING);
    if (!CUGL_CALL_(&error, cuMemExportToShareableHandle, &s->fd, memory, POSIX_FD)) fcntl(s->fd, F_SETFD, FD_CLOEXEC);
    CUGL_CALL_(NULL, cuMemRelease, memory); /* the mapping and the descriptor keep it alive */
    return error;
}

static inline const char *cugl_make_slot_(cugl_publisher_ *p, cugl_slot_ *s) {
    const char *error = s->context ? cugl_make_card_slot_(s) : cugl_make_host_slot_(s);
    if (error) cugl_free_slot_(s);
    else s->number = ++p->made;
    return error;
}

/* Queues copying the spans that are constant or those that are not, and then the stamp that tells viewers that it is done. */
static inline const char *cugl_fill_(const cugl_slot_ *s, const cugl_span_ *spans, uint32_t count, int constant, uint32_t stamp, void *stream) {
    const char *error = NULL;
    int from_host = 0;
    if (s->context) CUGL_CALL_(&error, cuStreamWaitEvent, stream, s->written); /* perhaps of another stream */
    for (const cugl_span_ *span = spans; span < spans + count; span++) {
        if (!span->size || (span->revision != 0) != constant) continue;
        if (s->context) CUGL_CALL_(&error, cuMemcpyAsync, s->address + (uint64_t)span->offset, span->from, span->size, stream);
        else memcpy((char *)s->address + span->offset, span->from, (size_t)span->size);
        from_host |= span->on_host;
    }
    if (!s->context) {
        __atomic_store_n((uint32_t *)s->address, stamp, __ATOMIC_RELEASE);
        return NULL;
    }
    CUGL_CALL_(&error, cuMemsetD32Async, s->address, stamp, 1, stream);
    CUGL_CALL_(error ? NULL : &error, cuEventRecord, s->written, stream);
    if (from_host) CUGL_CALL_(&error, cuEventSynchronize, s->written); /* no stream orders the host's next write */
    return error;
}

/* Gives each of a frame's constant arrays a slot, and copies those that are new. */
static inline const char *cugl_bind_constants_(cugl_publisher_ *p, cugl_frame_ *f, void *stream) {
    for (uint32_t i = 0; i < f->header.count; i++) {
        const cugl_span_ *span = &f->spans[i];
        cugl_constant_ *c = p->constants, *end = c + p->constants_end, *empty = end;
        const char *error;
        f->constants[i] = NULL;
        if (!span->revision) continue;
        for (; c < end; c++) {
            if (!c->slot.number) empty = c;
            else if (c->span.from == span->from && c->span.size == span->size && c->span.revision == span->revision) break;
        }
        if (c == end) {
            cugl_constant_ made = {f->wanted, *span, p->stamp += 2, 0, 0};
            made.slot.size = cugl_round_up_(CUGL_ALIGNMENT_ + span->size, CUGL_GRAIN_);
            if ((error = cugl_make_slot_(p, &made.slot))) return error;
            if ((error = cugl_fill_(&made.slot, span, 1, 1, made.stamp, stream))) return cugl_free_slot_(&made.slot), error;
            cugl_take_lock_(), *(c = empty) = made, p->constants_end += empty == end, cugl_drop_lock_();
        } else if (c->slot.context != f->wanted.context) { /* the rest of the frame has moved */
            c->span.revision = 0, i--;
            continue;
        }
        c->used = 1, f->constants[i] = c;
    }
    return NULL;
}

/* Ends a publication, and closes the constants that the newest frame does without. */
static inline void cugl_sweep_constants_(cugl_publisher_ *p, int offered) {
    for (cugl_constant_ *c = p->constants; c < p->constants + p->constants_end; c++) {
        if (offered) c->shown = c->used;
        if (c->used = 0, c->shown || !c->slot.number) continue;
        cugl_slot_ closing = c->slot;
        cugl_take_lock_(), c->slot.number = 0, cugl_drop_lock_();
        cugl_free_slot_(&closing);
    }
}

/* ---- The server, which never touches the card. All but cugl_serve_ need the lock. ---- */

/* Sends the newest frame, or with no descriptors a notice of it. */
static inline void cugl_send_(cugl_publisher_ *p, cugl_viewer_ *v, size_t fd_count) {
    size_t control[CMSG_SPACE(sizeof p->fds) / sizeof(size_t)];
    cugl_header_ header = p->header;
    struct iovec data[3] = {{&header, sizeof header}, {p->body, p->length}, {NULL, 0}};
    struct msghdr message;
    memset(&message, 0, sizeof message), memset(control, 0, sizeof control);
    message.msg_iov = data, message.msg_iovlen = 3;
    if (p->panel && p->panel->count) {
        data[2].iov_base = p->panel->controls, data[2].iov_len = p->panel->count * sizeof(cugl_control_);
        header.version = 2, v->told = p->panel->revision;
    }
    if (fd_count) {
        message.msg_control = control, message.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        rights->cmsg_level = SOL_SOCKET, rights->cmsg_type = SCM_RIGHTS, rights->cmsg_len = CMSG_LEN(fd_count * sizeof(int));
        memcpy(CMSG_DATA(rights), p->fds, fd_count * sizeof(int));
    }
    if (sendmsg(v->socket, &message, MSG_NOSIGNAL) < 0) shutdown(v->socket, SHUT_RDWR); /* which the thread then finds */
}

/* Whether a viewer wants the newest frame, and has not been sent it. */
static inline int cugl_lacks_(const cugl_publisher_ *p, const cugl_viewer_ *v) {
    return v->attached && v->sent != p->header.sequence && (p->mark.lap == v->first.lap ? p->mark.step >= v->first.step : p->mark.lap > v->first.lap);
}

static inline void cugl_answer_(cugl_publisher_ *p, int viewer) {
    cugl_viewer_ *v = &p->viewers[viewer];
    if (!v->asking || !p->newest || !cugl_lacks_(p, v)) return;
    v->asking = 0, v->excused = 0, v->sent = p->header.sequence, p->newest->holders |= 1u << viewer;
    cugl_send_(p, v, p->fd_count);
}

static inline void cugl_take_ask_(cugl_publisher_ *p, int viewer, uint64_t lap, int64_t step) {
    cugl_viewer_ *v = &p->viewers[viewer];
    v->attached = v->asking = 1, v->first.lap = lap, v->first.step = step;
    cugl_answer_(p, viewer);
}

/* Tells the viewers that watch the controls, if those have changed. */
static inline void cugl_notify_(cugl_publisher_ *p) {
    for (int i = 0; p && p->panel && i < CUGL_VIEWERS_; i++) {
        cugl_viewer_ *v = &p->viewers[i];
        if (v->watching && v->told != p->panel->revision) v->watching = 0, cugl_send_(p, v, 0);
    }
}

/* Ignores a value that the declaration does not allow. */
static inline void cugl_set_(cugl_control_ *c, double value) {
    if (c->kind == CUGL_BUTTON_ && value == 1) c->value++;
    if (c->kind == CUGL_SWITCH_ && (value == 0 || value == 1)) c->value = value;
    if (c->kind != CUGL_SLIDER_ || !(value >= c->low && value <= c->high)) return;
    if (c->step > 0) {
        const double nearest = (value - c->low) / c->step + 0.5, most = (c->high - c->low) / c->step + 1e-9;
        value = c->low + (double)(int64_t)(nearest < most ? nearest : most) * c->step;
    }
    c->value = value < c->high ? value : c->high;
}

static inline void cugl_obey_(cugl_publisher_ *p, int viewer, const uint64_t *request) {
    enum { FROM = 1, WATCH, SET, EXCUSE };
    double value;
    memcpy(&value, request + 2, sizeof value);
    if (*request == FROM) {
        if (p->newest && !(p->newest->holders >> viewer & 1)) p->viewers[viewer].sent = 0;
        cugl_take_ask_(p, viewer, request[1], (int64_t)request[2]);
    }
    if (*request == EXCUSE) p->viewers[viewer].excused = request[1];
    if (*request == WATCH) p->viewers[viewer].watching = 1;
    if (*request == SET && p->panel && request[1] < p->panel->count) cugl_set_(&p->panel->controls[request[1]], value), p->panel->revision++;
    cugl_notify_(p);
}

static inline void cugl_hear_(cugl_publisher_ *p, int viewer) {
    cugl_viewer_ *v = &p->viewers[viewer];
    uint64_t request[4] = {0, 0, 0, 0};
    const ssize_t length = recv(v->socket, request, sizeof request, 0);
    const int gone = length != sizeof *request;
    if (length == 3 * sizeof *request) {
        cugl_obey_(p, viewer, request);
        return;
    }
    for (cugl_slot_ *s = p->slots; s < p->slots + CUGL_SLOTS_; s++)
        if (gone || s->number == *request) s->holders &= ~(1u << viewer);
    if (gone) {
        close(v->socket);
        memset(v, 0, sizeof *v), v->socket = -1;
    } else if (*request) {
        p->watched = 1;
    } else {
        cugl_take_ask_(p, viewer, 0, INT64_MIN);
    }
}

static inline int cugl_accept_(cugl_publisher_ *p) {
    struct { pid_t pid; uid_t uid; gid_t gid; } peer;
    socklen_t length = sizeof peer;
    const int socket = (int)syscall(SYS_accept4, p->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) return 0;
    if (!getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) && peer.uid == geteuid()) {
        for (cugl_viewer_ *v = p->viewers; v < p->viewers + CUGL_VIEWERS_; v++)
            if (v->socket < 0) return v->socket = socket, cugl_send_(p, v, 0), 1;
    }
    return close(socket), 1;
}

/* Alone changes which viewers there are. */
static inline void cugl_serve_(cugl_publisher_ *p) {
    for (;;) {
        struct pollfd polled[CUGL_VIEWERS_ + 2], *listener = polled + CUGL_VIEWERS_, *stop = listener + 1;
        for (int i = 0; i < CUGL_VIEWERS_ + 2; i++) {
            polled[i].fd = i < CUGL_VIEWERS_ ? p->viewers[i].socket : polled + i == listener ? p->listener : p->stop;
            polled[i].events = POLLIN, polled[i].revents = 0;
        }
        int stuck = poll(polled, CUGL_VIEWERS_ + 2, -1) < 0;
        if (stop->revents) return;
        pthread_mutex_lock(&cugl_lock2_);
        for (int i = 0; i < CUGL_VIEWERS_; i++)
            if (polled[i].revents) cugl_hear_(p, i);
        if (listener->revents) stuck = !cugl_accept_(p);
        pthread_mutex_unlock(&cugl_lock2_);
        cugl_announce_();
        if (stuck) poll(NULL, 0, 10); /* as when there are no descriptors left */
    }
}

/* Whether every attached viewer has had the newest frame, and has let go of it. */
static inline int cugl_is_taken_(const cugl_publisher_ *p) {
    const uint32_t holders = p->newest ? p->newest->holders : 0;
    for (int i = 0; i < CUGL_VIEWERS_; i++)
        if (cugl_lacks_(p, &p->viewers[i]) || (holders >> i & 1 && p->viewers[i].excused != p->newest->number)) return 0;
    return p->watched || holders;
}

/* Gives up the name, only once, since it may be another's afterwards. It needs no lock. */
static inline void cugl_unlink_(cugl_publisher_ *p) {
    if (!__atomic_exchange_n(&p->linked, 0, __ATOMIC_SEQ_CST)) return;
    unlink(p->address.sun_path);
    if (*p->key) rmdir(p->whole.sun_path); /* unless other pieces are left */
}

/* Hands the last frame to attached viewers. */
static inline void cugl_hand_over_(cugl_publisher_ *p) {
    for (int i = 0; i < CUGL_VIEWERS_; i++) {
        cugl_viewer_ *v = &p->viewers[i];
        char unread; /* of its first request */
        if (v->attached || (v->socket >= 0 && recv(v->socket, &unread, 1, MSG_PEEK | MSG_DONTWAIT) > 0)) cugl_take_ask_(p, i, 0, INT64_MIN);
    }
}

static inline void cugl_close_sockets_(cugl_publisher_ *p) {
    int *own[] = {&p->folder, &p->listener, &p->stop};
    for (int i = 0; i < 3 + CUGL_VIEWERS_; i++) {
        int *fd = i < 3 ? own[i] : &p->viewers[i - 3].socket;
        if (*fd >= 0) close(*fd);
        *fd = -1;
    }
}

/* ---- The life of a name ---- */

/* Closes all slots but one, none of which may be the newest. */
static inline void cugl_keep_(cugl_publisher_ *p, const cugl_slot_ *one) {
    for (cugl_slot_ *s = p->slots; s < p->slots + CUGL_SLOTS_; s++) {
        if (s == one || !s->number) continue;
        cugl_take_lock_();
        cugl_slot_ closing = *s;
        memset(s, 0, sizeof *s);
        cugl_drop_lock_();
        cugl_free_slot_(&closing);
    }
}

/* Waits for a slot's queued snapshot, and shows that the wait goes on. */
static inline void cugl_await_slot_(cugl_publisher_ *p, const cugl_slot_ *s) {
    enum { NOT_READY = 600 };
    const struct timespec moment = {0, 100000};
    uint64_t popped;
    if (!s || !s->number || !s->context || CUGL_CALL_(NULL, cuCtxPushCurrent_v2, s->context)) return;
    while (CUGL_CALL_(NULL, cuEventQuery, s->written) == NOT_READY) CUGL_STORE_(p->progress, p->progress + 1), nanosleep(&moment, NULL);
    CUGL_CALL_(NULL, cuCtxPopCurrent_v2, &popped);
}

/* A publisher's thread serves viewers, and then frees it. Whoever closes it could not: a
 * signal handler may have interrupted CUDA, and a call from there would wait for itself. */
static inline void *cugl_run_(void *publisher) {
    cugl_publisher_ *p = (cugl_publisher_ *)publisher;
    cugl_serve_(p);
    cugl_take_lock_();
    while (p->busy) cugl_pause_();
    cugl_drop_lock_();
    cugl_await_slot_(p, p->newest);
    for (int i = 0; i < p->constants_end; i++) cugl_await_slot_(p, &p->constants[i].slot);
    cugl_take_lock_();
    cugl_hand_over_(p), cugl_close_sockets_(p), p->newest = NULL;
    cugl_drop_lock_();
    cugl_keep_(p, NULL), cugl_sweep_constants_(p, 1);
    cugl_take_lock_(), p->stopping = 0, cugl_drop_lock_();
    cugl_announce_();
    return NULL;
}

static inline double cugl_seconds_(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Has a publisher freed if it is marked as closing, and waits for that unless it stalls for a second. */
static inline void cugl_finish_closing_(cugl_publisher_ *p) {
    cugl_take_lock_();
    if (!CUGL_LOAD_(p->closing) || !*p->name) {
        cugl_drop_lock_();
        return;
    }
    const pthread_t thread = p->thread;
    const uint64_t life = p->lives;
    int on_card = 0;
    for (const cugl_slot_ *s = p->slots; s < p->slots + CUGL_SLOTS_; s++) on_card |= s->context != 0;
    cugl_unlink_(p);
    if (p->panel) *p->panel->name = 0;
    *p->name = 0, p->stopping = 1, p->panel = NULL;
    eventfd_write(p->stop, 1);
    uint32_t progress = 0;
    int freed;
    for (double since = cugl_seconds_(); !(freed = p->lives != life || !p->stopping) && cugl_seconds_() < since + 1;) {
        cugl_pause_();
        if (progress != CUGL_LOAD_(p->progress)) progress = CUGL_LOAD_(p->progress), since = cugl_seconds_();
    }
    cugl_drop_lock_();
    if (freed && !on_card) pthread_join(thread, NULL);
    else pthread_detach(thread); /* its end may call CUDA too */
}

static inline void cugl_go_in_(void) { cugl_inside2_ = cugl_inside2_ + 1; }

/* Does the closing that was put off meanwhile. */
static inline void cugl_go_out_(void) {
    for (;;) {
        cugl_inside2_ = cugl_inside2_ - 1;
        if (cugl_inside2_ || !cugl_postponed2_) return;
        cugl_go_in_();
        cugl_postponed2_ = 0;
        CUGL_EACH_PUBLISHER_(p) cugl_finish_closing_(p);
    }
}

/* CUDA may have gone by now, so this leaves the memory to the system. */
static inline void cugl_at_exit_(void) {
    CUGL_EACH_PUBLISHER_(p) cugl_unlink_(p);
    cugl_go_in_();
    /* A signal handler may have called exit while its thread has the lock. */
    int locked = 0;
    for (int tries = cugl_inside2_ > 1 ? 50 : 1000; tries-- && !(locked = !pthread_mutex_trylock(&cugl_lock2_));) poll(NULL, 0, 1);
    if (locked) {
        CUGL_EACH_PUBLISHER_(p) cugl_hand_over_(p);
        cugl_drop_lock_();
    }
    cugl_go_out_();
}

static inline void cugl_before_fork_(void) {
    cugl_go_in_();
    if (cugl_inside2_ == 1) cugl_take_lock_();
}

static inline void cugl_after_fork_(void) {
    if (cugl_inside2_ == 1) cugl_drop_lock_();
    cugl_go_out_();
}

static inline void cugl_abandon_slot_(cugl_slot_ *s) {
    if (s->number && s->context) close(s->fd);
    if (s->number && !s->context) cugl_free_slot_(s);
}

/* A forked child must not keep its parent's sockets open, or remove them. */
static inline void cugl_forget_parent_(void) {
    CUGL_EACH_PUBLISHER_(p) {
        if (!*p->name && !p->stopping) continue;
        cugl_close_sockets_(p);
        for (int i = 0; i < CUGL_SLOTS_; i++) cugl_abandon_slot_(&p->slots[i]);
        for (int i = 0; i < p->constants_end; i++) cugl_abandon_slot_(&p->constants[i].slot);
        *p->name = 0, p->busy = p->stopping = p->linked = 0, p->closing = 1, p->newest = NULL;
    }
    for (cugl_panel_ *panel = cugl_panels2_; panel; panel = panel->next) *panel->name = 0;
    pthread_mutex_init(&cugl_lock2_, NULL);
    cugl_go_out_();
}

static inline void cugl_install_handlers_(void) {
    atexit(cugl_at_exit_);
    pthread_atfork(cugl_before_fork_, cugl_after_fork_, cugl_forget_parent_);
}

/* Adds a file's name to a folder's path of that length. It gives 0 if there is no room. */
static inline int cugl_extend_path_(struct sockaddr_un *address, size_t length, const char *file) {
    if (length + 1 + strlen(file) >= sizeof address->sun_path) return 0;
    address->sun_path[length] = '/', memcpy(address->sun_path + length + 1, file, strlen(file) + 1);
    return 1;
}

static inline const char *cugl_open_folder_(cugl_publisher_ *p) {
    char usual[40];
    const char *path = getenv("CUGL_LIVE_DIR");
    struct stat info;
    snprintf(usual, sizeof usual, "/tmp/cugl-live-%u", (unsigned)geteuid());
    if (!path || !*path) path = usual;
    if ((mkdir(path, 0700) && errno != EEXIST) ||
        (p->folder = open(path, O_DIRECTORY | O_CLOEXEC | (path == usual ? O_NOFOLLOW : 0))) < 0 || fstat(p->folder, &info))
        return cugl_fail_("cannot open the folder %s: %s", path, strerror(errno));
    if (info.st_uid != geteuid() || info.st_mode & 077)
        return cugl_fail_("the folder %s must be yours, with mode 700; CUGL_LIVE_DIR chooses another", path);
    /* This leads into the very folder that was checked, and is short enough for a socket. */
    p->whole.sun_family = AF_UNIX;
    const size_t length = (size_t)snprintf(p->whole.sun_path, sizeof p->whole.sun_path, "/proc/self/fd/%d/%s.sock", p->folder, p->name);
    p->address = p->whole;
    return !*p->key || cugl_extend_path_(&p->address, length, p->key) ? NULL : "the name is too long for a piece's socket";
}

enum { CUGL_SOCKET_ = SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC };

/* Removes a socket whose publisher has died. It gives 0 if something else is there. */
static inline int cugl_sweep_(const struct sockaddr_un *address) {
    const int probe = socket(AF_UNIX, CUGL_SOCKET_, 0);
    struct stat info;
    const int dead = connect(probe, (const struct sockaddr *)address, sizeof *address) && errno == ECONNREFUSED && !lstat(address->sun_path, &info);
    if (probe >= 0) close(probe);
    if (dead && S_ISSOCK(info.st_mode)) unlink(address->sun_path);
    return !dead || S_ISSOCK(info.st_mode);
}

/* Removes what dead publishers have left in the way, and gives 0 as cugl_sweep_ does. */
static inline int cugl_clear_(const cugl_publisher_ *p) {
    struct stat info;
    if (lstat(p->whole.sun_path, &info) || !S_ISDIR(info.st_mode)) return cugl_sweep_(&p->whole);
    if (*p->key) return cugl_sweep_(&p->address);
    DIR *pieces = opendir(p->whole.sun_path);
    for (const struct dirent *entry; pieces && (entry = readdir(pieces));) {
        struct sockaddr_un piece = p->whole;
        if (cugl_extend_path_(&piece, strlen(piece.sun_path), entry->d_name)) cugl_sweep_(&piece);
    }
    if (pieces) closedir(pieces);
    rmdir(p->whole.sun_path); /* if pieces are left, bind says so */
    return 1;
}

static inline int cugl_bind_(const cugl_publisher_ *p) {
    for (int tries = 100;; tries--) { /* the last piece to leave removes the name's folder, at any time */
        if (*p->key) mkdir(p->whole.sun_path, 0700);
        const int failed = bind(p->listener, (const struct sockaddr *)&p->address, sizeof p->address);
        if (!failed || errno != ENOENT || !tries) return failed;
    }
}

/* Claims the name or a piece of it, in place of publishers that have died. */
static inline const char *cugl_listen_(cugl_publisher_ *p) {
    const char *error = NULL;
    /* Give up on the lock after a second, in case its holder has been stopped. */
    for (int i = 0; i < 1000 && flock(p->folder, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; i++) poll(NULL, 0, 1);
    if (!cugl_clear_(p))
        error = cugl_fail_("%s.sock in the folder of names is not a socket", p->name);
    else if ((p->listener = socket(AF_UNIX, CUGL_SOCKET_, 0)) < 0 || cugl_bind_(p) || listen(p->listener, 64))
        error = errno == EADDRINUSE || errno == ENOTDIR
                    ? cugl_fail_("%s%s is already published by another process", *p->key ? "this piece of " : "", p->name)
                    : cugl_fail_("cannot listen for viewers of %s: %s", p->name, strerror(errno));
    CUGL_STORE_(p->linked, !error);
    flock(p->folder, LOCK_UN);
    return error;
}

static inline const char *cugl_start_thread_(cugl_publisher_ *p) {
    sigset_t all, before; /* the program's signals are for its own threads */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int code = (p->stop = eventfd(0, EFD_CLOEXEC)) < 0 ? errno : pthread_create(&p->thread, NULL, cugl_run_, p);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code) cugl_unlink_(p);
    return code ? cugl_fail_("cannot start a thread: %s", strerror(code)) : NULL;
}

/* Gives the publisher of a name or of its piece, or NULL. For the name "" it gives one that has been freed. */
static inline cugl_publisher_ *cugl_find_(const char *name, const char *key) {
    CUGL_EACH_PUBLISHER_(p) if (!p->stopping && !strcmp(p->name, name) && (!*name || !strcmp(p->key, key))) return p;
    return NULL;
}

/* Gives a name's panel, or NULL. For "" it gives one that is free. It needs the lock. */
static inline cugl_panel_ *cugl_find_panel_(const char *name) {
    cugl_panel_ *panel = cugl_panels2_;
    while (panel && strcmp(panel->name, name)) panel = panel->next;
    return panel;
}

/* Has a publisher show its name's panel, unless another does. */
static inline void cugl_show_panel_(cugl_publisher_ *p) {
    cugl_panel_ *panel = cugl_find_panel_(p->name);
    if (panel && !panel->shown_by) panel->shown_by = p, p->panel = panel;
}

/* It needs the lock. */
static inline const char *cugl_open_(const char *name, const char *key, cugl_publisher_ **opened) {
    cugl_publisher_ *p = cugl_find_("", "");
    const char *error;
    struct timespec now;
    if (!p) {
        if (!(p = (cugl_publisher_ *)calloc(1, sizeof *p))) return "out of memory";
        p->next = cugl_publishers2_;
        CUGL_STORE_(cugl_publishers2_, p);
    }
    p->lives++;
    memset(&p->busy, 0, sizeof *p - offsetof(cugl_publisher_, busy));
    strcpy(p->name, name), strcpy(p->key, key);
    memcpy(p->header.magic, "cugl", 4), p->header.version = 1;
    p->folder = p->listener = p->stop = -1;
    for (int i = 0; i < CUGL_VIEWERS_; i++) p->viewers[i].socket = -1;
    /* An odd stamp from a random start is not what new memory happens to hold. */
    clock_gettime(CLOCK_MONOTONIC, &now);
    p->stamp = (uint32_t)now.tv_nsec * 2654435761u | 1;
    if ((error = cugl_open_folder_(p)) || (error = cugl_listen_(p)) || (error = cugl_start_thread_(p))) {
        cugl_close_sockets_(p), *p->name = 0;
        return error;
    }
    cugl_show_panel_(*opened = p);
    return NULL;
}

/* ---- Choosing a slot ---- */

/* Finds a slot like wanted that no viewer holds or can be offered. If viewers hold all
 * that can be had, it leaves *taken NULL and the frame is skipped, unless it is a must. */
static inline const char *cugl_take_(cugl_publisher_ *p, cugl_slot_ wanted, int must, cugl_slot_ **taken) {
    cugl_slot_ *unheld = NULL, *empty = NULL;
    int64_t have = 0;
    int watched = 0;
    cugl_take_lock_();
    for (cugl_slot_ *s = p->slots + CUGL_SLOTS_; s-- > p->slots;) {
        if (!s->number) empty = s;
        if (s->number && !s->holders) unheld = s;
        if (s->number && s->context == wanted.context) have = s->size;
    }
    for (int i = 0; i < CUGL_VIEWERS_; i++) watched |= p->viewers[i].socket >= 0;
    const int resize = wanted.size > have || wanted.size < have / 4;
    if (unheld && !resize) *taken = unheld, p->newest = NULL;
    cugl_drop_lock_();
    if (*taken && !watched) cugl_keep_(p, *taken);
    if (*taken) return NULL;
    if (!empty && !resize) return must ? "viewers hold every slot" : NULL;

    const int64_t roomy = cugl_round_up_(have + have / 4, CUGL_GRAIN_); /* so that steady growth seldom allocates */
    if (!resize) wanted.size = have;
    if (wanted.size > have && wanted.size < roomy) wanted.size = roomy;
    const char *error = cugl_make_slot_(p, &wanted);
    if (error) return resize || must ? error : NULL;
    if (resize) {
        cugl_take_lock_(), p->newest = NULL, cugl_drop_lock_();
        cugl_keep_(p, NULL);
        p->oldest = wanted.number, empty = p->slots;
    }
    cugl_take_lock_(), *empty = wanted, cugl_drop_lock_();
    *taken = empty;
    return NULL;
}

/* ---- Checking a frame ---- */

static inline const char *cugl_check_name_(const char *name) {
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    if (name && *name && *name != '.' && *name != '-' && strlen(name) < 64 && !name[strspn(name, allowed)]) return NULL;
    return cugl_fail_("the name \"%.100s\" is not 1 to 63 letters, digits and _ . - with neither . nor - first", name ? name : "");
}

static inline const char *cugl_check_label_(const char *what, const char *label) {
    return label && *label && strlen(label) < 64 ? NULL : cugl_fail_("%s must have 1 to 63 bytes, unlike \"%.100s\"", what, label ? label : "");
}

/* NULL for a kind that is unknown. */
static inline const char *cugl_kind_name_(unsigned kind) {
    static const char *const layers[] = {"an array", "a volume", "points", "an image", "labels", "channels", "a mesh", "glyphs", "lines", "arrows", "streamlines"};
    static const char *const parts[] = {"values", "colors", "radii", "faces", "directions", "quaternions", "scales", "vertices", "seeds"};
    return kind <= CUGL_LIVE_STREAMLINES ? layers[kind] : kind >= CUGL_LIVE_VALUES && kind <= CUGL_LIVE_SEEDS ? parts[kind - CUGL_LIVE_VALUES] : NULL;
}

static inline int cugl_is_part_(unsigned kind) { return kind >= CUGL_LIVE_VALUES; }
static inline int cugl_is_integer_(unsigned type) { return type < CUGL_LIVE_FLOAT16 || type == CUGL_LIVE_UINT64 || type == CUGL_LIVE_INT64; }
static inline int cugl_is_finite_(double number) { return number >= -FLT_MAX && number <= FLT_MAX; }

/* Fills in the rest of a record that has its name, and of a span that has its offset. It drops
 * leading axes of length 1 until the least are left. */
static inline const char *cugl_describe_(const cugl_live_array *a, int least, cugl_record_ *r, cugl_span_ *span) {
    static const int sizes[] = {0, 1, 1, 2, 2, 4, 4, 2, 4, 8, 8, 8, 2};
    if (a->type < CUGL_LIVE_UINT8 || a->type > CUGL_LIVE_BFLOAT16 || !cugl_kind_name_(a->kind) || a->rank < 2 - cugl_is_part_(a->kind) || a->rank > 4)
        return cugl_fail_("%s has type %d, kind %d and rank %d; it needs a known type and kind, and 2 to 4 axes", r->name, a->type, a->kind, a->rank);
    const int item = sizes[a->type], dense = !(a->strides[0] | a->strides[1] | a->strides[2] | a->strides[3]);
    int first = 0;
    while (a->rank - first > least && a->shape[first] == 1) first++;
    r->type = (uint16_t)a->type, r->kind = (uint16_t)a->kind, r->rank = (uint32_t)(a->rank - first);

    double low = 0, high = item, packed = item; /* doubles cannot overflow, and are exact as far as memory reaches */
    for (int axis = a->rank - 1; axis >= first; axis--) {
        const int64_t length = a->shape[axis], stride = dense ? (int64_t)packed : a->strides[axis];
        const double reach = ((double)length - 1) * (double)stride;
        *(reach < 0 ? &low : &high) += reach, packed *= (double)length;
        if (length < 0 || packed > 1e13 || high - low > 1e13) return cugl_fail_("the shape or strides of %s are negative or too large", r->name);
        if (stride % item) return cugl_fail_("the strides of %s are not whole elements", r->name);
        r->shape[axis - first] = length, r->strides[axis - first] = stride;
    }
    for (int i = 0; i < 3; i++) {
        if (!(a->spacing[i] >= 0 && a->spacing[i] <= FLT_MAX)) return cugl_fail_("the spacing of %s must be positive and finite", r->name);
        r->spacing[2 - i] = a->spacing[i] > 0 ? a->spacing[i] : 1;
    }
    r->offset = span->offset;
    if (packed < 1) return NULL;
    if (!a->data) return cugl_fail_("the data of %s is NULL", r->name);
    span->from = (const char *)a->data + (int64_t)low, span->size = (int64_t)(high - low), r->offset -= (int64_t)low;
    return NULL;
}

/* Checks the shape of a layer's main array, and gives it the kind that a block must state. */
static inline const char *cugl_check_layer_(cugl_record_ *r, int has_parts, const int64_t *whole) {
    const int64_t last = r->shape[r->rank - 1];
    const int is_colour = last == 3 || last == 4, is_position = last >= 2 && last <= 4, is_flat = whole[2] < 2;
    const char *wanted = NULL;
    switch (r->kind) {
    case CUGL_LIVE_BY_SHAPE:
        if (r->rank == 3 && last == 2 && is_flat && (r->shape[0] > 4 || r->shape[1] > 4))
            return cugl_fail_("%s could be a field of vectors or a thin volume: give it the kind CUGL_LIVE_ARROWS, "
                              "CUGL_LIVE_STREAMLINES or CUGL_LIVE_VOLUME", r->name);
        if (*whole && r->rank == 2) r->kind = is_colour ? CUGL_LIVE_POINTS : CUGL_LIVE_IMAGE;
        else if (*whole) r->kind = r->rank == 3 && is_colour && is_flat ? CUGL_LIVE_IMAGE : CUGL_LIVE_VOLUME;
        break;
    case CUGL_LIVE_LABELS: wanted = r->rank < 4 ? NULL : "{z, y, x} or {y, x}"; break;
    case CUGL_LIVE_CHANNELS: wanted = r->rank > 2 && *r->shape ? NULL : "{c, z, y, x} or {c, y, x}"; break;
    case CUGL_LIVE_POINTS: wanted = is_position || !has_parts ? NULL : "{n, 3}"; break;
    case CUGL_LIVE_MESH: case CUGL_LIVE_GLYPHS: wanted = is_position ? NULL : "{n, 3}"; break;
    case CUGL_LIVE_LINES: wanted = is_position && r->rank < 4 ? NULL : "{n, 3} or {strips, n, 3}"; break;
    case CUGL_LIVE_ARROWS: case CUGL_LIVE_STREAMLINES:
        wanted = r->rank > 2 && (last == 2 || last == 3) ? NULL : "{z, y, x} or {y, x}, and then 2 or 3 components";
        break;
    default: break;
    }
    return wanted ? cugl_fail_("%s: the shape of %s is %s", r->name, cugl_kind_name_(r->kind), wanted) : NULL;
}

#define CUGL_PART_(name) (1u << (CUGL_LIVE_##name - CUGL_LIVE_VALUES))

/* Checks the parts that follow a layer's main array. */
static inline const char *cugl_check_parts_(const cugl_record_ *layer, const cugl_record_ *end) {
    unsigned allowed = CUGL_PART_(VALUES) | CUGL_PART_(COLORS), given = 0;
    switch (layer->kind) {
    case CUGL_LIVE_POINTS: allowed |= CUGL_PART_(RADII); break;
    case CUGL_LIVE_MESH: allowed |= CUGL_PART_(FACES); break;
    case CUGL_LIVE_GLYPHS: allowed = ~(CUGL_PART_(RADII) | CUGL_PART_(SEEDS)); break;
    case CUGL_LIVE_LINES: break;
    default: allowed = layer->kind >= CUGL_LIVE_ARROWS ? CUGL_PART_(SEEDS) : 0;
    }
    for (const cugl_record_ *r = layer + 1; r < end && cugl_is_part_(r->kind); r++) {
        const unsigned bit = 1u << (r->kind - CUGL_LIVE_VALUES);
        const int64_t last = r->shape[r->rank - 1];
        const int each = !memcmp(r->shape, layer->shape, (layer->rank - 1) * sizeof last);
        const int single = each && r->rank == layer->rank - 1, several = each && r->rank == layer->rank;
        const char *wanted;
        if (!(bit & allowed & ~given))
            return cugl_fail_("%s: its %s are given twice, or do not suit %s", r->name, cugl_kind_name_(r->kind), cugl_kind_name_(layer->kind));
        switch (given |= bit, r->kind) {
        case CUGL_LIVE_VALUES: case CUGL_LIVE_RADII: wanted = single ? NULL : "one number for each position"; break;
        case CUGL_LIVE_COLORS: wanted = several && (last == 3 || last == 4) ? NULL : "3 or 4 numbers for each position"; break;
        case CUGL_LIVE_DIRECTIONS: wanted = several && (last == 2 || last == 3) ? NULL : "2 or 3 numbers for each position"; break;
        case CUGL_LIVE_QUATERNIONS: wanted = several && last == 4 ? NULL : "4 numbers for each position"; break;
        case CUGL_LIVE_SCALES: wanted = single || (several && last == 3) ? NULL : "1 or 3 numbers for each position"; break;
        case CUGL_LIVE_FACES: wanted = r->rank == 2 && last == 3 && cugl_is_integer_(r->type) ? NULL : "integers of shape {n, 3}"; break;
        default: wanted = r->rank == 2 && last >= 2 && last <= 4 ? NULL : "of shape {n, 3}";
        }
        if (wanted) return cugl_fail_("%s: its %s must be %s", r->name, cugl_kind_name_(r->kind), wanted);
    }
    if (given & CUGL_PART_(VALUES) && given & CUGL_PART_(COLORS)) return cugl_fail_("%s takes values or colors, not both", layer->name);
    if (given & CUGL_PART_(DIRECTIONS) && given & CUGL_PART_(QUATERNIONS)) return cugl_fail_("%s takes directions or quaternions, not both", layer->name);
    if (layer->kind == CUGL_LIVE_GLYPHS && given & CUGL_PART_(FACES) && !(given & CUGL_PART_(VERTICES))) return cugl_fail_("%s: its faces need vertices", layer->name);
    return NULL;
}

static inline const char *cugl_skip_space_(const char *text) { return text + strspn(text, " \t\r\n"); }

/* Gives what follows a JSON value and the space around it, or NULL if there is none. */
static inline const char *cugl_skip_json_(const char *s, int depth) {
    s = cugl_skip_space_(s);
    if (*s == '"') {
        for (s++; *s != '"'; s++)
            if ((unsigned char)*s < ' ' || (*s == '\\' && !*++s)) return NULL;
        return cugl_skip_space_(s + 1);
    }
    if (*s != '{' && *s != '[') {
        const size_t length = !strncmp(s, "true", 4) || !strncmp(s, "null", 4) ? 4 : !strncmp(s, "false", 5) ? 5 : strspn(s, "+-.0123456789eE");
        return length ? cugl_skip_space_(s + length) : NULL;
    }
    const char end = *s == '{' ? '}' : ']';
    if (*cugl_skip_space_(s + 1) == end) return cugl_skip_space_(cugl_skip_space_(s + 1) + 1);
    do {
        if (end == '}' && (*cugl_skip_space_(s + 1) != '"' || !(s = cugl_skip_json_(s + 1, 0)) || *s != ':')) return NULL;
        if (!depth || !(s = cugl_skip_json_(s + 1, depth - 1))) return NULL;
    } while (*s == ',');
    return *s == end ? cugl_skip_space_(s + 1) : NULL;
}

static inline int cugl_has_origin_(const cugl_live_array *a) { return a->origin[0] != 0 || a->origin[1] != 0 || a->origin[2] != 0; }

/* Checks a layer's placement, style and the like. */
static inline const char *cugl_check_look_(const cugl_live_array *a, const cugl_record_ *r) {
    const double *m = a->affine;
    const char *rest;
    int64_t names = 1;
    for (int i = 0; i < 3; i++)
        if (!cugl_is_finite_(a->origin[i])) return cugl_fail_("the origin of %s must be finite", r->name);
    if (m && (cugl_has_origin_(a) || a->spacing[0] + a->spacing[1] + a->spacing[2] > 0 || m[12] != 0 || m[13] != 0 || m[14] != 0 || m[15] != 1))
        return cugl_fail_("the affine of %s must end in the row 0, 0, 0, 1, and goes with neither origin nor spacing", r->name);
    for (int i = 0; m && i < 12; i++)
        if (!cugl_is_finite_(m[i]) || m[0] * (m[5] * m[10] - m[6] * m[9]) - m[1] * (m[4] * m[10] - m[6] * m[8]) + m[2] * (m[4] * m[9] - m[5] * m[8]) == 0)
            return cugl_fail_("the affine of %s must be finite and invertible", r->name);
    if (a->style && *a->style && (*cugl_skip_space_(a->style) != '{' || !(rest = cugl_skip_json_(a->style, 16)) || *rest))
        return cugl_fail_("the style of %s must be a JSON object", r->name);
    for (rest = a->channels; rest && *rest; rest++) names += *rest == '\n';
    if (rest != a->channels && (r->kind != CUGL_LIVE_CHANNELS || names != *r->shape)) return cugl_fail_("%s needs one of the names in channels for each channel", r->name);
    if (a->seed_spacing < 0 || a->scale < 0 || !cugl_is_finite_(a->seed_spacing + a->scale) || !cugl_is_finite_(a->step) || a->steps < 0 || a->steps > INT32_MAX)
        return cugl_fail_("the seed_spacing, scale and steps of %s must not be negative, and they and its step must be finite", r->name);
    return NULL;
}

/* Gives a layer's cells along x, y and z, or 0 if it is no grid. */
static inline int cugl_grid_(const cugl_record_ *r, int64_t *cells) {
    const int64_t *first = r->shape, *end = first + r->rank;
    const int is_vector = r->kind == CUGL_LIVE_VOLUME && r->rank == 4, is_colour = r->kind == CUGL_LIVE_IMAGE && r->rank > 2;
    if (r->kind == CUGL_LIVE_POINTS || (r->kind >= CUGL_LIVE_MESH && r->kind <= CUGL_LIVE_LINES) || cugl_is_part_(r->kind)) return 0;
    if (r->kind == CUGL_LIVE_CHANNELS || (is_vector && *first == 3) || (is_colour && end[-1] != 3 && end[-1] != 4)) first++;
    else if (is_vector || is_colour || r->kind >= CUGL_LIVE_ARROWS) end--;
    for (int axis = 0; axis < 3; axis++) cells[axis] = end > first ? *--end : 1;
    return 1;
}

/* Takes all of a piece but its size from the options. */
static inline const char *cugl_describe_piece_(cugl_frame_ *f) {
    const cugl_live_options *o = f->options;
    const int has_block = o->whole[0] || o->whole[1] || o->whole[2];
    cugl_piece_ *p = &f->piece;
    if (o->pieces < 0 || o->piece < 0 || (o->piece && o->piece >= o->pieces)) return cugl_fail_("there is no piece %d of %d", o->piece, o->pieces);
    if (!has_block && (o->offset[0] || o->offset[1] || o->offset[2] || o->ghost)) return "an offset or a ghost needs the size of the whole";
    for (int axis = 0; has_block && axis < 3; axis++) {
        p->offset[axis] = o->offset[2 - axis], p->whole[axis] = o->whole[2 - axis], p->ghost[axis] = p->whole[axis] > 1 ? o->ghost : 0;
        if (p->whole[axis] < 1 || p->whole[axis] > CUGL_WHOLE_) return cugl_fail_("the whole must have 1 to %d cells along each axis", CUGL_WHOLE_);
        if (p->offset[axis] < 0 || p->offset[axis] >= p->whole[axis]) return "the offset does not lie in the whole";
        if (o->ghost < 0 || o->ghost > CUGL_WHOLE_) return "the ghost is negative, or leaves the block no cells";
    }
    p->index = o->piece, p->count = o->pieces;
    if (o->pieces) snprintf(f->key, sizeof f->key, "%d", o->piece);
    else if (has_block) snprintf(f->key, sizeof f->key, "b%llx", (unsigned long long)((p->offset[2] * CUGL_WHOLE_ + p->offset[1]) * CUGL_WHOLE_ + p->offset[0]));
    return NULL;
}

/* Takes the size of a block from its grids. */
static inline const char *cugl_measure_block_(cugl_frame_ *f) {
    cugl_piece_ *p = &f->piece;
    for (const cugl_record_ *r = f->records; r < f->records + f->header.count; r++) {
        int64_t cells[3];
        for (int axis = 0; axis < 3 && cugl_grid_(r, cells); axis++) {
            const int64_t size = cells[axis] - 2 * p->ghost[axis];
            if (size < 1) return cugl_fail_("the ghost leaves %s no cells", r->name);
            if (p->size[axis] && p->size[axis] != size) return cugl_fail_("the grids of a block must have the same cells, unlike %s", r->name);
            if (p->offset[axis] + size > p->whole[axis]) return cugl_fail_("at that offset, %s does not lie in the whole", r->name);
            p->size[axis] = size;
        }
    }
    return *p->size ? NULL : "a block with an offset needs a grid; number the pieces of anything else";
}

/* Catches a mesh that is given as two arrays with no kind. */
static inline const char *cugl_refuse_faces_as_points_(const cugl_frame_ *f) {
    const char *faces = NULL;
    int has_vertices = 0;
    for (uint32_t i = 0; i < f->header.count; i++) {
        const cugl_record_ *r = &f->records[i];
        if ((r->kind && r->kind != CUGL_LIVE_POINTS) || r->rank != 2 || (r->shape[1] != 3 && r->shape[1] != 4)) continue;
        if (!cugl_is_integer_(r->type)) has_vertices = 1;
        else if (!f->arrays[i].kind) faces = r->name;
    }
    return faces && has_vertices ? cugl_fail_("%s could be faces or points: give it the kind CUGL_LIVE_FACES after a CUGL_LIVE_MESH, or CUGL_LIVE_POINTS", faces) : NULL;
}

static inline const char *cugl_check_numbers_(const cugl_live_options *o) {
    const char *error;
    if (o->number_count < 0 || o->number_count > CUGL_NUMBERS_ || (o->number_count && !o->numbers)) return "numbers must be 0 to 32, as number_count says";
    for (int i = 0; i < o->number_count; i++) {
        if ((error = cugl_check_label_("a name in numbers", o->numbers[i].name))) return error;
        for (int before = 0; before < i; before++)
            if (!strcmp(o->numbers[before].name, o->numbers[i].name)) return cugl_fail_("two numbers are named %s", o->numbers[i].name);
    }
    return NULL;
}

static inline size_t cugl_length_(const char *text) { return text ? strlen(text) : 0; }

/* Checks one of a frame's arrays, and makes room for it in the slot that the frame needs. */
static inline const char *cugl_add_array_(cugl_frame_ *f, const char *name, uint32_t i) {
    const cugl_live_array *a = &f->arrays[i];
    const int is_part = cugl_is_part_(a->kind), has_parts = i + 1 < f->header.count && cugl_is_part_(a[1].kind);
    cugl_record_ *r = &f->records[i];
    cugl_span_ *span = &f->spans[i];
    const char *error, *own = is_part && i ? r[-1].name : a->name ? a->name : name;
    uint64_t context;
    int ordinal = 0;
    if ((error = cugl_check_name_(own))) return error;
    if (is_part && !i) return cugl_fail_("%s is a part, and follows no layer", own);
    for (uint32_t before = 0; before < i && !is_part; before++)
        if (!strcmp(f->records[before].name, own)) return cugl_fail_("two arrays are named %s", own);
    memset(r, 0, sizeof *r), memset(span, 0, sizeof *span);
    memmove(r->name, own, strlen(own));
    span->revision = a->revision, span->offset = a->revision ? (int64_t)CUGL_ALIGNMENT_ : f->wanted.size;
    if ((error = cugl_describe_(a, a->kind > CUGL_LIVE_LABELS || has_parts ? 4 : f->piece.whole[2] > 1 ? 3 : 2, r, span))) return error;
    if (!is_part && ((error = cugl_check_layer_(r, has_parts, f->piece.whole)) || (error = cugl_check_look_(a, r)))) return error;
    if (!span->size) return NULL;
    if ((error = cugl_locate_(span, &context, &ordinal))) return error;
    if (context && f->wanted.context && context != f->wanted.context) return "the arrays of a frame that are on a card must be on the same one";
    if (context) f->wanted.context = context, f->wanted.ordinal = ordinal;
    if (!a->revision) f->wanted.size += cugl_round_up_(span->size, CUGL_ALIGNMENT_);
    span->on_host = !context;
    return NULL;
}

/* Checks a frame, and finds its spans and the slot that it needs. */
static inline const char *cugl_describe_frame_(cugl_frame_ *f, const char *name) {
    const char *error = cugl_describe_piece_(f);
    size_t texts = 0;
    f->wanted.size = CUGL_ALIGNMENT_, f->wanted.fd = -1;
    for (uint32_t i = 0; i < f->header.count && !error; i++) error = cugl_add_array_(f, name, i);
    for (uint32_t i = 0; i < f->header.count && !error; i++) {
        const cugl_live_array *a = &f->arrays[i];
        if (cugl_is_part_(a->kind)) continue;
        error = cugl_check_parts_(&f->records[i], f->records + f->header.count);
        texts += cugl_length_(a->title) + cugl_length_(a->units) + cugl_length_(a->style) + cugl_length_(a->channels);
    }
    if (error || (error = cugl_refuse_faces_as_points_(f)) || (error = cugl_check_numbers_(f->options))) return error;
    if (texts > CUGL_TEXTS_) return cugl_fail_("the titles, units and styles have %zu bytes, and the most is %d", texts, CUGL_TEXTS_);
    f->wanted.size = cugl_round_up_(f->wanted.size, CUGL_GRAIN_);
    return *f->piece.whole ? cugl_measure_block_(f) : NULL;
}

/* ---- Publishing ---- */

/* The limits on a frame leave room in the body for all that it can have. */
static inline void cugl_append_(cugl_publisher_ *p, int tag, uint32_t array, const void *data, size_t length) {
    const cugl_extra_ extra = {(uint16_t)tag, (uint16_t)array, (uint32_t)length};
    if (!length) return;
    memcpy(p->body + p->length, &extra, sizeof extra), memcpy(p->body + p->length + sizeof extra, data, length);
    p->length += sizeof extra + length, p->header.version = 2;
}

static inline void cugl_append_look_(cugl_publisher_ *p, const cugl_live_array *a, const cugl_record_ *r, uint32_t i) {
    const struct { double seed_spacing, scale, step; int64_t steps; } flow = {a->seed_spacing, a->scale, a->step, a->steps};
    double affine[12] = {0};
    int64_t cells[3];
    for (int axis = 0; axis < 3; axis++) affine[5 * axis] = cugl_grid_(r, cells) ? r->spacing[axis] : 1, affine[4 * axis + 3] = a->origin[2 - axis];
    if (a->affine || cugl_has_origin_(a)) cugl_append_(p, CUGL_AFFINE_, i, a->affine ? a->affine : affine, sizeof affine);
    cugl_append_(p, CUGL_TITLE_, i, a->title, cugl_length_(a->title));
    cugl_append_(p, CUGL_UNITS_, i, a->units, cugl_length_(a->units));
    cugl_append_(p, CUGL_STYLE_, i, a->style, cugl_length_(a->style));
    cugl_append_(p, CUGL_NAMES_, i, a->channels, cugl_length_(a->channels));
    if (flow.seed_spacing != 0 || flow.scale != 0 || flow.step != 0 || flow.steps) cugl_append_(p, CUGL_FLOW_, i, &flow, sizeof flow);
}

/* Writes the body of a frame's message, and lists its descriptors. */
static inline void cugl_write_body_(cugl_publisher_ *p, const cugl_frame_ *f) {
    memcpy(p->body, f->records, p->length = f->header.count * sizeof *f->records);
    for (uint32_t i = 0; i < f->header.count; i++) {
        const cugl_constant_ *c = f->constants[i];
        if (f->records[i].kind > CUGL_LIVE_IMAGE || i >= CUGL_FIRST_ARRAYS_) p->header.version = 2;
        if (!cugl_is_part_(f->records[i].kind)) cugl_append_look_(p, &f->arrays[i], &f->records[i], i);
        if (!c) continue;
        struct { uint64_t number; int64_t size; uint32_t stamp, unused; char card[16], uuid[16]; } own = {c->slot.number, c->slot.size, c->stamp, 0, "", ""};
        memcpy(own.card, f->header.card, sizeof own.card), memcpy(own.uuid, f->header.uuid, sizeof own.uuid);
        cugl_append_(p, CUGL_OWN_, i, &own, sizeof own);
        p->fds[p->fd_count++] = c->slot.fd;
    }
    if (*f->key) cugl_append_(p, CUGL_PIECE_, 0, &f->piece, sizeof f->piece);
    for (int i = 0; i < f->options->number_count; i++) {
        struct { char name[64]; double value; } number = {"", f->options->numbers[i].value};
        strcpy(number.name, f->options->numbers[i].name);
        cugl_append_(p, CUGL_NUMBER_, 0, &number, sizeof number);
    }
}

/* Makes a frame the newest. */
static inline void cugl_offer_(cugl_publisher_ *p, cugl_frame_ *f, cugl_slot_ *slot) {
    cugl_header_ *h = &f->header;
    memcpy(h->magic, "cugl", 4), h->version = 1, h->sequence = p->published, f->piece.lap = p->last.lap;
    h->slot = slot->number, h->oldest = p->oldest, h->size = slot->size, h->stamp = p->stamp;
    cugl_take_lock_();
    p->header = *h, p->newest = slot, p->mark = p->last, p->fds[0] = slot->fd, p->fd_count = 1;
    cugl_write_body_(p, f);
    for (int i = 0; i < CUGL_VIEWERS_; i++) cugl_answer_(p, i);
    cugl_drop_lock_();
}

/* Takes a frame's snapshot and offers it, for a publisher that this thread has made busy. */
static inline const char *cugl_snapshot_(cugl_publisher_ *p, cugl_frame_ *f) {
    const cugl_live_options *options = f->options;
    const cugl_slot_ *wanted = &f->wanted;
    cugl_header_ *m = &f->header;
    cugl_slot_ *slot = NULL;
    const char *error = NULL;
    uint64_t popped;
    void *stream = options->stream;
    int given_or_pinned = stream != NULL;
    for (uint32_t i = 0; i < m->count; i++) given_or_pinned |= f->spans[i].pinned;
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (!stream) stream = (void *)2; /* cudaStreamPerThread */
#endif
    if (wanted->context && CUGL_CALL_(&error, cuCtxPushCurrent_v2, wanted->context)) return error;
    if (wanted->context) CUGL_CALL_(&error, cuDeviceGetPCIBusId, m->card, sizeof m->card, wanted->ordinal);
    if (wanted->context && !error) CUGL_CALL_(&error, cuDeviceGetUuid_v2, m->uuid, wanted->ordinal);
    if (!error) error = cugl_prepare_stream_(stream, wanted->context != 0, given_or_pinned);
    if (!error) error = cugl_bind_constants_(p, f, stream);
    if (!error) error = cugl_take_(p, *wanted, options->wait, &slot);
    if (!error) p->last.lap += *f->key && p->published && m->step <= p->last.step, p->last.step = m->step;
    if (!error) p->published++; /* a skipped frame too, which a recording then counts as missed */
    if (slot) error = cugl_fill_(slot, f->spans, m->count, 0, p->stamp += 2, stream);
    if (wanted->context) CUGL_CALL_(NULL, cuCtxPopCurrent_v2, &popped);
    if (slot && !error) cugl_offer_(p, f, slot);
    cugl_sweep_constants_(p, slot && !error);
    return error;
}

/* Opens a frame's publisher. A block at a new offset is one of an earlier step that has moved, and keeps its socket. It needs the lock. */
static inline const char *cugl_open_piece_(const char *name, const cugl_frame_ *f, cugl_publisher_ **opened) {
    char socket[sizeof f->key];
    const char *error = NULL;
    strcpy(socket, f->key);
    for (int taken = *socket == 'b'; taken;) {
        taken = 0;
        CUGL_EACH_PUBLISHER_(p) {
            if (strcmp(p->name, name) || *p->key != 'b') continue;
            if (!p->busy && p->published && p->last.step < f->header.step) *opened = p;
            taken |= !strcmp(strrchr(p->address.sun_path, '/') + 1, socket);
        }
        if (taken) snprintf(socket, sizeof socket, "b%llx", strtoull(socket + 1, NULL, 16) + 1);
    }
    if (!*opened) error = cugl_open_(name, socket, opened);
    if (*opened) strcpy((*opened)->key, f->key);
    return error;
}

/* Gives a name's publisher and makes it busy, or leaves *claimed NULL if it is being closed. */
static inline const char *cugl_claim_(const char *name, const cugl_frame_ *f, cugl_publisher_ **claimed) {
    cugl_publisher_ *p;
    pthread_once(&cugl_once2_, cugl_install_handlers_);
    cugl_take_lock_();
    while ((p = cugl_find_(name, f->key)) && p->busy && !CUGL_LOAD_(p->closing)) cugl_pause_();
    const char *error = p ? NULL : cugl_open_piece_(name, f, &p);
    if (p && !CUGL_LOAD_(p->closing)) p->busy = 1, *claimed = p;
    cugl_drop_lock_();
    return error;
}

/* Ends a publisher's being busy. A wait for viewers is spent outside, where a signal handler can do all. */
static inline void cugl_yield_(cugl_publisher_ *p, int wait) {
    cugl_take_lock_();
    const uint64_t life = p->lives;
    p->busy = 0;
    cugl_announce_();
    for (uint32_t seen; seen = CUGL_LOAD_(cugl_changes2_), wait && p->lives == life && !CUGL_LOAD_(p->closing) && !cugl_is_taken_(p);) {
        cugl_drop_lock_(), cugl_go_out_();
        cugl_await_(seen);
        cugl_go_in_(), cugl_take_lock_();
    }
    cugl_drop_lock_();
}

static inline const char *cugl_live_publish_frame(const char *name, const cugl_live_array *arrays, int count,
                                                  const cugl_live_options *options) {
    cugl_live_options defaults;
    cugl_frame_ f;
    cugl_publisher_ *p = NULL;
    if (cugl_inside2_) return "cannot publish from a signal handler that has interrupted a snapshot";
    const char *error = cugl_check_name_(name);
    if (error) return error;
    if (!arrays || count < 1 || count > CUGL_ARRAYS_) return cugl_fail_("a frame has 1 to 64 arrays, not %d", arrays ? count : 0);
    if (!options) options = (const cugl_live_options *)memset(&defaults, 0, sizeof defaults);
    memset(&f, 0, offsetof(cugl_frame_, records));
    f.arrays = arrays, f.options = options, f.header.step = options->step, f.header.time = options->time, f.header.count = (uint32_t)count;

    cugl_go_in_();
    if (!(error = cugl_describe_frame_(&f, name))) error = cugl_claim_(name, &f, &p);
    if (p) error = cugl_snapshot_(p, &f);
    if (p) cugl_yield_(p, options->wait && !error);
    cugl_go_out_();
    return error;
}

static inline const char *cugl_live_publish(const char *name, const void *data, cugl_live_type type, int64_t nz,
                                            int64_t ny, int64_t nx, void *stream) {
    cugl_live_array array;
    cugl_live_options options;
    memset(&array, 0, sizeof array), memset(&options, 0, sizeof options);
    array.data = data, array.type = type, array.rank = 3, array.shape[0] = nz, array.shape[1] = ny, array.shape[2] = nx;
    options.stream = stream;
    return cugl_live_publish_frame(name, &array, 1, &options);
}

static inline void cugl_live_close(const char *name) {
    const int before = errno;
    cugl_go_in_();
    const int locking = cugl_inside2_ == 1;
    if (locking) cugl_take_lock_();
    CUGL_EACH_PUBLISHER_(p) {
        if (!name || !*name || p->stopping || strcmp(p->name, name)) continue;
        CUGL_STORE_(p->closing, 1), cugl_unlink_(p), cugl_announce_();
        cugl_postponed2_ = 1;
    }
    cugl_panel_ *panel = locking && name ? cugl_find_panel_(name) : NULL;
    if (panel && !panel->shown_by) *panel->name = 0;
    if (locking) cugl_drop_lock_();
    cugl_go_out_();
    errno = before;
}

/* ---- Controls ---- */

/* Gives a name's panel, which it makes if there is none, or NULL for want of memory. It needs the lock. */
static inline cugl_panel_ *cugl_open_panel_(const char *name) {
    cugl_panel_ *panel = cugl_find_panel_(name);
    if (panel) return panel;
    if (!(panel = cugl_find_panel_(""))) {
        if (!(panel = (cugl_panel_ *)calloc(1, sizeof *panel))) return NULL;
        panel->next = cugl_panels2_, cugl_panels2_ = panel;
    }
    strcpy(panel->name, name), panel->shown_by = NULL, panel->count = 0;
    CUGL_EACH_PUBLISHER_(p) if (!strcmp(p->name, name)) cugl_show_panel_(p);
    return panel;
}

/* Declares a control unless it is there, and then gives it its present value. It needs the lock. */
static inline const char *cugl_declare_(cugl_panel_ *panel, cugl_control_ *c) {
    const double width = c->high - c->low;
    uint64_t i = 0;
    while (i < panel->count && strcmp(panel->controls[i].label, c->label)) i++;
    cugl_control_ *old = panel->controls + i;
    if (i == CUGL_CONTROLS_) return "the name already has 64 controls";
    if (i < panel->count && old->kind != c->kind) return cugl_fail_("the control %s is of another kind", c->label);
    if (i == panel->count || old->low != c->low || old->high != c->high || old->step != c->step) {
        if (c->kind == CUGL_SLIDER_ && !(width > 0 && width <= DBL_MAX)) return cugl_fail_("the slider %s needs a finite low below its high", c->label);
        if (c->kind == CUGL_SLIDER_ && !(c->value >= c->low && c->value <= c->high)) return cugl_fail_("the value of %s is outside its low and high", c->label);
        if (c->step != 0 && !(c->step <= width && c->step >= width / 1e15)) return cugl_fail_("the step of %s does not divide its low to its high", c->label);
        *old = *c, panel->presses_seen[i] = 0, panel->count += i == panel->count, panel->revision++;
        cugl_notify_(panel->shown_by);
    }
    c->value = old->value;
    if (c->kind == CUGL_BUTTON_) panel->presses_seen[i] += c->value = old->value > panel->presses_seen[i];
    return NULL;
}

static inline const char *cugl_read_control_(const char *name, const char *label, uint64_t kind, double *value, double low, double high, double step) {
    const char *error;
    if (cugl_inside2_) return "cannot read a control from a signal handler that has interrupted a snapshot";
    if ((error = cugl_check_name_(name)) || (error = cugl_check_label_("the label", label))) return error;
    if (!value) return cugl_fail_("the pointer for the value of %s is NULL", label);
    cugl_control_ c = {{CUGL_CONTROL_, 0, (uint32_t)(sizeof c - sizeof c.extra)}, "", kind, low, high, step, *value};
    strcpy(c.label, label);
    cugl_go_in_();
    pthread_once(&cugl_once2_, cugl_install_handlers_);
    cugl_take_lock_();
    cugl_panel_ *panel = cugl_open_panel_(name);
    if (!(error = panel ? cugl_declare_(panel, &c) : "out of memory")) *value = c.value;
    cugl_drop_lock_(), cugl_go_out_();
    return error;
}

static inline const char *cugl_live_slider(const char *name, const char *label, double *value, double low, double high, double step) {
    return cugl_read_control_(name, label, CUGL_SLIDER_, value, low, high, step);
}

static inline const char *cugl_live_switch(const char *name, const char *label, int *on) {
    double value = on && *on;
    const char *error = cugl_read_control_(name, label, CUGL_SWITCH_, on ? &value : NULL, 0, 0, 0);
    if (on) *on = value != 0;
    return error;
}

static inline const char *cugl_live_button(const char *name, const char *label, int *pressed) {
    double value = 0;
    const char *error = cugl_read_control_(name, label, CUGL_BUTTON_, pressed ? &value : NULL, 0, 0, 0);
    if (pressed) *pressed = value != 0;
    return error;
}

#ifdef __cplusplus
}
#endif
#endif
