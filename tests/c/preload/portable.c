/* ranks: 3 */
/* Handles, constants, statuses and callbacks mean the same to every library of one ABI. It prints which library it met. */
#include "check.h"

static void add(void *in, void *inout, int *length, MPI_Datatype *type) {
    CHECK(*type == MPI_INT);
    for (int i = 0; i < *length; i++) ((int *)inout)[i] += ((int *)in)[i];
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = world_rank(), size, count, got[2] = {0, 0}, sent[3] = {rank, -1, rank};
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size == 3);

    MPI_Datatype ends;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
    MPI_Type_commit(&ends);
    MPI_Irecv(got, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(sent, 1, ends, (rank + 1) % size, 7, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Get_count(&statuses[0], MPI_INT, &count);
    CHECK(count == 2 && statuses[0].MPI_TAG == 7 && statuses[0].MPI_SOURCE == (rank + 2) % size);
    CHECK(got[0] == statuses[0].MPI_SOURCE && got[1] == got[0] && requests[0] == MPI_REQUEST_NULL);
    MPI_Type_free(&ends);

    MPI_Op op;
    int sum = rank, class;
    MPI_Op_create(add, 1, &op);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
    CHECK(sum == 3);
    MPI_Op_free(&op);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Send(sent, 1, MPI_INT, size, 0, MPI_COMM_WORLD), &class);
    CHECK(class == MPI_ERR_RANK);

    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &count);
    if (rank == 0) puts(version);
    return finish();
}
