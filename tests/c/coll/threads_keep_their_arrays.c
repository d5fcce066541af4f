/* ranks: 2 */
/* also with: MPIGO_CHECK=1 */
/* Threads that make v collectives at once, each on its own communicator, keep their own displacements while they wait. */
#include "check.h"

#include <pthread.h>

static MPI_Comm comms[2];

static void *gather(void *given) {
    int thread = (int)((MPI_Comm *)given - comms), own = world_rank() + 1;
    const int counts[2] = {1, 1}, places[2] = {2 * thread, 2 * thread + 1};
    for (int i = 0; i < 200; i++) {
        int all[4] = {0};
        MPI_Request request = MPI_REQUEST_NULL;
        if (i % 2) OK(MPI_Allgatherv(&own, 1, MPI_INT, all, counts, places, MPI_INT, comms[thread]));
        else OK(MPI_Iallgatherv(&own, 1, MPI_INT, all, counts, places, MPI_INT, comms[thread], &request));
        OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
        CHECK(all[2 * thread] == 1 && all[2 * thread + 1] == 2);
    }
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t threads[2];
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    for (int i = 0; i < 2; i++) OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]));
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, gather, &comms[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < 2; i++) OK(MPI_Comm_free(&comms[i]));
    return finish();
}
