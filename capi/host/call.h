// What C and Go share: the frame of one call, and the tables that short cuts read.
#ifndef MPIGO_CALL_H
#define MPIGO_CALL_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

typedef uintptr_t word;

// Below the first page lie NULL and the special buffers, apart from MPICH's, which are negative.
enum { LOWEST_BUFFER = 4096 };

struct mpigo_procedure {
    const char *name;
    uint32_t number; // Go looks it up by name at the first call
};

// It lives on the caller's stack. host.Call mirrors it.
struct mpigo_call {
    word args[13];
    word result;
    struct mpigo_procedure *procedure;
    void *caller;
    word handler; // a user's error handler, to be called with object and code once Go has returned
    word object;
    int code;
    int quiet; // see quiet.h
};

enum mpigo_phase { MPIGO_FRESH, MPIGO_INITIALIZED, MPIGO_FINALIZED };
enum mpigo_question { MPIGO_COMM_RANK, MPIGO_COMM_SIZE, MPIGO_TYPE_SIZE, MPIGO_QUESTIONS };

struct mpigo_answer {
    word handle; // 0 if the slot is free
    int value;
};

extern struct mpigo_state {
    word serve; // the Go function that runs a call
    word handle_mask;
    int phase;
    struct mpigo_answer answers[MPIGO_QUESTIONS][256];
} mpigo_state;

// An array of handles has the stride of the program's ABI.
static inline word mpigo_handle_at(word array, int i) {
    return mpigo_state.handle_mask == UINT32_MAX ? ((uint32_t *)array)[i] : ((word *)array)[i];
}

static inline void mpigo_set_handle_at(word array, int i, word handle) {
    if (mpigo_state.handle_mask == UINT32_MAX) ((uint32_t *)array)[i] = (uint32_t)handle;
    else ((word *)array)[i] = handle;
}

static inline unsigned mpigo_answer_slot(word handle) { return (uint32_t)handle * 0x9e3779b1u >> 24; }

// The return addresses of this thread's latest Fortran entry point, and of its latest that takes descriptors.
extern __thread struct mpigo_fortran_callers {
    void *entry, *descriptors;
} mpigo_fortran_callers __attribute__((tls_model("initial-exec")));

// Runs a call in Go, starting the runtime first if need be.
word mpigo_cross(struct mpigo_call *call, struct mpigo_procedure *procedure, void *caller);

// Raises MPI_ERR_ARG for a native procedure.
word mpigo_null_argument(const char *procedure);

#pragma GCC visibility pop

#endif
