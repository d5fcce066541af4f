/* ranks: 2 3 */
/* Operations with a request work between fences, and between MPI_Win_start and MPI_Win_complete. */
#include "check.h"

static void get_and_put(MPI_Win win, int right, int place) {
    int got = -1, rank = world_rank();
    MPI_Request requests[2];
    MPI_Rget(&got, 1, MPI_INT, right, 0, 1, MPI_INT, win, &requests[0]);
    MPI_Rput(&rank, 1, MPI_INT, right, place, 1, MPI_INT, win, &requests[1]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    CHECK(got == 100 + right);
}

int main(void) {
    int size;
    MPI_Win win;
    MPI_Group everyone;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_group(MPI_COMM_WORLD, &everyone);
    int rank = world_rank(), right = (rank + 1) % size, left = (rank + size - 1) % size, memory[] = {100 + rank, -1, -1};
    MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);

    MPI_Win_fence(0, win);
    get_and_put(win, right, 1);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK(memory[1] == left);

    MPI_Win_post(everyone, 0, win);
    MPI_Win_start(everyone, 0, win);
    get_and_put(win, right, 2);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    CHECK(memory[2] == left);

    MPI_Win_free(&win);
    MPI_Group_free(&everyone);
    return finish();
}
