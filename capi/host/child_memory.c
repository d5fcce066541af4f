// Gives a forked child its own copy of memory that the program takes for private, though it is shared
// with the host's other ranks. The parent makes the copy just before the fork, of the pages that have been touched.
//
// The kernel cannot copy shared pages lazily, and a fork must not exhaust the host's memory. So past a
// budget the child gets a private view instead: its stores are its own, but it may see its parent's later ones.
#define _GNU_SOURCE
#include "child.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct mpigo_private {
    struct mpigo_private *previous, *next;
    char *address, *copy; // the copy exists only during a fork
    size_t size;
    int fd;
    off_t offset;
};

// The lock is held across a fork.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mpigo_private mappings = {.previous = &mappings, .next = &mappings};
static size_t budget;

#define FOR_EACH(m) for (struct mpigo_private *m = mappings.next; m != &mappings; m = m->next)

// Reading a hole through the mapping would give it memory, so the file is asked where its data is.
static int copy_touched(const struct mpigo_private *m, size_t *left) {
    off_t end = m->offset + m->size;
    for (off_t at = m->offset; (at = lseek(m->fd, at, SEEK_DATA)) >= 0 && at < end;) {
        off_t hole = lseek(m->fd, at, SEEK_HOLE);
        size_t length = (hole < end ? hole : end) - at;
        ssize_t copied = hole > at && length <= *left ? pread(m->fd, m->copy + (at - m->offset), length, at) : -1;
        if (copied <= 0) return 0;
        *left -= copied;
        at += copied;
    }
    return 1;
}

static void drop_copy(struct mpigo_private *m) {
    if (m->copy != MAP_FAILED) munmap(m->copy, m->size);
    m->copy = MAP_FAILED;
}

static void before_fork(void) {
    pthread_mutex_lock(&lock);
    size_t left = budget;
    FOR_EACH(m) {
        m->copy = mmap(NULL, m->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (m->copy != MAP_FAILED && !copy_touched(m, &left)) drop_copy(m);
    }
}

static void in_parent(void) {
    FOR_EACH(m) drop_copy(m);
    pthread_mutex_unlock(&lock);
}

// UCX, which MPICH loads, replaces the C library's mremap with one in which this move fails.
static int move_copy_into_place(const struct mpigo_private *m) {
    return syscall(SYS_mremap, m->copy, m->size, m->size, MREMAP_MAYMOVE | MREMAP_FIXED, m->address) != -1;
}

static void in_child(void) {
    FOR_EACH(m) {
        if (m->copy == MAP_FAILED || !move_copy_into_place(m))
            mmap(m->address, m->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, m->fd, m->offset);
    }
    mappings.previous = mappings.next = &mappings; // a grandchild is copied by the kernel
    pthread_mutex_unlock(&lock);
}

static void watch_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }

struct mpigo_private *mpigo_keep_private(word address, size_t size, int fd, int64_t offset, size_t most_copied) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    struct mpigo_private *m = malloc(sizeof *m);
    if (!m) return NULL;
    pthread_mutex_lock(&lock);
    budget = most_copied;
    *m = (struct mpigo_private){mappings.previous, &mappings, (char *)address, MAP_FAILED, size, fd, offset};
    m->previous->next = m->next->previous = m;
    pthread_mutex_unlock(&lock);
    return m;
}

void mpigo_forget_private(struct mpigo_private *m) {
    if (!m) return;
    pthread_mutex_lock(&lock);
    m->previous->next = m->next;
    m->next->previous = m->previous;
    pthread_mutex_unlock(&lock);
    free(m);
}
