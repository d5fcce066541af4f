/* ranks: 1 */
/* Under an initial error handler that returns, calls at the wrong time say so. */
#include "says.h"

int main(void) {
    int n;
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Request sends[2];
    setenv("MPIGO_INITIAL_ERRHANDLER", "mpi_errors_return", 1);
    SAYS(MPI_ERR_OTHER, "before MPI_Init", MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    SAYS(MPI_ERR_OTHER, "before MPI_Init", MPI_Finalize());
    SAYS(MPI_ERR_INFO, "MPI_INFO_NULL", MPI_Info_get_nkeys(MPI_INFO_NULL, &n));
    OK(MPI_Init(NULL, NULL));
    CHECK(!MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler) && handler == MPI_ERRORS_RETURN);
    SAYS(MPI_ERR_OTHER, "already initialised", MPI_Init(NULL, NULL));
    OK(MPI_Sendrecv_replace(&n, 0, MPI_INT, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    for (int i = 0; i < 2; i++) {
        OK(MPI_Isend(&n, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, sends + i));
        OK(MPI_Recv(&n, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    }
    OK(MPI_Wait(sends, MPI_STATUS_IGNORE));
    CHECK(!MPI_Comm_size(MPI_COMM_WORLD, &n) && !MPI_Finalize());
    SAYS(MPI_ERR_OTHER, "after MPI_Finalize", MPI_Wait(sends + 1, MPI_STATUS_IGNORE));
    SAYS(MPI_ERR_OTHER, "after MPI_Finalize", MPI_Comm_size(MPI_COMM_WORLD, &n));
    SAYS(MPI_ERR_OTHER, "after MPI_Finalize", MPI_Finalize());
    SAYS(MPI_ERR_OTHER, "cannot follow", MPI_Init(NULL, NULL));
    puts("ok");
    return 0;
}
