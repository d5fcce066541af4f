/* Built with a vendor's header, so that the error classes and the attribute have its values. */
#include "check.h"
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#include <signal.h>

int main(void) {
    MPI_Comm rest;
    int flag = 1, size;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
#ifdef OPEN_MPI
    int *survives;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_FT, &survives, &flag);
    CHECK(flag && *survives);
#endif
    if (world_rank() == 2) raise(SIGKILL);
    FAILS(MPIX_ERR_PROC_FAILED, MPIX_Comm_agree(MPI_COMM_WORLD, &flag));
    OK(MPIX_Comm_revoke(MPI_COMM_WORLD));
    FAILS(MPIX_ERR_REVOKED, MPI_Barrier(MPI_COMM_WORLD));
    OK(MPIX_Comm_shrink(MPI_COMM_WORLD, &rest));
    MPI_Comm_size(rest, &size);
    CHECK(size == 2);
    puts("ok");
    return MPI_Finalize();
}
