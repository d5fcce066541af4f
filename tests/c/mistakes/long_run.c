/* A correct program, and one finding that repeats. Prints by how many KiB the rank has grown in the second two thirds of its run. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static long largest(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv) {
    int rank, steps = atoi(argv[1]), *memory, got;
    long before = 0;
    MPI_Win win;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    MPI_Win_lock_all(0, win);
    for (int step = 0; step < steps; step++) {
        if (step == steps / 3) before = largest();
        MPI_Datatype type;
        MPI_Request requests[2];
        MPI_Comm comm;
        char *letter = calloc(1, 1 + step % 100);
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Type_contiguous(1 + step % 100, MPI_CHAR, &type), MPI_Type_commit(&type);
        if (rank == 0) MPI_Isend(letter, 1, type, 1, step, comm, requests);
        else MPI_Irecv(letter, 1, type, MPI_ANY_SOURCE, step, comm, requests);
        MPI_Ibarrier(comm, requests + 1);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, letter, 1, MPI_CHAR, MPI_MAX, MPI_COMM_WORLD);
        MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
        MPI_Fetch_and_op(&rank, &got, MPI_INT, 0, 0, MPI_SUM, win);
        MPI_Win_flush_local(0, win);
        MPI_Type_free(&type), MPI_Comm_free(&comm);
        free(letter);
    }
    printf("grown %ld\n", largest() - before);
    MPI_Win_unlock_all(win), MPI_Win_free(&win);
    return MPI_Finalize();
}
