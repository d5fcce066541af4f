// The blocks of the heap that the program has allocated since the check began. This is C, since it runs inside malloc.
#define _GNU_SOURCE
#include "heap.h"
#include "runtime.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum { MOST_FREED = 256 };

// The lock guards all three. The blocks in the tree do not overlap.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static struct mpigo_block freed[MOST_FREED];
int mpigo_freed_blocks;

// The tree's own memory comes through the same allocators, and a signal handler's may.
static __thread int busy __attribute__((tls_model("initial-exec")));

// In a forked child, the lock may belong to a thread that does not exist.
static int enter(void) {
    if (busy || mpigo_forked) return 0;
    busy = 1;
    pthread_mutex_lock(&lock);
    return 1;
}

static void leave(void) {
    pthread_mutex_unlock(&lock);
    busy = 0;
}

// Blocks that overlap are equal.
static int compare(const void *first, const void *second) {
    const struct mpigo_block *a = first, *b = second;
    return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

static struct mpigo_block *find(word start, word size) {
    struct mpigo_block **found = tfind(&(struct mpigo_block){.start = start, .size = size}, &tree, compare);
    return found ? *found : NULL;
}

static void forget(struct mpigo_block *block) {
    tdelete(block, &tree, compare);
    free(block);
}

void mpigo_add_block(word start, word size, word procedure, word caller) {
    if (!start || !size || !enter()) return;
    for (struct mpigo_block *stale; (stale = find(start, size));) forget(stale); // it was freed by code that is not watched
    struct mpigo_block *block = malloc(sizeof *block);
    if (block) *block = (struct mpigo_block){start, size, procedure, caller, 0};
    if (block && !tsearch(block, &tree, compare)) free(block);
    leave();
}

void mpigo_remove_block(word start, word procedure, word caller) {
    if (!start || !enter()) return;
    struct mpigo_block *block = find(start, 1);
    if (block && block->marked && mpigo_freed_blocks < MOST_FREED) {
        freed[mpigo_freed_blocks] = (struct mpigo_block){block->start, block->size, procedure, caller, 1};
        __atomic_store_n(&mpigo_freed_blocks, mpigo_freed_blocks + 1, __ATOMIC_RELAXED);
    }
    if (block) forget(block);
    leave();
}

struct mpigo_block mpigo_find_block(word address) {
    struct mpigo_block copy = {0};
    if (!enter()) return copy;
    struct mpigo_block *block = find(address, 1);
    if (block) {
        block->marked = 1;
        copy = *block;
    }
    leave();
    return copy;
}

struct mpigo_block mpigo_take_freed_block(void) {
    struct mpigo_block block = {0};
    if (!enter()) return block;
    if (mpigo_freed_blocks > 0) {
        block = freed[mpigo_freed_blocks - 1];
        __atomic_store_n(&mpigo_freed_blocks, mpigo_freed_blocks - 1, __ATOMIC_RELAXED);
    }
    leave();
    return block;
}
