// What lets C repeat the answer of a test that found nothing done.
//
// Go lists the words of shared memory of which one must change before anything can happen. While none
// has, and no other call has been made, the same test has the same answer.
#ifndef MPIGO_QUIET_H
#define MPIGO_QUIET_H

#include "call.h"

enum { MPIGO_QUIET_REQUESTS = 8, MPIGO_QUIET_WORDS = 32 };

extern __attribute__((visibility("hidden"))) struct mpigo_quiet {
    int holds;
    int request_count, word_count;
    word status;
    word requests[MPIGO_QUIET_REQUESTS];
    struct mpigo_watched {
        word address;
        uint64_t value;
    } words[MPIGO_QUIET_WORDS];
} mpigo_quiet;

// Threads that all call MPI must not all write this line.
static inline void hold_quiet(int holds) {
    if (__atomic_load_n(&mpigo_quiet.holds, __ATOMIC_RELAXED) != holds) __atomic_store_n(&mpigo_quiet.holds, holds, __ATOMIC_RELAXED);
}

#endif
