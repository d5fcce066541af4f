/* A library with a function whose name is also a Fortran spelling, as Rmpi has. loader.c opens it. */
#include "check.h"

int mpi_comm_rank(void) { return 40 + world_rank(); }

__attribute__((constructor)) static void use_own_function(void) {
    MPI_Init(NULL, NULL);
    CHECK(mpi_comm_rank() == 40 + world_rank());
    finish();
    exit(0);
}
