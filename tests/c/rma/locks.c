/* ranks: 4 */
/* also with: MPIGO_RMA_SHARED_MEMORY=0 */
/* also with: MPIGO_SHM_KERNEL_COPY=0 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* Locks exclude what they should, and a rank that polls a window lets the others get on. */
#include "windows.h"

enum { ROUNDS = 60 };

/* Writers add one to both halves of a pair in two steps; readers must never see them differ. */
static void contend(const struct window *w) {
    for (int i = 0; i < ROUNDS; i++) {
        int pair[2], target = i % 2, writes = (i / 2 + w->rank) % 3 == 0, all = !writes && i % 4 < 2;
        if (all) MPI_Win_lock_all(0, w->win);
        else MPI_Win_lock(writes ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, 0, w->win);
        for (int half = 0; half < 2; half++) {
            MPI_Get(&pair[half], 1, MPI_INT, target, w->starts[target] + 4 * half, 1, MPI_INT, w->win);
            MPI_Win_flush(target, w->win);
            if (!writes) continue;
            pair[half]++;
            MPI_Put(&pair[half], 1, MPI_INT, target, w->starts[target] + 4 * half, 1, MPI_INT, w->win);
        }
        if (all) MPI_Win_unlock_all(w->win);
        else MPI_Win_unlock(target, w->win);
        CHECK(pair[0] == pair[1]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, w->rank, MPI_MODE_NOCHECK, w->win);
    CHECK(*(int *)w->base == (w->rank < 2 ? ROUNDS / 6 * w->ranks : 0));
    MPI_Win_unlock(w->rank, w->win);
}

enum way { SYNC, FLUSH, FLUSH_ALL, GET, FETCH, RELOCK, WAYS };

static int look(const struct window *w, enum way way) {
    int value = ((volatile int *)w->base)[2];
    MPI_Aint mine = w->starts[w->rank] + 8;
    if (way == SYNC) MPI_Win_sync(w->win);
    if (way == FLUSH) MPI_Win_flush(w->rank, w->win);
    if (way == FLUSH_ALL) MPI_Win_flush_all(w->win);
    if (way == GET) MPI_Get(&value, 1, MPI_INT, w->rank, mine, 1, MPI_INT, w->win);
    if (way == FETCH) MPI_Fetch_and_op(NULL, &value, MPI_INT, w->rank, mine, MPI_NO_OP, w->win);
    if (way == GET || way == FETCH) MPI_Win_flush_local(w->rank, w->win);
    if (way == RELOCK) MPI_Win_unlock_all(w->win), MPI_Win_lock_all(MPI_MODE_NOCHECK, w->win);
    return value;
}

/* A token goes round while each rank calls nothing but operations on its own memory. */
static void pass_token(const struct window *w) {
    MPI_Win_lock_all(MPI_MODE_NOCHECK, w->win);
    for (int lap = 1; lap <= WAYS; lap++) {
        while (w->rank > 0 && look(w, lap - 1) < lap) {}
        MPI_Accumulate(&lap, 1, MPI_INT, w->right, w->starts[w->right] + 8, 1, MPI_INT, MPI_REPLACE, w->win);
        MPI_Win_flush(w->right, w->win);
        while (w->rank == 0 && look(w, lap - 1) < lap) {}
    }
    MPI_Win_unlock_all(w->win);
}

int main(void) {
    MPI_Init(NULL, NULL);
    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct window w = open_window(kind, 3 * sizeof(int));
        contend(&w), pass_token(&w);
        close_window(&w);
    }
    return finish();
}
