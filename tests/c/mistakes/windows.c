/* Mistakes in one-sided calls. */
#include "mistakes.h"

static MPI_Win win;
static int one = 1;

static void open_window(void) {
    int *memory;
    MPI_Win_allocate(8 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &win);
    memset(memory, 0, 8 * sizeof(int));
    MPI_Barrier(WORLD);
}

static void fenced(void (*operations)(void)) {
    open_window();
    MPI_Win_fence(0, win);
    operations();
    MPI_Win_fence(0, win); /* @result_changed */
    MPI_Win_free(&win);
}

static void two_origins(void) {
    if (rank == 1) MPI_Accumulate(&one, 1, MPI_INT, 0, 2, 1, MPI_INT, MPI_SUM, win); /* @between_fences */
    if (rank == 2 && wrong) MPI_Put(&one, 1, MPI_INT, 0, 2, 1, MPI_INT, win); /* @between_fences */
    if (rank == 2 && !wrong) MPI_Accumulate(&one, 1, MPI_INT, 0, 2, 1, MPI_INT, MPI_SUM, win);
}

static void other_type(void) {
    MPI_Put(&one, 1, MPI_INT, 0, rank, 1, wrong ? MPI_FLOAT : MPI_INT, win); /* @target_type */
}

static void change_result(void) {
    static int got[2];
    MPI_Get(got, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* @result_changed */
    got[wrong ? 0 : 1] = 7;
}

static void between_fences(void) { fenced(two_origins); }
static void target_type(void) { fenced(other_type); }
static void result_changed(void) { fenced(change_result); }

static void unflushed(void) {
    int got;
    open_window();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* @unflushed */
    if (wrong) MPI_Win_flush_local(0, win);
    else MPI_Win_flush(0, win);
    MPI_Get(&got, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* @unflushed */
    MPI_Win_unlock(0, win);
    MPI_Win_free(&win);
}

static void exposure(void) {
    MPI_Group all, others;
    open_window();
    MPI_Comm_group(WORLD, &all);
    if (rank == 0) {
        MPI_Group_excl(all, 1, &rank, &others);
        MPI_Win_post(others, 0, win), MPI_Win_wait(win);
    } else {
        MPI_Group_incl(all, 1, (int[]){0}, &others);
        MPI_Win_start(others, 0, win);
        MPI_Put(&one, 1, MPI_INT, 0, wrong ? 0 : rank, 1, MPI_INT, win); /* @exposure */
        MPI_Win_complete(win);
    }
    MPI_Group_free(&others), MPI_Group_free(&all);
    MPI_Win_free(&win);
}

static void shared_locks(void) {
    open_window();
    MPI_Win_lock_all(0, win);
    if (rank == 2 && !wrong) MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, IGNORE);
    if (rank != 0) MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* @shared_locks */
    MPI_Win_unlock_all(win);
    if (rank == 1 && !wrong) MPI_Send(NULL, 0, MPI_INT, 2, 0, WORLD);
    MPI_Win_free(&win);
}

static void assertion(void) {
    open_window();
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Put(&one, 1, MPI_INT, 0, rank, 1, MPI_INT, win); /* @assertion */
    MPI_Win_fence(wrong ? MPI_MODE_NOPRECEDE : MPI_MODE_NOSUCCEED, win); /* @assertion */
    MPI_Win_free(&win);
}

static void window_freed(void) {
    int *memory = malloc(64);
    MPI_Win_create(memory, 64, 1, MPI_INFO_NULL, WORLD, &win); /* @window_freed */
    MPI_Win_fence(0, win);
    if (wrong) free(memory); /* @window_freed */
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    if (!wrong) free(memory);
}

int main(int argc, char **argv) {
    static const struct test_case cases[] = {
        {"between_fences", between_fences}, {"target_type", target_type}, {"result_changed", result_changed}, {"unflushed", unflushed},
        {"exposure", exposure}, {"shared_locks", shared_locks}, {"assertion", assertion}, {"window_freed", window_freed}, {0}};
    return run_cases(cases, argc, argv);
}
