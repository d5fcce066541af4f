/* ranks: 1 */
/* A collection goes ahead though a thread has just gone back into C, to wait there for the thread that collects. */
#include "process.h"
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum { STEPS = 8000, BLOCKS = 600 };
static long steps;

static long steps_done(void) { return __atomic_load_n(&steps, __ATOMIC_RELAXED); }

/* On one CPU, a call during which the other thread moved has been interrupted, perhaps on its way out. */
static void *call_and_wait(void *unused) {
    for (long before; (before = steps_done()) < STEPS;) {
        int class;
        CHECK(!MPI_Error_class(MPI_ERR_TAG, &class) && class == MPI_ERR_TAG);
        for (long seen = steps_done(); seen != before && seen < STEPS && seen == steps_done();) usleep(100);
    }
    return unused;
}

int main(void) {
    static int lengths[BLOCKS], places[BLOCKS];
    int level, size;
    pthread_t other;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(!sched_setaffinity(0, sizeof one, &one));
    OK(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
    for (int i = 0; i < BLOCKS; i++) lengths[i] = 1, places[i] = 3 * i + (i * i % 7 == 1);
    CHECK(!pthread_create(&other, NULL, call_and_wait, NULL));
    while (steps_done() < STEPS) {
        MPI_Datatype garbage;
        OK(MPI_Type_indexed(BLOCKS, lengths, places, MPI_INT, &garbage));
        CHECK(!MPI_Type_size(garbage, &size) && size == BLOCKS * sizeof(int));
        OK(MPI_Type_free(&garbage));
        __atomic_add_fetch(&steps, 1, __ATOMIC_RELAXED);
    }
    CHECK(!pthread_join(other, NULL));
    OK(MPI_Finalize());
    puts("ok");
    return 0;
}
