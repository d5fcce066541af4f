/* ranks: 2 3 */
/* A put, a get or a flush that has been made before is checked as the first one was. */
#define _DEFAULT_SOURCE
#include "check.h"

#include <sys/mman.h>

enum { ITEMS = 16, ROUNDS = 300 };
static MPI_Win win;
static int next;

static int put(const void *origin, int count, MPI_Aint disp) { return MPI_Put(origin, count, MPI_LONG, next, disp, count, MPI_LONG, win); }

static void repeat(void) {
    for (long i = 0; i < ROUNDS; i++) {
        long sent = i * 7 + next, got = -1;
        OK(put(&sent, 1, i % ITEMS));
        OK(MPI_Win_flush(next, win));
        OK(MPI_Get(&got, 1, MPI_LONG, next, i % ITEMS, 1, MPI_LONG, win));
        OK(MPI_Win_flush_local(next, win));
        CHECK(got == sent);
    }
}

static void refuse_bad_arguments(void) {
    long two[2] = {0};
    void *closed = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *bad[] = {closed, NULL, (void *)0x4000000000000000};
    for (int i = 0; i < 3; i++) {
        repeat();
        FAILS(MPI_ERR_BUFFER, put(bad[i], 1, 0));
        FAILS(MPI_ERR_BUFFER, MPI_Get(bad[i], 1, MPI_LONG, next, 0, 1, MPI_LONG, win));
    }
    FAILS(MPI_ERR_RMA_RANGE, put(two, 2, ITEMS - 1));
    CHECK(put(two, 1, -1) != MPI_SUCCESS);
    CHECK(put(two, 1, (MPI_Aint)1 << 61) != MPI_SUCCESS);
    FAILS(MPI_ERR_COUNT, put(two, -1, 0));
    FAILS(MPI_ERR_RANK, MPI_Put(two, 1, MPI_LONG, next + 512, 0, 1, MPI_LONG, win));
}

static void refuse_without_epoch(void) {
    long one = 1;
    FAILS(MPI_ERR_RMA_SYNC, put(&one, 1, 0));
    FAILS(MPI_ERR_RMA_SYNC, MPI_Win_flush(next, win));
}

int main(void) {
    long *memory, one = 1;
    int size;
    OK(MPI_Init(NULL, NULL));
    OK(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    OK(MPI_Comm_size(MPI_COMM_WORLD, &size));
    next = (world_rank() + 1) % size;
    OK(MPI_Win_allocate(ITEMS * sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win));
    OK(MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN));

    OK(MPI_Win_lock_all(0, win));
    refuse_bad_arguments();
    OK(MPI_Win_unlock_all(win));
    refuse_without_epoch();

    OK(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win));
    repeat();
    OK(MPI_Win_unlock(next, win));
    refuse_without_epoch();

    OK(MPI_Win_fence(0, win));
    for (int i = 0; i < ITEMS; i++) OK(put(&one, 1, i));
    FAILS(MPI_ERR_RMA_SYNC, MPI_Win_flush(next, win));
    OK(MPI_Win_fence(MPI_MODE_NOSUCCEED, win));
    for (int i = 0; i < ITEMS; i++) CHECK(memory[i] == 1);
    refuse_without_epoch();

    OK(MPI_Win_free(&win));
    return finish();
}
