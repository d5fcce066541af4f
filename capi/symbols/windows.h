// Short cuts for windows that are mapped into this process: a put or a get is a copy, and a flush
// a fence. Whatever is not plainly right falls through to Go, which names the error.
#include "../host/windows.h"

#include <string.h>

// A prime, so that the call which goes to Go is not always the same one of a program's loop.
enum { CALLS_PER_CROSSING = 127 };

static inline int may_stay_in_c(void) {
    unsigned left = __atomic_load_n(&mpigo_windows.calls_left, __ATOMIC_RELAXED);
    __atomic_store_n(&mpigo_windows.calls_left, left ? left - 1 : CALLS_PER_CROSSING - 1, __ATOMIC_RELAXED);
    return left != 0;
}

static inline const struct mpigo_target *open_target(word window, int rank) {
    window &= mpigo_state.handle_mask;
    const struct mpigo_target *t = &mpigo_windows.targets[((uint32_t)window * 0x9e3779b1u + (uint32_t)rank) % MPIGO_TARGET_SLOTS];
    return window && t->window == window && t->rank == rank && t->generation == mpigo_windows.generation ? t : NULL;
}

static inline __attribute__((always_inline)) int copy_directly(int put, word local, int64_t count, word datatype, int rank, word disp,
                                                               int64_t target_count, word target_datatype, word window) {
    const struct mpigo_target *t = open_target(window, rank);
    if (!t || count != target_count || (datatype ^ target_datatype) & mpigo_state.handle_mask) return 0;
    datatype &= mpigo_state.handle_mask;
    const struct mpigo_element *element = &mpigo_windows.elements[mpigo_answer_slot(datatype)];
    if (element->datatype != datatype || !datatype) return 0;
    if ((intptr_t)local < 4096) return 0; // NULL, or MPI_IN_PLACE under any ABI
    word offset, size;
    if (__builtin_mul_overflow(disp, t->unit, &offset) || __builtin_mul_overflow((word)count, element->size, &size)) return 0;
    if (offset > t->size || size > t->size - offset || !may_stay_in_c()) return 0;
    if (put) memmove((void *)(t->base + offset), (void *)local, size);
    else memmove((void *)local, (void *)(t->base + offset), size);
    return 1;
}

#define SHORT_COPY(name, put, count_type)                                                                                         \
    static inline int short_##name(word local, word count, word datatype, word rank, word disp, word target_count,                \
                                   word target_datatype, word window) {                                                           \
        return copy_directly(put, local, (count_type)count, datatype, rank, disp, (count_type)target_count, target_datatype, window); \
    }
SHORT_COPY(Put, 1, int)
SHORT_COPY(Put_c, 1, int64_t)
SHORT_COPY(Get, 0, int)
SHORT_COPY(Get_c, 0, int64_t)

static inline int short_Win_flush_local(word rank, word window) {
    const struct mpigo_target *t = open_target(window, rank);
    if (!t || !t->locked || !may_stay_in_c()) return 0;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return 1;
}

static inline int short_Win_flush_local_all(word window) {
    window &= mpigo_state.handle_mask;
    const struct mpigo_window *w = &mpigo_windows.windows[window % MPIGO_WINDOW_SLOTS];
    if (!window || w->window != window || w->generation != mpigo_windows.generation || !may_stay_in_c()) return 0;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return 1;
}

// A put is complete at its target only when no later load can pass it.
static inline int fenced(int flushed) {
    if (flushed) __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return flushed;
}
static inline int short_Win_flush(word rank, word window) { return fenced(short_Win_flush_local(rank, window)); }
static inline int short_Win_flush_all(word window) { return fenced(short_Win_flush_local_all(window)); }
