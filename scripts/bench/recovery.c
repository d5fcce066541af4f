/* Prints the milliseconds from a rank's kill until every survivor has finished an allreduce on a smaller communicator. */
#include <mpi.h>
#include <mpi-ext.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

static double now(void) { /* one clock for all ranks, which MPI_Wtime need not be */
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

int main(void) {
    MPI_Comm all, rest;
    int rank, size, one = 1, sum = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_WORLD, &all);
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    for (int i = 0; i < 10; i++) MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, all);
    double kill_time = now() + 100;
    MPI_Bcast(&kill_time, 1, MPI_DOUBLE, 0, all);
    do {
        if (rank == size - 1 && now() >= kill_time) raise(SIGKILL);
    } while (MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, all) == MPI_SUCCESS);
    MPIX_Comm_revoke(all);
    MPIX_Comm_shrink(all, &rest);
    int error = MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, rest);
    double took = now() - kill_time, longest;
    MPI_Reduce(&took, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, rest);
    if (rank == 0 && !error && sum == size - 1) printf("recovered %.3f\n", longest);
    fflush(stdout);
    return MPI_Finalize();
}
