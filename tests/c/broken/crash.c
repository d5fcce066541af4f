/* Rank 1 crashes or errs. A comment that starts with @ marks a line for the test to look for. */
#include "scenes.h"

#include <assert.h>
#include <signal.h>

static int *volatile nowhere;

static __attribute__((noinline)) void scribble(void) {
    *nowhere = 1; /* @scribble */
}

static void scribbling_sum(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)in, (void)inout, (void)count, (void)type;
    scribble(); /* @operation */
}

static __attribute__((noinline)) int descend(int depth) {
    volatile int room[256] = {depth};
    return room[0] < 0 ? 0 : descend(depth + 1) + room[1]; /* @descend */
}

static void own_handler(int number) { _exit(number == SIGSEGV ? 42 : 1); }

int main(int argc, char **argv) {
    int two[2] = {0};
    if (argc > 1 && !strcmp(argv[1], "handled")) signal(SIGSEGV, own_handler);
    begin(argc, argv);
    if (rank == 0) MPI_Send(two, 2, MPI_INT, next, 7, WORLD);
    if (rank == size - 1) {
        SCENE("segv") scribble(); /* @main */
        SCENE("handled") scribble();
        SCENE("assert") assert(rank < 0); /* @assert */
        SCENE("overflow") value = descend(0);
        SCENE("truncate") MPI_Recv(two, 1, MPI_INT, 0, 7, WORLD, IGNORE); /* @truncate */
        SCENE("buffer") MPI_Recv((void *)4096, 2, MPI_INT, 0, 7, WORLD, IGNORE); /* @buffer */
        SCENE("operation") {
            MPI_Op op;
            MPI_Op_create(scribbling_sum, 1, &op);
            MPI_Reduce_local(&two[0], &two[1], 1, MPI_INT, op); /* @reduce */
        }
    }
    return finish();
}
