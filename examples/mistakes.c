/* Gives the right answer on this machine, with short rows. Run it under mpiexec --check. */
#include <mpi.h>
#include <stdio.h>

int main(void) {
    int rank, size;
    double row[4] = {0}, halo[4];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 10; step++) {
        MPI_Send(row, 4, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD);
        MPI_Recv(halo, 5, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0) printf("the halo starts with %g\n", halo[0]);
    return MPI_Finalize();
}
