// What C and Go share: the frame of one call, and the answers that never change.
#ifndef MPIGO_CALL_H
#define MPIGO_CALL_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

typedef uintptr_t word;

struct mpigo_procedure {
    const char *name;
    uint32_t number; // Go looks it up by name at the first call
};

// It lives on the caller's stack. host.Call mirrors it.
struct mpigo_call {
    word args[13];
    struct mpigo_procedure *procedure;
    void *caller;
    word result;
    word handler; // a user's error handler, to be called with object and code once Go has returned
    word object;
    int code;
    int repeated_faults; // see signals.c
};

enum mpigo_phase { MPIGO_FRESH, MPIGO_INITIALIZED, MPIGO_FINALIZED };

// A rank's place in a communicator. Go writes the handle last and clears it first, so any thread may read.
struct mpigo_place {
    word comm; // 0 if the slot is free
    int rank, size;
};

// A datatype's size and bounds, kept as a place is.
struct mpigo_measures {
    word datatype;
    int64_t size, lb, extent;
};

// The low bits of a user's handle are its index, which names a page and a slot in that.
enum { MPIGO_PAGE_BITS = 12, MPIGO_SLOT_BITS = 10 };

extern struct mpigo_state {
    word serve; // the Go function that runs a call
    word handle_mask;
    int phase;
    int traced; // Go must see every call
    struct mpigo_place predefined[2], *places[1 << MPIGO_PAGE_BITS];
    struct mpigo_measures named[256], *measures[1 << MPIGO_PAGE_BITS]; // the first by a hash of the handle
} mpigo_state;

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
