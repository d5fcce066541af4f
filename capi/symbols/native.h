// What C does by itself: the answers that never change, and windows.h's copies. A short cut returns 0 to leave a call
// to Go, which names the error; a native procedure never crosses.
#include "../host/call.h"
#include "../host/windows.h"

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

static inline int measures_of(const struct mpigo_measures *m, word datatype) { return __atomic_load_n(&m->datatype, __ATOMIC_ACQUIRE) == datatype; }

// Outside the world model, only Go knows whether a call is allowed.
static inline const struct mpigo_measures *find_measures(word datatype) {
    datatype &= mpigo_state.handle_mask;
    if (!datatype || mpigo_state.traced || __atomic_load_n(&mpigo_state.phase, __ATOMIC_ACQUIRE) != MPIGO_INITIALIZED) return NULL;
    const struct mpigo_measures *named = &mpigo_state.named[(uint8_t)(datatype + ((uint32_t)(datatype >> 8) * 0x9e3779b1u >> 24))];
    if (measures_of(named, datatype)) return named;
    const struct mpigo_measures *page = __atomic_load_n(&mpigo_state.measures[(datatype >> MPIGO_SLOT_BITS) % (1 << MPIGO_PAGE_BITS)], __ATOMIC_ACQUIRE);
    word slot = datatype % (1 << MPIGO_SLOT_BITS);
    return page && measures_of(&page[slot], datatype) ? &page[slot] : NULL;
}

#define SHORT_SIZE(name, count_type)                                        \
    static inline int short_##name(word datatype, word size) {              \
        const struct mpigo_measures *m = find_measures(datatype);           \
        if (!m || !size || m->size != (count_type)m->size) return 0;        \
        *(count_type *)size = (count_type)m->size;                          \
        return 1;                                                           \
    }
SHORT_SIZE(Type_size, int)
SHORT_SIZE(Type_size_c, int64_t)

static inline int short_Type_get_extent(word datatype, word lb, word extent) {
    const struct mpigo_measures *m = find_measures(datatype);
    if (!m || !lb || !extent) return 0;
    *(int64_t *)lb = m->lb;
    *(int64_t *)extent = m->extent;
    return 1;
}
#define short_Type_get_extent_c short_Type_get_extent

#define SHORT_COPY(name, count_type, put)                                                                                             \
    static inline int short_##name(word origin, word count, word type, word rank, word disp, word target_count, word target_type, word win) { \
        int alike = (count_type)count == (count_type)target_count && !((type ^ target_type) & mpigo_state.handle_mask);                   \
        return alike && mpigo_copy_directly(origin, (count_type)count, type, rank, disp, win, put);                                       \
    }
SHORT_COPY(Put, int, 1)
SHORT_COPY(Put_c, int64_t, 1)
SHORT_COPY(Get, int, 0)
SHORT_COPY(Get_c, int64_t, 0)

static inline int short_Win_flush_local(word rank, word win) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return mpigo_may_flush_directly(rank, win);
}

// A put is complete at its target only when no later load can pass it.
static inline int short_Win_flush(word rank, word win) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return mpigo_may_flush_directly(rank, win);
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
