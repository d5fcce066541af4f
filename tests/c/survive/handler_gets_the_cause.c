/* ranks: 1 */
/* Where a call returns MPI_ERR_IN_STATUS, its error handler is given the code of the request that has failed. */
#include "check.h"
#include <mpi-ext.h>

static int given;
static void note(MPI_Comm *comm, int *code, ...) { (void)comm, given = *code; }

int main(void) {
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Status status;
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_create_errhandler(note, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, comm, &request);
    MPIX_Comm_revoke(comm);
    FAILS(MPI_ERR_IN_STATUS, MPI_Waitall(1, &request, &status));
    CHECK(given == MPIX_ERR_REVOKED && status.MPI_ERROR == given);
    return finish();
}
