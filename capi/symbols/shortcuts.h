// The calls whose whole cost would be the crossing into Go. A short cut reads tables that Go
// fills, and returns 0 to fall through to Go; a native procedure never crosses.
#include "../host/call.h"
#include "quiet.h"
#include "receives.h"
#include "sent.h"
#include "windows.h"

#include <time.h>

#define WEAK_ALIAS(name) extern __typeof__(P##name) name __attribute__((weak, alias("P" #name)))

static inline int recall(enum mpigo_question question, word handle, word out, int wide) {
    handle &= mpigo_state.handle_mask;
    const struct mpigo_answer *answer = &mpigo_state.answers[question][mpigo_answer_slot(handle)];
    if (__atomic_load_n(&answer->handle, __ATOMIC_ACQUIRE) != handle || !handle || !out) return 0;
    if (wide) *(int64_t *)out = answer->value;
    else *(int *)out = answer->value;
    return 1;
}

static inline int short_Comm_rank(word comm, word rank) { return recall(MPIGO_COMM_RANK, comm, rank, 0); }
static inline int short_Comm_size(word comm, word size) { return recall(MPIGO_COMM_SIZE, comm, size, 0); }
static inline int short_Type_size(word type, word size) { return recall(MPIGO_TYPE_SIZE, type, size, 0); }
static inline int short_Type_size_c(word type, word size) { return recall(MPIGO_TYPE_SIZE, type, size, 1); }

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
