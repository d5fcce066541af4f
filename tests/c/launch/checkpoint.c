/* Handles SIGTERM, and takes as many seconds as its argument says to write a checkpoint. A second SIGTERM ends it. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t warned;
static void warn(int number) { warned = number; }

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = warn, .sa_flags = SA_RESETHAND}, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) puts("running");
    while (!warned) usleep(10 * 1000);
    if (rank == 0) puts("warned");
    for (int i = 0; i < 10 * atoi(argv[1]); i++) usleep(100 * 1000);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) puts("saved");
    return MPI_Finalize();
}
