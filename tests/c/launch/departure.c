/* The last rank exits with 0 and without MPI_Finalize, in the way that the second argument names. The first says what the others do. */
#include "events.h"

enum { LENGTH = 12000 };
static int data[LENGTH];

int main(int argc, char **argv) {
    const char *others = argv[1];
    int size, level;
    CHECK(argc == 3);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int rank = world_rank(), last = size - 1, by_exit = !strcmp(argv[2], "exit");
    int leaver = getpid(), heard = 1;
    MPI_Bcast(&leaver, 1, MPI_INT, last, MPI_COMM_WORLD);
    MPI_Reduce(&heard, data, 1, MPI_INT, MPI_SUM, last, MPI_COMM_WORLD); /* so _exit loses nothing */
    if (rank == last) {
        data[LENGTH - 1] = 7;
        if (by_exit && size > 1) MPI_Send(data, LENGTH, MPI_INT, 0, 1, MPI_COMM_WORLD);
        if (by_exit) return 0;
        _exit(0);
    }
    await_exit(leaver);
    if (rank == 0 && by_exit) {
        MPI_Recv(data, LENGTH, MPI_INT, last, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(data[LENGTH - 1] == 7);
    }
    if (size > 2) { /* a long wait for a rank that is still there */
        if (rank == 1) usleep(1500000), MPI_Send(data, 1, MPI_INT, 0, 2, MPI_COMM_WORLD);
        if (rank == 0) MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0) puts("work done");
    if (!strcmp(others, "leave")) return 0;
    if (!strcmp(others, "receive") && rank == 0) MPI_Recv(data, 1, MPI_INT, last, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!strcmp(others, "receive")) pause();
    for (int found = 0; !strcmp(others, "poll") && !found; usleep(1000)) MPI_Iprobe(last, 3, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    if (!strcmp(others, "any") && rank == 0) MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!strcmp(others, "ssend") && rank == 0) MPI_Ssend(data, 1, MPI_INT, last, 3, MPI_COMM_WORLD);
    if (!strcmp(others, "reduce")) MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0, found; !strcmp(others, "late") && rank == 0 && i < 30; i++) { /* the others' MPI_Finalize finds the last rank gone */
        usleep(100000);
        MPI_Iprobe(1, 3, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    if (rank == 0) puts("finalised");
    return 0;
}
