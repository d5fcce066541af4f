/* ranks: 3 4 */
/* With MPI_ERRORS_RETURN, an error is reported in its own call and never again, at whatever point the communicator gets its cells. */
#define _DEFAULT_SOURCE
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST = 64, LONG = 2000 };
static int rank, size, in[LONG], out[LONG], ones[MOST], places[MOST], *forbidden;

static int bad_buffer(MPI_Comm comm) { return MPI_Alltoallv(rank == size - 1 ? forbidden : in, ones, places, MPI_INT, out, ones, places, MPI_INT, comm); }
static int other_count(MPI_Comm comm) { return MPI_Reduce(in, out, rank == 1 ? 6 : 5, MPI_INT, MPI_SUM, 0, comm); }
static int much_longer(MPI_Comm comm) { return MPI_Scan(in, out, rank == 1 ? LONG : 5, MPI_INT, MPI_SUM, comm); }
static int other_scan(MPI_Comm comm) { return (rank == 0 ? MPI_Exscan : MPI_Scan)(in, out, 5, MPI_INT, MPI_SUM, comm); }

static void recover_from(int (*mistake)(MPI_Comm), int calls_before) {
    MPI_Comm comm;
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    OK(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    for (int i = 0; i < calls_before; i++) CHECK(!MPI_Barrier(comm));
    if (rand() % 4 == 0) usleep((unsigned)rand() % 300);
    int failed = mistake(comm) != MPI_SUCCESS, one = 1, sum = 0;
    OK(MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    CHECK(failed);
    CHECK(!MPI_Scan(&one, &sum, 1, MPI_INT, MPI_SUM, comm) && sum == rank + 1);
    CHECK(!MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm) && sum == size);
    OK(MPI_Comm_free(&comm));
}

/* The senders may free the communicator before the root has seen what is wrong. */
static void free_before_the_root_fails(void) {
    MPI_Comm comm;
    OK(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    OK(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    for (int i = 0; i < 4; i++) CHECK(!MPI_Barrier(comm));
    if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
    CHECK((other_count(comm) != MPI_SUCCESS) == (rank == 0));
    OK(MPI_Comm_free(&comm));
    if (rank != 0) MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    rank = world_rank();
    for (int i = 0; i < MOST; i++) ones[i] = 1, places[i] = i;
    srand((unsigned)rank + 1);
    forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int calls_before = 0; calls_before < 4; calls_before++) {
        recover_from(bad_buffer, calls_before);
        recover_from(other_count, calls_before);
        recover_from(much_longer, calls_before);
        recover_from(other_scan, calls_before);
    }
    for (int i = 0; i < 1000 / (size * size); i++) recover_from(bad_buffer, 2);
    free_before_the_root_fails();
    return finish();
}
