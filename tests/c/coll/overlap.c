/* ranks: 2 5 */
/* Collectives that overlap, start in any order, or outlive their arguments and communicator. */
#include "check.h"

int main(int argc, char **argv) {
    enum { MANY = 100, LONG = 100000 };
    static double data[LONG];
    MPI_Init(&argc, &argv);
    int rank = world_rank(), size, sums[MANY];
    MPI_Comm comm;
    MPI_Request requests[MANY];
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_size(comm, &size);

    for (int i = 0; i < MANY; i++) {
        sums[i] = i;
        MPI_Iallreduce(MPI_IN_PLACE, &sums[i], 1, MPI_INT, MPI_SUM, comm, &requests[i]);
        if (i % 10 == 0) MPI_Barrier(comm);
    }
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MANY; i++) CHECK(sums[i] == i * size);

    for (int i = 0; i < 2; i++) MPI_Allreduce_init(MPI_IN_PLACE, &sums[i + 1], 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[i]);
    MPI_Start(&requests[rank % 2]);
    MPI_Start(&requests[1 - rank % 2]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(sums[1] == size * size && sums[2] == 2 * size * size);
    for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);

    MPI_Ibarrier(comm, requests);
    for (int done = 0; !done;) MPI_Request_get_status(requests[0], &done, MPI_STATUS_IGNORE);
    MPI_Request_free(requests);

    /* A rank that waits in shared memory still serves a send that another needs first. */
    if (rank == 0) MPI_Isend(data, LONG, MPI_DOUBLE, 1, 0, comm, requests);
    if (rank == 1) MPI_Recv(data, LONG, MPI_DOUBLE, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    if (rank == 0) MPI_Wait(requests, MPI_STATUS_IGNORE);

    /* One side's datatype has gaps and the other's has none. */
    MPI_Datatype every_other;
    MPI_Type_vector(LONG / 2, 1, 2, MPI_DOUBLE, &every_other);
    MPI_Type_commit(&every_other);
    for (int i = 0; i < LONG; i++) data[i] = rank == 0 ? i : -1;
    MPI_Ibcast(data, rank == 0 ? 1 : LONG / 2, rank == 0 ? every_other : MPI_DOUBLE, 0, comm, requests);
    MPI_Type_free(&every_other);
    MPI_Comm_free(&comm);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    for (int i = 0; rank != 0 && i < LONG; i++) CHECK(data[i] == (i < LONG / 2 ? 2 * i : -1));
    return finish();
}
