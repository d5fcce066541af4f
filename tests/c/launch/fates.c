/* Every rank checks a sum, and then the last meets the fate that the argument names while the others wait. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *fate = argc > 1 ? argv[1] : "";
    int rank, size, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (sum != size * (size - 1) / 2) return 99;
    if (rank == size - 1) {
        printf("%d ranks agree\n", size);
        if (!strcmp(fate, "kill")) raise(SIGKILL);
        if (!strcmp(fate, "crash")) raise(SIGSEGV);
        if (!strcmp(fate, "abort")) MPI_Abort(MPI_COMM_WORLD, 7);
        if (!strcmp(fate, "leave")) exit(0);
        if (!strcmp(fate, "fail")) exit(3);
        if (!strcmp(fate, "linger")) sleep(600);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (strcmp(fate, "late")) return 0;
    if (rank == size - 1) return 5;
    usleep(200 * 1000);
    puts("results written");
    return 0;
}
