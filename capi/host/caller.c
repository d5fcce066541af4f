// Remembers where each thread's call came from, for the reports on errors, hangs and crashes.
#include "runtime.h"

__thread struct mpigo_call *mpigo_current_call;
__thread struct mpigo_fortran_callers mpigo_fortran_callers;

static void *unseen;
void **mpigo_latest_caller = &unseen;

int mpigo_rank = -1;

extern const char __ehdr_start[] __attribute__((visibility("hidden"))), __etext[] __attribute__((visibility("hidden")));

int mpigo_is_own_code(const void *address) { return (word)address - (word)__ehdr_start < (word)__etext - (word)__ehdr_start; }

void *mpigo_caller_of(const struct mpigo_call *call) {
    void *steps[] = {call->caller, mpigo_fortran_callers.entry, mpigo_fortran_callers.descriptors};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (!mpigo_is_own_code(steps[i])) return steps[i];
    return NULL;
}
