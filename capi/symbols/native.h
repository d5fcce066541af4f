// The answers that never change, which C gives by itself. A short cut returns 0 to leave a call
// to Go, which names the error; a native procedure never crosses.
#include "../host/call.h"

#include <time.h>

#define WEAK_ALIAS(name) extern __typeof__(P##name) name __attribute__((weak, alias("P" #name)))

static inline int is_place_of(const struct mpigo_place *place, word comm) { return __atomic_load_n(&place->comm, __ATOMIC_ACQUIRE) == comm; }

static inline const struct mpigo_place *place_of(word comm) {
    comm &= mpigo_state.handle_mask;
    if (!comm || mpigo_state.traced) return NULL;
    for (int i = 0; i < 2; i++)
        if (is_place_of(&mpigo_state.predefined[i], comm)) return &mpigo_state.predefined[i];
    const struct mpigo_place *page = __atomic_load_n(&mpigo_state.places[(comm >> MPIGO_SLOT_BITS) % (1 << MPIGO_PAGE_BITS)], __ATOMIC_ACQUIRE);
    word slot = comm % (1 << MPIGO_SLOT_BITS);
    return page && is_place_of(&page[slot], comm) ? &page[slot] : NULL;
}

static inline int short_Comm_rank(word comm, word rank) {
    const struct mpigo_place *place = place_of(comm);
    if (!place || !rank) return 0;
    *(int *)rank = place->rank;
    return 1;
}

static inline int short_Comm_size(word comm, word size) {
    const struct mpigo_place *place = place_of(comm);
    if (!place || !size) return 0;
    *(int *)size = place->size;
    return 1;
}

// These two start no runtime, so they also work in constructors and in a forked child.
static inline word report_phase(word flag, int phase, const char *name) {
    if (!flag) return mpigo_null_argument(name);
    *(int *)flag = __atomic_load_n(&mpigo_state.phase, __ATOMIC_ACQUIRE) >= phase;
    return 0;
}
static inline word native_Initialized(word flag) { return report_phase(flag, MPIGO_INITIALIZED, "MPI_Initialized"); }
static inline word native_Finalized(word flag) { return report_phase(flag, MPIGO_FINALIZED, "MPI_Finalized"); }

static inline double seconds(int (*read)(clockid_t, struct timespec *)) {
    struct timespec t;
    read(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}
static inline double native_Wtime(void) { return seconds(clock_gettime); }
static inline double native_Wtick(void) { return seconds(clock_getres); }

static inline word native_Aint_add(word base, word displacement) { return base + displacement; }
static inline word native_Aint_diff(word a, word b) { return a - b; }
