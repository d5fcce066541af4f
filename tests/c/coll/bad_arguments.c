/* ranks: 1 3 */
/* A bad argument raises its class before anything is sent, so the communicator stays usable. */
#include "check.h"

enum { MOST = 64 };

/* Only a root can give the same buffer twice in these calls, and it may try again on its own. */
static void root_tries_again(int size) {
    int rank = world_rank(), one = 1, sum = 0, row[MOST] = {0};
    if (rank == 0) FAILS(MPI_ERR_BUFFER, MPI_Reduce(&one, &one, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD));
    OK(MPI_Reduce(&one, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD));
    CHECK(rank != 0 || sum == size);
    if (rank == 0) FAILS(MPI_ERR_BUFFER, MPI_Scatter(row, 1, MPI_INT, row, 1, MPI_INT, 0, MPI_COMM_WORLD));
    OK(MPI_Scatter(row, 1, MPI_INT, &one, 1, MPI_INT, 0, MPI_COMM_WORLD));
    CHECK(one == 0);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    int size, a[MOST] = {0}, b[MOST], ones[MOST], negative[MOST] = {-1}, displs[MOST];
    MPI_Datatype nulls[MOST];
    MPI_Request request;
    MPI_Comm_size(world, &size);
    for (int i = 0; i < MOST; i++) ones[i] = 1, displs[i] = i, nulls[i] = MPI_DATATYPE_NULL;

    FAILS(MPI_ERR_ROOT, MPI_Bcast(a, 1, MPI_INT, size, world));
    FAILS(MPI_ERR_ROOT, MPI_Ireduce(a, b, 1, MPI_INT, MPI_SUM, MPI_PROC_NULL, world, &request));
    FAILS(MPI_ERR_COUNT, MPI_Bcast(a, -1, MPI_INT, 0, world));
    FAILS(MPI_ERR_COUNT, MPI_Allgatherv(a, 1, MPI_INT, b, negative, displs, MPI_INT, world));
    FAILS(MPI_ERR_COUNT, MPI_Reduce_scatter(a, b, negative, MPI_INT, MPI_SUM, world));
    FAILS(MPI_ERR_TYPE, MPI_Bcast(a, 1, MPI_DATATYPE_NULL, 0, world));
    FAILS(MPI_ERR_TYPE, MPI_Reduce(a, b, 1, MPI_DATATYPE_NULL, MPI_SUM, 0, world));
    FAILS(MPI_ERR_TYPE, MPI_Alltoallw(a, ones, displs, nulls, b, ones, displs, nulls, world));
    FAILS(MPI_ERR_OP, MPI_Reduce(a, b, 1, MPI_INT, MPI_OP_NULL, 0, world));
    FAILS(MPI_ERR_OP, MPI_Allreduce(a, b, 1, MPI_INT, MPI_REPLACE, world));
    FAILS(MPI_ERR_OP, MPI_Allreduce(a, b, 1, MPI_FLOAT, MPI_BAND, world));
    FAILS(MPI_ERR_BUFFER, MPI_Allreduce(a, a, 1, MPI_INT, MPI_SUM, world));
    FAILS(MPI_ERR_BUFFER, MPI_Allreduce(a, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, world));
    FAILS(MPI_ERR_BUFFER, MPI_Exscan(a, a, 1, MPI_INT, MPI_SUM, world));
    FAILS(MPI_ERR_BUFFER, MPI_Alltoall(NULL, 1, MPI_INT, b, 1, MPI_INT, world));
    FAILS(MPI_ERR_ARG, MPI_Alltoallv(a, NULL, displs, MPI_INT, b, ones, displs, MPI_INT, world));
    root_tries_again(size);
    return finish();
}
