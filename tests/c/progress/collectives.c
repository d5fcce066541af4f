/* ranks: 3 */
/* also with: MPIGO_PROVIDER=tcp */
/* Nonblocking and persistent collectives go on for a rank that is outside MPI, but its own operation runs only inside its calls. */
#include "events.h"

#include <pthread.h>

enum { COUNT = 300000 };
static int mine[COUNT], sums[COUNT], inside;
static pthread_t own_thread;

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    CHECK(inside && pthread_equal(pthread_self(), own_thread) && *type == MPI_INT);
    for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

static void complete(MPI_Request *request, int absent) {
    static const char *const flags[] = {"0", "1", "2"};
    int rank = world_rank();
    for (int other = 0; other < 3 && rank == absent; other++)
        if (other != rank) stay_away_until(flags[other]);
    OK(MPI_Wait(request, MPI_STATUS_IGNORE));
    if (rank != absent) raise_flag(flags[rank]);
    CHECK(sums[0] == 3 && sums[COUNT - 1] == 3);
    memset(sums, 0, sizeof sums);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void) {
    MPI_Request request, persistent;
    MPI_Op op;
    MPI_Init(NULL, NULL);
    own_thread = pthread_self();
    for (int i = 0; i < COUNT; i++) mine[i] = world_rank();
    OK(MPI_Allreduce_init(mine, sums, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &persistent));
    for (int absent = 0; absent < 3; absent++) {
        OK(MPI_Iallreduce(mine, sums, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request));
        complete(&request, absent);
        OK(MPI_Start(&persistent));
        complete(&persistent, absent);
    }
    OK(MPI_Request_free(&persistent));

    OK(MPI_Op_create(add, 1, &op));
    inside = 1;
    OK(MPI_Iallreduce(mine, sums, COUNT, MPI_INT, op, MPI_COMM_WORLD, &request));
    inside = 0;
    usleep(100000);
    inside = 1;
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK(sums[COUNT - 1] == 3);
    return finish();
}
