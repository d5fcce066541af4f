// What the checker learns about the program's memory. None of this runs unless a check has begun.
#ifndef MPIGO_HEAP_H
#define MPIGO_HEAP_H

#include "call.h"

#pragma GCC visibility push(hidden)

enum mpigo_allocator { MPIGO_MALLOC, MPIGO_CALLOC, MPIGO_REALLOC, MPIGO_FREE, MPIGO_POSIX_MEMALIGN, MPIGO_ALIGNED_ALLOC, MPIGO_MEMALIGN,
                       MPIGO_ALLOCATORS, MPIGO_ALLOC_MEM = MPIGO_ALLOCATORS, MPIGO_FREE_MEM };

struct mpigo_block {
    word start, size;
    word procedure, caller; // of the call that made it or, once it is freed, of that one
    word marked;            // an operation or a window may have it
};

// blocks.c
void mpigo_add_block(word start, word size, word procedure, word caller);
void mpigo_remove_block(word start, word procedure, word caller);
// These return a block of size 0 if there is none. The first marks its block; the second returns a marked one that has been freed.
struct mpigo_block mpigo_find_block(word address);
struct mpigo_block mpigo_take_freed_block(void);
extern int mpigo_freed_blocks;

// allocators.c: has the libraries that are loaded by now tell blocks.c what they allocate. Call it inside the gate.
void mpigo_watch_allocators(void);

#pragma GCC visibility pop

#endif
