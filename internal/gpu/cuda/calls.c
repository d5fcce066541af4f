#include "calls.h"

struct mpigo_cuda_functions mpigo_cuda_functions;

// Every argument is at most a word, and words beyond a function's own do no harm.
typedef int driver_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static int invoke(uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
    return ((driver_function *)function)(a, b, c, d);
}

// Makes a context current. The relaxed mode keeps our calls from breaking a graph that the program is capturing.
static int enter(uintptr_t context, int *mode) {
    int status = context ? invoke(mpigo_cuda_functions.push, context, 0, 0, 0) : 0;
    *mode = MPIGO_CU_STREAM_CAPTURE_MODE_RELAXED;
    if (context && !status) invoke(mpigo_cuda_functions.capture_mode, (uintptr_t)mode, 0, 0, 0);
    return status;
}

static void leave(uintptr_t context, int *mode) {
    if (!context) return;
    invoke(mpigo_cuda_functions.capture_mode, (uintptr_t)mode, 0, 0, 0);
    invoke(mpigo_cuda_functions.pop, (uintptr_t)&context, 0, 0, 0);
}

struct mpigo_cuda_result mpigo_cuda_call(uintptr_t context, uintptr_t function, int shape, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
    int mode;
    struct mpigo_cuda_result r = {.status = enter(context, &mode)};
    uintptr_t word = (uintptr_t)&r.word;
    if (r.status) return r;
    switch (shape) {
    case MPIGO_CUDA_RESULT_FIRST: r.status = invoke(function, word, a, 0, 0); break;
    case MPIGO_CUDA_RESULT_LAST: r.status = invoke(function, a, word, 0, 0); break;
    case MPIGO_CUDA_TWO_RESULTS: r.status = invoke(function, word, (uintptr_t)&r.other, 0, 0); break;
    default: r.status = invoke(function, a, b, c, d);
    }
    leave(context, &mode);
    return r;
}

int mpigo_cuda_copy_rows(uintptr_t context, uintptr_t function, struct mpigo_cuda_copy copy, uintptr_t stream) {
    return mpigo_cuda_call(context, function, MPIGO_CUDA_NO_RESULT, (uintptr_t)&copy, stream, 0, 0).status;
}

struct mpigo_cuda_export mpigo_cuda_export(uintptr_t context, uintptr_t function, uintptr_t start) {
    struct mpigo_cuda_export e = {0};
    e.status = mpigo_cuda_call(context, function, MPIGO_CUDA_NO_RESULT, (uintptr_t)&e.handle, start, 0, 0).status;
    return e;
}

struct mpigo_cuda_result mpigo_cuda_import(uintptr_t context, uintptr_t function, struct mpigo_cuda_handle handle) {
    int mode;
    struct mpigo_cuda_result r = {.status = enter(context, &mode)};
    if (r.status) return r;
    r.status = ((int (*)(uintptr_t *, struct mpigo_cuda_handle, unsigned))function)(&r.word, handle, MPIGO_CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    leave(context, &mode);
    return r;
}

// The query needs no context. It fails until the program has initialised the driver, and there is no device memory until then.
struct mpigo_cuda_allocation mpigo_cuda_describe(uintptr_t address) {
    static const int keys[] = {
        MPIGO_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, MPIGO_CU_POINTER_ATTRIBUTE_IS_MANAGED,
        MPIGO_CU_POINTER_ATTRIBUTE_CONTEXT, MPIGO_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        MPIGO_CU_POINTER_ATTRIBUTE_BUFFER_ID, MPIGO_CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
        MPIGO_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, MPIGO_CU_POINTER_ATTRIBUTE_RANGE_SIZE,
    };
    struct mpigo_cuda_allocation a = {0};
    void *values[] = {&a.type, &a.managed, &a.context, &a.device, &a.id, &a.exportable, &a.start, &a.size};
    if (invoke(mpigo_cuda_functions.attributes, sizeof keys / sizeof *keys, (uintptr_t)keys, (uintptr_t)values, address)) a.type = 0;
    return a;
}

const char *mpigo_cuda_error_name(int status) {
    const char *name = NULL;
    invoke(mpigo_cuda_functions.error_name, status, (uintptr_t)&name, 0, 0);
    return name ? name : "an unknown error";
}
