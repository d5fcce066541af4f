// What Go leaves with C for a forked child, where Go cannot run.
#ifndef MPIGO_CHILD_H
#define MPIGO_CHILD_H

#include "call.h"

#pragma GCC visibility push(hidden)

// The answer to a procedure, whose outputs are its first arguments. It is never freed.
struct mpigo_child_answer {
    struct mpigo_child_answer *older;
    const char *procedure;
    struct {
        const void *bytes;
        size_t size; // 0 past the last
    } outputs[2];
};
void mpigo_add_child_answer(struct mpigo_child_answer *answer);

// A shared mapping of a file, of which a child is to get a copy.
struct mpigo_private;
struct mpigo_private *mpigo_keep_private(word address, size_t size, int fd, int64_t offset, size_t budget);
void mpigo_forget_private(struct mpigo_private *mapping);

#pragma GCC visibility pop

#endif
