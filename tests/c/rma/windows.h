/* A zeroed window of every kind, each of which reaches its targets in another way. */
#include "check.h"

enum kind { ALLOCATED, SHARED, ON_MALLOC, ON_ALLOC_MEM, ON_EITHER, DYNAMIC, KINDS };

struct window {
    MPI_Win win;
    enum kind kind;
    int rank, ranks, left, right;
    void *base;
    MPI_Aint starts[64]; /* the displacement of each rank's first byte */
};

static inline int uses_malloc(const struct window *w) {
    return w->kind == ON_MALLOC || w->kind == DYNAMIC || (w->kind == ON_EITHER && w->rank % 2);
}

static inline int on_one_host(void) {
    MPI_Comm host;
    int size, all;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &size);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    MPI_Comm_free(&host);
    return size == all;
}

/* Displacements count bytes. */
static inline struct window open_window(enum kind kind, MPI_Aint size) {
    struct window w = {.kind = kind == SHARED && !on_one_host() ? ALLOCATED : kind, .rank = world_rank()};
    MPI_Comm_size(MPI_COMM_WORLD, &w.ranks);
    w.left = (w.rank + w.ranks - 1) % w.ranks, w.right = (w.rank + 1) % w.ranks;
    if (w.kind == ALLOCATED) MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.base, &w.win);
    else if (w.kind == SHARED) MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.base, &w.win);
    else {
        if (uses_malloc(&w)) w.base = malloc(size);
        else MPI_Alloc_mem(size, MPI_INFO_NULL, &w.base);
        if (w.kind == DYNAMIC) {
            MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
            MPI_Win_attach(w.win, w.base, size);
            MPI_Get_address(w.base, &w.starts[w.rank]);
            MPI_Allgather(MPI_IN_PLACE, 1, MPI_AINT, w.starts, 1, MPI_AINT, MPI_COMM_WORLD);
        } else MPI_Win_create(w.base, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
    }
    memset(w.base, 0, size);
    MPI_Barrier(MPI_COMM_WORLD);
    return w;
}

static inline void close_window(struct window *w) {
    OK(MPI_Win_free(&w->win));
    CHECK(w->win == MPI_WIN_NULL);
    if (uses_malloc(w)) free(w->base);
    else if (w->kind != ALLOCATED && w->kind != SHARED) MPI_Free_mem(w->base);
}

/* Under MPI_Win_lock_all, makes all that any rank has done so far visible to all. */
static inline void settle(const struct window *w) {
    OK(MPI_Win_flush_all(w->win));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(w->win);
}

static inline MPI_Group group_of(int rank) {
    MPI_Group world, one;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &rank, &one);
    MPI_Group_free(&world);
    return one;
}
