// The receives that C has noted and Go has yet to post.
//
// With no progress thread, a posted receive does nothing until the next call into the library, so the
// whole cost of a small MPI_Irecv would be its crossing. C notes it instead, and the next call
// that does cross posts it first. Only receives like the last that Go saw are noted: of the same
// thread, communicator and datatype.
#ifndef MPIGO_RECEIVES_H
#define MPIGO_RECEIVES_H

#include "call.h"

enum { MPIGO_NOTES = 256 };

struct mpigo_note {
    word buffer;
    int count, source, tag;
    uint32_t request; // its handle, which Go chooses beforehand
};

extern __attribute__((visibility("hidden"))) struct mpigo_receives {
    word comm, datatype; // the datatype is 0 while nothing may be noted
    uint32_t ranks, most_items;
    uint32_t noted, posted; // both count for ever
    word thread;
    struct mpigo_note notes[MPIGO_NOTES];
} mpigo_receives;

#endif
