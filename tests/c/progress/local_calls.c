/* ranks: 2 */
/* also with: MPIGO_PROVIDER=tcp */
/* A rank that computes, and often makes a call that needs no other rank, is never outside MPI for long. Its peers still need not wait. */
#include "events.h"

enum { COUNT = 1 << 18 };
static double data[2 * COUNT];

static void compute_until(const char *flag, MPI_Datatype type) {
    MPI_Aint address;
    for (int size; unlink(flag) != 0; usleep(500))
        if (type == MPI_DATATYPE_NULL) MPI_Get_address(data, &address); /* which may be called at any time */
        else MPI_Pack_size(1, type, MPI_COMM_SELF, &size);
}

int main(void) {
    MPI_Datatype strided;
    MPI_Request request;
    MPI_Win win;
    int cell = 7;
    MPI_Init(NULL, NULL);
    MPI_Type_vector(COUNT, 1, 2, MPI_DOUBLE, &strided);
    MPI_Type_commit(&strided);
    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (world_rank() == 0) {
        MPI_Isend(data, 1, strided, 1, 0, MPI_COMM_WORLD, &request);
        compute_until("first", MPI_DATATYPE_NULL);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        data[2 * COUNT - 2] = 5;
        MPI_Isend(data, 1, strided, 1, 0, MPI_COMM_WORLD, &request);
        compute_until("received", strided);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        compute_until("fetched", strided);
    } else {
        int one = 1, old;
        MPI_Recv(data, COUNT, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        raise_flag("first");
        MPI_Recv(data, COUNT, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        raise_flag("received");
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Fetch_and_op(&one, &old, MPI_INT, 0, 0, MPI_SUM, win);
        MPI_Win_unlock(0, win);
        raise_flag("fetched");
        CHECK(data[COUNT - 1] == 5 && old == 7);
    }
    MPI_Win_free(&win);
    return finish();
}
