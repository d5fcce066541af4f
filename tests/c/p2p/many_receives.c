/* ranks: 2 */
/* Receives keep their order, however many there are, and each is checked. */
#include "check.h"

enum { MANY = 1000 };

int main(void) {
    static int got[MANY];
    static MPI_Request requests[MANY];
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int peer = 1 - world_rank(), cancelled;
    for (int i = 0; i < MANY; i++) {
        int source = i % 301 == 7 ? MPI_ANY_SOURCE : peer;
        if (i % 407 == 9) OK(MPI_Irecv_c(&got[i], sizeof(int), MPI_BYTE, source, 0, comm, &requests[i]));
        else OK(MPI_Irecv(&got[i], 1, MPI_INT, source, 0, comm, &requests[i]));
    }
    for (int i = 0; i < MANY; i++) MPI_Send(&i, 1, MPI_INT, peer, 0, comm);
    OK(MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE));
    for (int i = 0; i < MANY; i++) CHECK(got[i] == i);

    FAILS(MPI_ERR_RANK, MPI_Irecv(got, 1, MPI_INT, 2, 0, comm, requests));
    FAILS(MPI_ERR_TAG, MPI_Irecv(got, 1, MPI_INT, peer, -7, comm, requests));
    FAILS(MPI_ERR_COUNT, MPI_Irecv(got, -1, MPI_INT, peer, 0, comm, requests));
    FAILS(MPI_ERR_BUFFER, MPI_Irecv(NULL, 1, MPI_INT, peer, 0, comm, requests));
    FAILS(MPI_ERR_ARG, MPI_Irecv(got, 1, MPI_INT, peer, 0, comm, NULL));

    MPI_Status status;
    MPI_Comm freed = comm;
    OK(MPI_Irecv(got, 1, MPI_INT, peer, 0, comm, requests));
    MPI_Comm_free(&comm);
    FAILS(MPI_ERR_COMM, MPI_Irecv(got, 1, MPI_INT, peer, 0, freed, &requests[1]));
    MPI_Cancel(requests), MPI_Wait(requests, &status), MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
    return finish();
}
