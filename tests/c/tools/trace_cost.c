/* Prints the nanoseconds of a message to this rank itself: two calls and two ends, or six events. */
#include "check.h"

int main(void) {
    enum { BATCHES = 21, ROUNDS = 20000 };
    double best = 1e9, out = 0, in;
    MPI_Init(NULL, NULL);
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = MPI_Wtime();
        for (int i = 0; i < ROUNDS; i++) {
            MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
            MPI_Recv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        double took = (MPI_Wtime() - start) / ROUNDS;
        if (took < best) best = took;
    }
    printf("%.1f\n", best * 1e9);
    MPI_Finalize();
    return 0;
}
