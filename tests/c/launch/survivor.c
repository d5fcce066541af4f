/* The last rank exits with 3 and without MPI_Finalize, after SIGTERM if there is an argument. The others are outside MPI
   for longer than a network takes to report that, and then write their results. */
#include "events.h"

static volatile sig_atomic_t warned;
static void warn(int number) { warned = number; }

int main(int argc, char **argv) {
    int size, leaver = getpid(), one = 1, all;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int rank = world_rank();
    signal(SIGTERM, warn);
    MPI_Bcast(&leaver, 1, MPI_INT, size - 1, MPI_COMM_WORLD);
    MPI_Reduce(&one, &all, 1, MPI_INT, MPI_SUM, size - 1, MPI_COMM_WORLD);
    if (rank == size - 1) puts("running");
    while (argc > 1 && !warned) usleep(1000);
    if (rank == size - 1) return 3;
    await_exit(leaver);
    for (int i = 0; i < 150; i++) usleep(10000);
    MPI_Sendrecv(&rank, 1, MPI_INT, !rank, 0, &all, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 0) puts("saved");
    return argc > 1 ? 0 : MPI_Finalize();
}
