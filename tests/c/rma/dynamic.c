/* ranks: 2 */
/* also with: MPIGO_RMA_SHARED_MEMORY=0 */
/* also with: MPIGO_SHM_KERNEL_COPY=0 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* One datatype may span many attachments, more than a rank shows its host, but none that is detached. */
#include "windows.h"

enum { MANY = 400 };

static long cells[2 * MANY], values[MANY];

static void scatter(int n) {
    MPI_Win win;
    MPI_Aint mine, theirs;
    MPI_Datatype even;
    int other = 1 - world_rank();
    memset(cells, 0, sizeof cells);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    for (int i = n - 1; i >= 0; i--) OK(MPI_Win_attach(win, &cells[2 * i], sizeof(long)));
    OK(MPI_Win_attach(win, &cells[1], sizeof(long)));
    MPI_Get_address(cells, &mine);
    MPI_Sendrecv(&mine, 1, MPI_AINT, other, 0, &theirs, 1, MPI_AINT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_vector(n, 1, 2, MPI_LONG, &even), MPI_Type_commit(&even);

    MPI_Win_lock(MPI_LOCK_SHARED, other, 0, win);
    OK(MPI_Accumulate(values, n, MPI_LONG, other, theirs, 1, even, MPI_SUM, win));
    OK(MPI_Accumulate(values, 3, MPI_LONG, other, theirs, 3, MPI_LONG, MPI_SUM, win));
    OK(MPI_Win_unlock(other, win));
    MPI_Barrier(MPI_COMM_WORLD);

    OK(MPI_Win_detach(win, &cells[2 * (n - 1)]));
    MPI_Win_fence(0, win);
    int at_call = MPI_Accumulate(values, n, MPI_LONG, other, theirs, 1, even, MPI_SUM, win), at_fence = MPI_Win_fence(0, win);
    FAILS(MPI_ERR_RMA_RANGE, at_call + at_fence);

    CHECK(cells[0] == 2 && cells[1] == 2 && cells[2] == 5);
    for (int i = 3; i < 2 * n; i++) CHECK(cells[i] == (i % 2 ? 0 : i / 2 + 1));
    MPI_Type_free(&even);
    OK(MPI_Win_free(&win));
}

int main(void) {
    MPI_Init(NULL, NULL);
    for (int i = 0; i < MANY; i++) values[i] = i + 1;
    scatter(4), scatter(MANY);
    return finish();
}
