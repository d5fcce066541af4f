/* Prints the nanoseconds of one call that goes through Go: half of a send to oneself and its receive. */
#include <mpi.h>
#include <stdio.h>

enum { SAMPLES = 300, PAIRS = 5000 };

int main(void) {
    double value = 1, best = 1e9;
    MPI_Init(NULL, NULL);
    for (int sample = 0; sample < SAMPLES; sample++) {
        double began = MPI_Wtime();
        for (int i = 0; i < PAIRS; i++) {
            MPI_Send(&value, 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
            MPI_Recv(&value, 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        double took = MPI_Wtime() - began;
        if (took < best) best = took;
    }
    printf("%.1f\n", best * 1e9 / (2 * PAIRS));
    return MPI_Finalize();
}
