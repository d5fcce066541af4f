#define _GNU_SOURCE
#include "windows.h"
#include "runtime.h"

#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

struct mpigo_windows mpigo_windows;

enum {
    // Now and then a call goes to Go all the same, which serves other ranks. A prime, so that it is not always the same call of a loop.
    CALLS_PER_CROSSING = 127,
};

struct copy {
    word origin, size;
    jmp_buf abandon;
};

static __thread struct {
    unsigned calls;
    struct copy *volatile copy;
} thread __attribute__((tls_model("initial-exec")));

// windows.go finds the slot in the same way.
static inline int find(struct mpigo_target *found, word window, int rank, word datatype) {
    window &= mpigo_state.handle_mask;
    uint32_t hash = ((uint32_t)window * 31 + (uint32_t)datatype) * 0x9e3779b1u;
    const struct mpigo_target *t = &mpigo_windows.targets[((hash >> (32 - MPIGO_TARGET_BITS)) + (uint32_t)rank) % (1 << MPIGO_TARGET_BITS)];
    uint64_t stamp = __atomic_load_n(&t->stamp, __ATOMIC_ACQUIRE);
    if (stamp <= __atomic_load_n(&mpigo_windows.forgotten, __ATOMIC_RELAXED)) return 0;
    *found = *t;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (stamp != __atomic_load_n(&t->stamp, __ATOMIC_RELAXED)) return 0;
    if (found->window != window || found->rank != rank || found->datatype != datatype) return 0;
    if (!mpigo_thread_ready || mpigo_state.traced) return 0;
    if (++thread.calls < CALLS_PER_CROSSING) return 1;
    thread.calls = 0;
    return 0;
}

int mpigo_may_flush_directly(int rank, word window) {
    struct mpigo_target t;
    return find(&t, window, rank, 0);
}

static __attribute__((noinline)) int try_copy(word to, word from, word size, word origin) {
    struct copy copy;
    copy.origin = origin;
    copy.size = size;
    if (_setjmp(copy.abandon)) return 0;
    thread.copy = &copy;
    memmove((void *)to, (void *)from, size);
    thread.copy = NULL;
    return 1;
}

void mpigo_abandon_direct_copy(void *address, void *context) {
    struct copy *copy = thread.copy;
    if (!copy || (address && (word)address - copy->origin >= copy->size)) return; // a wild address is reported as none
    thread.copy = NULL;
    pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
    _longjmp(copy->abandon, 1);
}

int mpigo_copy_directly(word origin, word count, word datatype, int rank, word disp, word window, int put) {
    struct mpigo_target t;
    datatype &= mpigo_state.handle_mask;
    if (!datatype || !find(&t, window, rank, datatype)) return 0;
    word offset, size = count * t.item_size;
    if (count > MPIGO_LONGEST_COPY || size - 1 >= MPIGO_LONGEST_COPY || __builtin_mul_overflow(disp, t.unit, &offset)) return 0;
    if (offset > t.size || size > t.size - offset) return 0;
    word target = t.base + offset;
    return put ? try_copy(target, origin, size, origin) : try_copy(origin, target, size, origin);
}
