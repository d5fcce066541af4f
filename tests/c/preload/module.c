/* A library that opener.c opens privately, as Python opens mpi4py. */
#include "check.h"

int run(void) {
    int one = 1, sum = 0;
    MPI_Init(NULL, NULL);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sum == 2);
    return finish();
}
