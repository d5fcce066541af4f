/* A libcuda.so.1 for hosts without a GPU, stricter than the real one. Its device memory faults when the host touches it.
 * A copy is made only when somebody waits for it, so a missing wait gives a wrong result. A misuse ends the process. */
#define _GNU_SOURCE
#include "../../internal/gpu/cuda/abi.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "stand-in driver: %s: %s\n", __func__, #condition), abort()))
#define LOCKED __attribute__((cleanup(unlock), unused)) int held = pthread_mutex_lock(&lock)

enum { INVALID_VALUE = 1, NOT_INITIALIZED = 3, PEER_ACCESS_UNSUPPORTED = 217 };
enum kind { DEVICE, POOLED, IMPORTED, MANAGED, PINNED };

struct copy {
    char *to, *from;
    size_t to_pitch, from_pitch, width, height;
    void *staged;
    struct copy *next;
};

struct stream {
    struct context *context;
    uint64_t context_id, queued, done;
    int ordered;
    struct copy *first, *last;
};

struct context {
    uint64_t id;
    struct stream standard; /* the default stream */
};

struct event {
    struct stream *stream;
    uint64_t place, standard_place;
    int queries;
};

struct allocation {
    char *start, *bytes; /* bytes is where the "device" finds them */
    size_t size;
    enum kind kind;
    uint64_t id;
    struct context *context;
    int file; /* 0 until it is exported */
    struct allocation *older;
};

struct handle { int process, file; ino_t inode; };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void *tree;
static struct allocation *newest;
static uint64_t last_id;
static int initialized;
static ptrdiff_t backing; /* from the latest reserved addresses to their bytes */
static struct context primary;
static __thread struct context *stack[8];
static __thread int depth, capture_mode;

/* For the tests. */
long standin_pinned_bytes, standin_imports, standin_imports_ever, standin_copies, standin_bytes_to_host;

static void unlock(int *held) { (void)held, pthread_mutex_unlock(&lock); }

static struct context *current(void) {
    REQUIRE(depth > 0 && stack[depth - 1]->id);
    return stack[depth - 1];
}

static int compare(const void *left, const void *right) {
    const struct allocation *a = left, *b = right;
    return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

static struct allocation *find(char *address) {
    struct allocation key = {.start = address, .size = 1}, **found = tfind(&key, &tree, compare);
    return found ? *found : NULL;
}

static char *reserve(size_t size, int protection) {
    char *memory = mmap(NULL, size + 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

static struct allocation *add(enum kind kind, char *start, char *bytes, size_t size) {
    struct allocation *a = malloc(sizeof *a);
    *a = (struct allocation){start, bytes, size, kind, ++last_id, current(), 0, newest};
    REQUIRE(*(struct allocation **)tsearch(a, &tree, compare) == a);
    return newest = a;
}

static int allocate(enum kind kind, char **start, size_t size) {
    LOCKED;
    char *bytes = reserve(size, PROT_READ | PROT_WRITE);
    *start = add(kind, kind >= MANAGED ? bytes : reserve(size, PROT_NONE), bytes, size)->start;
    return 0;
}

static void drop(struct allocation *a) {
    struct allocation **link = &newest;
    while (*link != a) link = &(*link)->older;
    *link = a->older;
    tdelete(a, &tree, compare);
    if (a->kind != PINNED) munmap(a->bytes, a->size + 4096);
    if (a->start != a->bytes) munmap(a->start, a->size + 4096);
    if (a->file) close(a->file);
    standin_imports -= a->kind == IMPORTED;
    free(a);
}

static void drain(struct stream *s, uint64_t place) {
    for (; s->done < place; s->done++) {
        struct copy *c = s->first;
        s->first = c->next;
        if (s->ordered) drain(&s->context->standard, s->context->standard.queued);
        struct allocation *to = find(c->to), *from = c->staged ? NULL : find(c->from);
        char *target = to ? to->bytes + (c->to - to->start) : c->to, *source = from ? from->bytes + (c->from - from->start) : c->from;
        for (size_t row = 0; row < c->height; row++) memcpy(target + row * c->to_pitch, source + row * c->from_pitch, c->width);
        free(c->staged);
        free(c);
    }
}

static int fits(char *address, size_t pitch, const struct copy *c) {
    struct allocation *a = find(address);
    if (c->height > 1 && (pitch < c->width || pitch > INT32_MAX)) return 0;
    struct allocation *last = find(address + (c->height - 1) * pitch + c->width - 1);
    return !a || a == last || (last && c->height == 1 && a->kind == POOLED && last->bytes - last->start == a->bytes - a->start);
}

static int enqueue(struct stream *s, struct copy c) {
    LOCKED;
    REQUIRE(s->context == current() && s->context_id == current()->id);
    if (!fits(c.to, c.to_pitch, &c) || !(c.staged || fits(c.from, c.from_pitch, &c))) return INVALID_VALUE;
    struct copy *queued = memcpy(malloc(sizeof c), &c, sizeof c);
    *(s->first ? &s->last->next : &s->first) = queued;
    s->last = queued;
    s->queued++;
    if (!find(c.to) || !(c.staged || find(c.from))) drain(s, s->queued); /* pageable memory */
    return 0;
}

static int start_copy(struct stream *s, struct copy c) {
    LOCKED;
    REQUIRE(s && capture_mode == MPIGO_CU_STREAM_CAPTURE_MODE_RELAXED);
    standin_copies++;
    if (!find(c.to) || find(c.to)->kind == PINNED) standin_bytes_to_host += c.width * c.height;
    return enqueue(s, c);
}

static void create(struct context *c) {
    c->id = ++last_id;
    c->standard = (struct stream){.context = c, .context_id = c->id};
}

int cuInit(unsigned flags) { return initialized = 1, 0; }
int cuDriverGetVersion(int *version) { return *version = 12000, 0; }
int cuGetErrorName(int status, const char **name) { return *name = status == INVALID_VALUE ? "CUDA_ERROR_INVALID_VALUE" : NULL, 0; }
int cuCtxPushCurrent_v2(struct context *c) { return stack[depth++] = c, 0; }
int cuCtxPopCurrent_v2(struct context **c) { return REQUIRE(depth > 0), *c = stack[--depth], 0; }
int cuCtxGetCurrent(struct context **c) { return *c = depth ? stack[depth - 1] : NULL, 0; }
int cuCtxGetId(struct context *c, uint64_t *id) { return *id = c->id, c->id ? 0 : INVALID_VALUE; }
int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }
int cuMemGetInfo_v2(size_t *available, size_t *total) { return current(), *available = *total = 1 << 30, 0; }

int cuThreadExchangeStreamCaptureMode(int *mode) {
    int old = capture_mode;
    capture_mode = *mode;
    return *mode = old, 0;
}

int cuDevicePrimaryCtxRetain(struct context **c, int device) {
    LOCKED;
    if (!primary.id) create(&primary);
    return *c = &primary, 0;
}

int cuCtxCreate_v2(struct context **c, unsigned flags, int device) {
    LOCKED;
    create(*c = malloc(sizeof **c));
    return cuCtxPushCurrent_v2(*c);
}

int cuCtxDestroy_v2(struct context *c) {
    LOCKED;
    for (struct allocation *a = newest, *older; a; a = older) {
        older = a->older;
        if (a->context == c && a->kind == PINNED) standin_pinned_bytes -= a->size;
        if (a->context == c) drop(a);
    }
    return c->id = 0;
}

int cuDevicePrimaryCtxReset_v2(int device) { return cuCtxDestroy_v2(&primary); }

int cuPointerGetAttributes(unsigned count, const int *keys, void **values, char *address) {
    LOCKED;
    struct allocation *a = find(address);
    if (!initialized) return NOT_INITIALIZED;
    for (unsigned i = 0; a && i < count; i++) switch (keys[i]) {
        case MPIGO_CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(int *)values[i] = a->kind == PINNED ? MPIGO_CU_MEMORYTYPE_HOST : MPIGO_CU_MEMORYTYPE_DEVICE; break;
        case MPIGO_CU_POINTER_ATTRIBUTE_IS_MANAGED: *(int *)values[i] = a->kind == MANAGED; break;
        case MPIGO_CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE: *(int *)values[i] = a->kind == DEVICE; break;
        case MPIGO_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)values[i] = 0; break;
        case MPIGO_CU_POINTER_ATTRIBUTE_CONTEXT: *(void **)values[i] = a->kind == POOLED ? NULL : a->context; break;
        case MPIGO_CU_POINTER_ATTRIBUTE_BUFFER_ID: *(uint64_t *)values[i] = a->id; break;
        case MPIGO_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: *(void **)values[i] = a->start; break;
        case MPIGO_CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)values[i] = a->size; break;
        default: return INVALID_VALUE;
    }
    return 0;
}

int cuMemAlloc_v2(char **start, size_t size) { return allocate(DEVICE, start, size); }
int cuMemAllocAsync(char **start, size_t size, void *stream) { return allocate(POOLED, start, size); }
int cuMemAllocManaged(char **start, size_t size, unsigned flags) { return allocate(MANAGED, start, size); }
int cuMemAllocHost_v2(char **start, size_t size) { return allocate(PINNED, start, size); }
int cuMemAddressReserve(char **start, size_t size) { return *start = reserve(size, PROT_NONE), backing = reserve(size, PROT_READ | PROT_WRITE) - *start, 0; }
int cuMemCreate(void) { return 0; }
int cuMemRelease(void) { return 0; }
int cuMemSetAccess(void) { return 0; }

int cuMemMap(char *start, size_t size) {
    LOCKED;
    add(POOLED, start, start + backing, size);
    return 0;
}

static int release(char *start, enum kind least, enum kind most) {
    LOCKED;
    struct allocation *a = find(start);
    REQUIRE(a && a->start == start && least <= a->kind && a->kind <= most && a->context == current());
    if (a->kind == DEVICE) drain(&a->context->standard, a->context->standard.queued);
    if (a->kind == PINNED) standin_pinned_bytes -= a->size;
    return drop(a), 0;
}

int cuMemFree_v2(char *start) { return release(start, DEVICE, MANAGED); }
int cuMemHostUnregister(char *start) { return release(start, PINNED, PINNED); }
int cuIpcCloseMemHandle(char *start) { return release(start, IMPORTED, IMPORTED); }

int cuMemHostRegister_v2(char *start, size_t size, unsigned flags) {
    LOCKED;
    add(PINNED, start, start, size);
    return standin_pinned_bytes += size, 0;
}

int cuIpcGetMemHandle(struct handle *handle, char *start) {
    LOCKED;
    struct allocation *a = find(start);
    struct stat status;
    REQUIRE(a && a->kind == DEVICE && a->context == current());
    if (!a->file) {
        a->file = memfd_create("standin", MFD_CLOEXEC);
        REQUIRE(write(a->file, a->bytes, a->size) == (ssize_t)a->size);
        REQUIRE(mmap(a->bytes, a->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, a->file, 0) == a->bytes);
    }
    fstat(a->file, &status);
    return *handle = (struct handle){getpid(), a->file, status.st_ino}, 0;
}

int cuIpcOpenMemHandle_v2(char **start, struct mpigo_cuda_handle bytes, unsigned flags) {
    LOCKED;
    struct handle handle;
    struct stat status;
    char path[64];
    if (getenv("STANDIN_NO_PEER_ACCESS")) return PEER_ACCESS_UNSUPPORTED;
    memcpy(&handle, &bytes, sizeof handle);
    sprintf(path, "/proc/%d/fd/%d", handle.process, handle.file);
    int file = open(path, O_RDWR);
    REQUIRE(handle.process != getpid() && file >= 0 && !fstat(file, &status) && status.st_ino == handle.inode);
    char *shared = mmap(NULL, status.st_size + 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    *start = add(IMPORTED, reserve(status.st_size, PROT_NONE), shared, status.st_size)->start;
    return standin_imports++, standin_imports_ever++, 0;
}

int cuStreamCreate(struct stream **s, unsigned flags) {
    *(*s = malloc(sizeof **s)) = (struct stream){.context = current(), .context_id = current()->id, .ordered = flags == MPIGO_CU_STREAM_DEFAULT};
    return 0;
}

int cuMemcpyAsync(char *to, char *from, size_t size, struct stream *s) {
    return start_copy(s, (struct copy){.to = to, .from = from, .width = size, .height = 1});
}

int cuMemcpy2DAsync_v2(const struct mpigo_cuda_copy *c, struct stream *s) {
    REQUIRE(c->to.type == MPIGO_CU_MEMORYTYPE_UNIFIED && c->from.type == MPIGO_CU_MEMORYTYPE_UNIFIED);
    if (c->from.pitch % 7 == 0) return INVALID_VALUE; /* as the real one may for a pitch that is not its own */
    return start_copy(s, (struct copy){(char *)c->to.device, (char *)c->from.device, c->to.pitch, c->from.pitch, c->width, c->height, NULL, NULL});
}

/* From pageable memory to a device, it returns when the bytes are staged. */
int cuMemcpy(char *to, char *from, size_t size) {
    LOCKED;
    struct stream *s = &current()->standard;
    int later = find(to) && find(to)->kind < MANAGED && !find(from);
    char *staged = later ? memcpy(malloc(size + 1), from, size) : NULL;
    int status = enqueue(s, (struct copy){.to = to, .from = later ? staged : from, .width = size, .height = 1, .staged = staged});
    if (!later) drain(s, s->queued);
    return status;
}

int cuEventCreate(struct event **e, unsigned flags) { return current(), *e = calloc(1, sizeof **e), 0; }

int cuEventRecord(struct event *e, struct stream *s) {
    LOCKED;
    REQUIRE(s->context == current() && s->context_id == current()->id);
    *e = (struct event){s, s->queued, s->ordered ? s->context->standard.queued : 0, 0};
    return 0;
}

int cuEventSynchronize(struct event *e) {
    LOCKED;
    REQUIRE(e->stream->context_id == current()->id);
    drain(&current()->standard, e->standard_place);
    drain(e->stream, e->place);
    return 0;
}

int cuEventQuery(struct event *e) { return ++e->queries < 3 ? MPIGO_CUDA_ERROR_NOT_READY : cuEventSynchronize(e); }
