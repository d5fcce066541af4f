// Calls through the driver's function pointers, which Go cannot make itself.
#include "abi.h"

// The functions that the C side calls by itself.
struct mpigo_cuda_functions { uintptr_t push, pop, capture_mode, attributes, error_name; };

struct mpigo_cuda_result {
    int status;
    uintptr_t word, other;
};

struct mpigo_cuda_allocation {
    uintptr_t context, start, size;
    uint64_t id;
    unsigned type, managed, exportable;
    int device;
};

struct mpigo_cuda_export {
    int status;
    struct mpigo_cuda_handle handle;
};

// Where a function puts its results, which Go's moving stacks cannot receive.
enum mpigo_cuda_shape {
    MPIGO_CUDA_NO_RESULT,    // f(a, b, c, d)
    MPIGO_CUDA_RESULT_FIRST, // f(&word, a)
    MPIGO_CUDA_RESULT_LAST,  // f(a, &word)
    MPIGO_CUDA_TWO_RESULTS,  // f(&word, &other)
};

extern struct mpigo_cuda_functions mpigo_cuda_functions;

// Each that takes a context runs in it, unless it is 0.
struct mpigo_cuda_result mpigo_cuda_call(uintptr_t context, uintptr_t function, int shape, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);
int mpigo_cuda_copy_rows(uintptr_t context, uintptr_t function, struct mpigo_cuda_copy copy, uintptr_t stream);
struct mpigo_cuda_export mpigo_cuda_export(uintptr_t context, uintptr_t function, uintptr_t start);
struct mpigo_cuda_result mpigo_cuda_import(uintptr_t context, uintptr_t function, struct mpigo_cuda_handle handle);
struct mpigo_cuda_allocation mpigo_cuda_describe(uintptr_t address);
const char *mpigo_cuda_error_name(int status);

// In loaded.c.
uint64_t *mpigo_cuda_loads(void);
void *mpigo_cuda_loaded(void);
uintptr_t mpigo_cuda_symbol(void *library, const char *name);
