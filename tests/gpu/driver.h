/* The driver as the test programs use it. It is opened at first use, which is after MPI_Init, as the CUDA runtime does.
 * No context is current outside these functions, so the library cannot lean on one. */
#ifndef DRIVER_H
#define DRIVER_H

#include "check.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>

static void *driver, *primary;

static inline void *driver_symbol(const char *name) {
    if (!driver) driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver) fail(__FILE__, __LINE__, dlerror());
    return dlsym(driver, name);
}

/* Calls a function of the driver, all of whose arguments are words. */
#define CU(name, ...) driver_call(__FILE__, __LINE__, #name, (uintptr_t[5]){__VA_ARGS__})
#define W(pointer) ((uintptr_t)(pointer))

static inline void driver_call(const char *file, int line, const char *name, const uintptr_t *a) {
    int (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t) = driver_symbol(name);
    int status = function ? function(a[0], a[1], a[2], a[3], a[4]) : -1;
    if (status) fprintf(stderr, "the driver returned %d\n", status), fail(file, line, name);
}

static inline void start_driver(void) {
    CU(cuInit, 0);
    CU(cuDevicePrimaryCtxRetain, W(&primary), 0);
}

static inline void enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_driver);
    CU(cuCtxPushCurrent_v2, W(primary));
}

static inline void leave(void) {
    void *context;
    CU(cuCtxPopCurrent_v2, W(&context));
}

enum kind { HOST, DEVICE, MANAGED, STREAM_ORDERED, MAPPED, PINNED, KINDS };
enum { GRAIN = 2 << 20 }; /* of cuMemMap */

/* Maps one physical allocation after another, as PyTorch's expandable segments do. */
static inline void *map_memory(size_t size) {
    struct { int type, handles, location, device; uintptr_t rest[2]; } property = {.type = 1, .location = 1};
    struct { int location, device, flags; } access = {1, 0, 3};
    char *start;
    size = (size + GRAIN - 1) / GRAIN * GRAIN;
    CU(cuMemAddressReserve, W(&start), size);
    for (size_t at = 0; at < size; at += GRAIN) {
        uintptr_t handle;
        CU(cuMemCreate, W(&handle), GRAIN, W(&property));
        CU(cuMemMap, W(start + at), GRAIN, 0, handle);
        CU(cuMemRelease, handle);
    }
    CU(cuMemSetAccess, W(start), size, W(&access), 1);
    return start;
}

static inline void *allocate(enum kind kind, size_t size) {
    void *memory = NULL;
    if (kind == HOST) return malloc(size);
    enter();
    if (kind == DEVICE) CU(cuMemAlloc_v2, W(&memory), size);
    if (kind == MANAGED) CU(cuMemAllocManaged, W(&memory), size, 1);
    if (kind == STREAM_ORDERED) CU(cuMemAllocAsync, W(&memory), size, 0);
    if (kind == MAPPED) memory = map_memory(size);
    if (kind == PINNED) CU(cuMemAllocHost_v2, W(&memory), size);
    leave();
    return memory;
}

static inline void free_device(void *memory) {
    enter();
    CU(cuMemFree_v2, W(memory));
    leave();
}

/* Like cudaMemcpy, this may return before the bytes are on the device. */
static inline void upload(void *to, const void *from, size_t size) {
    enter();
    CU(cuMemcpy, W(to), W(from), size);
    leave();
}

static inline void download(void *to, const void *from, size_t size) { upload(to, from, size); }

static inline void *copy_on_device(const void *from, size_t size) {
    void *copy = allocate(DEVICE, size);
    upload(copy, from, size);
    return copy;
}

/* Whether memory of any kind has these bytes. */
static inline int equals(const void *memory, const void *expected, size_t size) {
    void *got = malloc(size + 1);
    download(got, memory, size);
    int same = memcmp(got, expected, size) == 0;
    free(got);
    return same;
}

/* Fills host memory with bytes that depend on the seed and on the place. */
static inline void *scramble(void *memory, size_t size, uint64_t seed) {
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = (at + 1 + (seed << 32)) * 0x9e3779b97f4a7c15;
        word ^= word >> 29;
        if (size - at >= 8) memcpy((char *)memory + at, &word, 8);
        else memcpy((char *)memory + at, &word, size - at);
    }
    return memory;
}

/* Whether a call failed with this class, and with a message that has this text. */
static inline int says(int code, int class, const char *text) {
    char message[MPI_MAX_ERROR_STRING];
    int length, actual;
    MPI_Error_string(code, message, &length);
    MPI_Error_class(code, &actual);
    return actual == class && strstr(message, text);
}

#endif
