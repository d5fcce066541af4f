/* ranks: 2 */
/* also with: MPIGO_RMA_SHARED_MEMORY=0 */
/* also with: MPIGO_SHM_KERNEL_COPY=0 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* An access outside the window or its epoch is an error, and touches nothing. */
#include "windows.h"
#include <stdint.h>

enum { N = 20000 };

static int ones[N + 1], result[N + 1];

static void add(void *in, void *inout, int *count, MPI_Datatype *type) { (void)in, (void)inout, (void)count, (void)type; }

/* A dynamic window's target may have to be asked, and then the flush tells. */
static int flushed(const struct window *w, int error) {
    if (error || w->kind != DYNAMIC) return error;
    return MPI_Win_flush(w->right, w->win);
}

static int put(const struct window *w, int count, MPI_Aint disp) {
    return MPI_Put(ones, count, MPI_INT, w->right, w->starts[w->right] + disp, count, MPI_INT, w->win);
}

/* Lets the short cut learn of the target, and leaves it as it was. */
static void warm(const struct window *w) {
    for (int i = 0; i < 3; i++) OK(MPI_Get(&result[i], 1, MPI_INT, w->right, w->starts[w->right], 1, MPI_INT, w->win));
}

static void ranges(const struct window *w) {
    MPI_Aint start = w->starts[w->right], end = start + 4 * N;
    MPI_Datatype backwards;
    MPI_Request request;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backwards), MPI_Type_commit(&backwards);
    MPI_Win_lock_all(0, w->win);
    warm(w);
    FAILS(MPI_ERR_RMA_RANGE, flushed(w, put(w, N + 1, 0)));
    FAILS(MPI_ERR_RMA_RANGE, flushed(w, put(w, 1, 4 * N - 3)));
    FAILS(MPI_ERR_RMA_RANGE, flushed(w, put(w, 1, -1)));
    FAILS(MPI_ERR_RMA_RANGE, flushed(w, put(w, 2, INTPTR_MAX - start)));
    FAILS(MPI_ERR_RMA_RANGE, flushed(w, MPI_Put(ones, 2, MPI_INT, w->right, start, 1, backwards, w->win)));
    FAILS(MPI_ERR_RMA_RANGE, flushed(w, MPI_Get(result, N + 1, MPI_INT, w->right, start, N + 1, MPI_INT, w->win)));
    FAILS(MPI_ERR_RMA_RANGE, flushed(w, MPI_Accumulate(ones, N, MPI_INT, w->right, start + 4, N, MPI_INT, MPI_SUM, w->win)));
    FAILS(MPI_ERR_RMA_RANGE, flushed(w, MPI_Compare_and_swap(ones, result, result + 1, MPI_INT, w->right, end, w->win)));
    int error = MPI_Rget(result, 1, MPI_INT, w->right, end, 1, MPI_INT, w->win, &request);
    FAILS(MPI_ERR_RMA_RANGE, error ? error : MPI_Wait(&request, MPI_STATUS_IGNORE));
    OK(flushed(w, put(w, 0, 4 * N)));
    OK(flushed(w, MPI_Get(result, 2, MPI_INT, w->right, start + 4, 1, backwards, w->win)));
    OK(MPI_Win_unlock_all(w->win));
    MPI_Type_free(&backwards);
}

static void arguments(const struct window *w) {
    MPI_Aint start = w->starts[w->right];
    MPI_Op own;
    MPI_Op_create(add, 1, &own);
    MPI_Win_lock_all(0, w->win);
    warm(w);
    FAILS(MPI_ERR_RANK, MPI_Put(ones, 1, MPI_INT, w->ranks, 0, 1, MPI_INT, w->win));
    FAILS(MPI_ERR_COUNT, put(w, -1, 0));
    FAILS(MPI_ERR_BUFFER, MPI_Put(NULL, 1, MPI_INT, w->right, start, 1, MPI_INT, w->win));
    FAILS(MPI_ERR_TYPE, MPI_Put(ones, 1, MPI_DATATYPE_NULL, w->right, start, 1, MPI_DATATYPE_NULL, w->win));
    FAILS(MPI_ERR_TRUNCATE, MPI_Put(ones, 2, MPI_INT, w->right, start, 1, MPI_INT, w->win));
    FAILS(MPI_ERR_TRUNCATE, MPI_Get(result, 1, MPI_INT, w->right, start, 1, MPI_LONG, w->win));
    FAILS(MPI_ERR_OP, MPI_Accumulate(ones, 1, MPI_INT, w->right, start, 1, MPI_INT, own, w->win));
    FAILS(MPI_ERR_OP, MPI_Accumulate(ones, 1, MPI_INT, w->right, start, 1, MPI_INT, MPI_NO_OP, w->win));
    FAILS(MPI_ERR_OP, MPI_Accumulate(ones, 1, MPI_FLOAT, w->right, start, 1, MPI_FLOAT, MPI_BXOR, w->win));
    FAILS(MPI_ERR_TYPE, MPI_Accumulate(ones, 1, MPI_INT, w->right, start, 1, MPI_FLOAT, MPI_SUM, w->win));
    FAILS(MPI_ERR_TYPE, MPI_Compare_and_swap(ones, ones, result, MPI_FLOAT, w->right, start, w->win));
    OK(MPI_Put(ones, 1, MPI_INT, MPI_PROC_NULL, -1, 1, MPI_INT, w->win));
    OK(MPI_Win_unlock_all(w->win));
    FAILS(MPI_ERR_LOCKTYPE, MPI_Win_lock(-1, 0, 0, w->win));
    FAILS(MPI_ERR_ASSERT, MPI_Win_fence(1 << 29, w->win));
    FAILS(w->kind == DYNAMIC ? MPI_ERR_RMA_ATTACH : MPI_ERR_RMA_FLAVOR, MPI_Win_attach(w->win, w->base, 4));
    FAILS(w->kind == DYNAMIC ? MPI_ERR_BASE : MPI_ERR_RMA_FLAVOR, MPI_Win_detach(w->win, ones));
    MPI_Op_free(&own);
}

#define OUT_OF_EPOCH(call) FAILS(MPI_ERR_RMA_SYNC, call)

static void nothing_is_open(const struct window *w) {
    int flag;
    OUT_OF_EPOCH(put(w, 1, 0));
    OUT_OF_EPOCH(MPI_Win_flush(w->right, w->win));
    OUT_OF_EPOCH(MPI_Win_flush_all(w->win));
    OUT_OF_EPOCH(MPI_Win_flush_local(w->right, w->win));
    OUT_OF_EPOCH(MPI_Win_flush_local_all(w->win));
    OUT_OF_EPOCH(MPI_Win_unlock(w->right, w->win));
    OUT_OF_EPOCH(MPI_Win_unlock_all(w->win));
    OUT_OF_EPOCH(MPI_Win_complete(w->win));
    OUT_OF_EPOCH(MPI_Win_wait(w->win));
    OUT_OF_EPOCH(MPI_Win_test(w->win, &flag));
    MPI_Barrier(MPI_COMM_WORLD);
}

static void epochs(struct window *w) {
    MPI_Group other = group_of(w->right);
    MPI_Request request;
    nothing_is_open(w);

    MPI_Win_lock(MPI_LOCK_SHARED, w->right, 0, w->win);
    warm(w);
    OK(MPI_Win_flush_all(w->win));
    OUT_OF_EPOCH(MPI_Put(ones, 1, MPI_INT, w->rank, w->starts[w->rank], 1, MPI_INT, w->win));
    OUT_OF_EPOCH(MPI_Win_lock(MPI_LOCK_SHARED, w->right, 0, w->win));
    OUT_OF_EPOCH(MPI_Win_lock_all(0, w->win));
    OUT_OF_EPOCH(MPI_Win_fence(0, w->win));
    OUT_OF_EPOCH(MPI_Win_free(&w->win));
    OK(MPI_Win_unlock(w->right, w->win));
    nothing_is_open(w);

    MPI_Win_fence(0, w->win);
    warm(w);
    OUT_OF_EPOCH(MPI_Win_flush(w->right, w->win));
    OK(MPI_Rget(result, 1, MPI_INT, w->right, w->starts[w->right], 1, MPI_INT, w->win, &request));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    OUT_OF_EPOCH(MPI_Win_start(other, 0, w->win));
    OK(MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win));
    nothing_is_open(w);

    MPI_Win_post(other, 0, w->win), MPI_Win_start(other, 0, w->win);
    warm(w);
    OUT_OF_EPOCH(MPI_Win_post(other, 0, w->win));
    OUT_OF_EPOCH(MPI_Put(ones, 1, MPI_INT, w->rank, w->starts[w->rank], 1, MPI_INT, w->win));
    OK(MPI_Win_complete(w->win)), OK(MPI_Win_wait(w->win));
    nothing_is_open(w);
    MPI_Group_free(&other);
}

int main(void) {
    MPI_Init(NULL, NULL);
    for (int i = 0; i <= N; i++) ones[i] = 1;
    for (enum kind kind = 0; kind < KINDS; kind++) {
        struct window w = open_window(kind, 4 * N);
        MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
        ranges(&w), arguments(&w), epochs(&w);
        for (int i = 0; i < N; i++) CHECK(((int *)w.base)[i] == 0);
        close_window(&w);
    }

    /* One rank's mistake fails the call on all. */
    MPI_Win win;
    void *base;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    FAILS(MPI_ERR_SIZE, MPI_Win_create(ones, -world_rank(), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    FAILS(MPI_ERR_DISP, MPI_Win_create(ones, 4, world_rank(), MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    FAILS(MPI_ERR_NO_MEM, MPI_Win_allocate((MPI_Aint)world_rank() << 50, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    if (!on_one_host()) FAILS(MPI_ERR_RMA_SHARED, MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    CHECK(win == MPI_WIN_NULL);
    return finish();
}
