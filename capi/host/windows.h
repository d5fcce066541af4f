// The one cache in C: which short puts, gets and flushes are no more than a copy or a fence. Two
// crossings cost more than the other MPIs take for a put and its flush.
//
// Go fills an entry after it has served such a call. Every call that may end an epoch forgets them all.
// Go writes inside the gate, and C reads with no lock: an entry's stamp is 0 while it is written and then a
// number that no entry has had, so a reader that sees the same stamp before and after has read one entry.
#ifndef MPIGO_WINDOWS_H
#define MPIGO_WINDOWS_H

#include "call.h"

#pragma GCC visibility push(hidden)

// One rank's part of a window, mapped here and open to this rank.
struct mpigo_target {
    uint64_t stamp;
    word window, datatype; // the datatype is predefined and dense, or 0 in the entry for flushes
    word base, size, unit;
    int rank;
    uint32_t item_size;
};

enum { MPIGO_TARGET_BITS = 9, MPIGO_LONGEST_COPY = 1024 };

extern struct mpigo_windows {
    uint64_t forgotten; // entries with a stamp up to this one are void
    struct mpigo_target targets[1 << MPIGO_TARGET_BITS] __attribute__((aligned(64)));
} mpigo_windows;

// These return 0 to leave the call to Go, which names any error.
int mpigo_copy_directly(word origin, word count, word datatype, int rank, word disp, word window, int put);
int mpigo_may_flush_directly(int rank, word window);

// Called in a fault's handler. It does not return if the fault is in the buffer of this thread's direct copy.
void mpigo_abandon_direct_copy(void *address, void *context);

#pragma GCC visibility pop

#endif
