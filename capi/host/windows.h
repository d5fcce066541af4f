// The tables with which C does a put, a get or a flush by itself. Each is a cache: Go fills an
// entry after it has served such a call, and empties all at once by moving the generation on.
#ifndef MPIGO_WINDOWS_H
#define MPIGO_WINDOWS_H

#include "call.h"

#pragma GCC visibility push(hidden)

enum { MPIGO_TARGET_SLOTS = 1024, MPIGO_WINDOW_SLOTS = 16, MPIGO_ELEMENT_SLOTS = 256 };

// One rank's part of a window, mapped here and open to this rank.
struct mpigo_target {
    word window;
    uint64_t generation;
    int rank;
    int locked;
    word base, size, unit;
};

// A locked window all of whose targets are mapped.
struct mpigo_window {
    word window;
    uint64_t generation;
};

// A predefined datatype without padding.
struct mpigo_element {
    word datatype, size;
};

extern struct mpigo_windows {
    uint64_t generation;
    unsigned calls_left; // until one goes to Go, which then serves other ranks
    struct mpigo_window windows[MPIGO_WINDOW_SLOTS];
    struct mpigo_element elements[MPIGO_ELEMENT_SLOTS];
    struct mpigo_target targets[MPIGO_TARGET_SLOTS];
} mpigo_windows;

#pragma GCC visibility pop

#endif
