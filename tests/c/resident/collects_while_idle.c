/* ranks: 1 */
/* The owner of the resident stays outside MPI, in between and for good, while another thread's calls need
   collections. They go ahead, so memory stays bounded, and then nothing of the library's wakes up. */
#include "resident.h"

static pthread_barrier_t turn;

static void *litter(void *unused) {
    static int lengths[20000], places[20000];
    for (int i = 0; i < 20000; i++) lengths[i] = 1, places[i] = 3 * i + (i * i % 7 == 1);
    for (int round = 0; round < 8; round++) {
        pthread_barrier_wait(&turn);
        for (int i = 0; i < 50; i++) { /* too few calls to take the resident over */
            MPI_Datatype garbage;
            OK(MPI_Type_indexed(20000, lengths, places, MPI_INT, &garbage));
            OK(MPI_Type_free(&garbage));
        }
        pthread_barrier_wait(&turn);
    }
    return unused;
}

static long long wake_ups(void) {
    int ids[MOST_THREADS];
    long long sum = 0;
    for (int i = other_threads(ids) - 1; i >= 0; i--) sum += status_field(ids[i], "voluntary_ctxt_switches", 10);
    return sum;
}

int main(void) {
    int level;
    OK(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
    pthread_barrier_init(&turn, NULL, 2);
    pthread_t other = start_thread(litter, 0);
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 1000; i++) CHECK(echo(i, 0) == i);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
    }
    pthread_join(other, NULL);
    CHECK(status_field(getpid(), "VmHWM", 10) < 200 * 1024); /* the garbage is several times that */

    /* The runtime may take a while to return its memory. Sooner or later comes a time in which no thread runs. */
    for (long long before = -1, tries = 0; before != wake_ups(); tries++) {
        CHECK(tries < 60);
        before = wake_ups();
        usleep(400000);
    }
    return finish();
}
