/* ranks: 1 3 */
/* A bad argument raises its class before anything is sent, so the communicator stays usable. */
#include "check.h"

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    int a[3] = {0}, b[3], ones[] = {1, 1, 1}, negative[] = {-1, 1, 1}, displs[] = {0, 1, 2};
    MPI_Datatype nulls[] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
    MPI_Request request;

    FAILS(MPI_ERR_ROOT, MPI_Bcast(a, 1, MPI_INT, 3, world));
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
    return finish();
}
