/* A PMPI tool, to be linked as a library. */
#include <mpi.h>
#include <stdio.h>

int MPI_Finalize(void) {
    puts("the tool saw MPI_Finalize");
    return PMPI_Finalize();
}
