/* ranks: 1 */
/* No thread waits for a processor that another took back into C, and threads that end leave nothing behind. */
#include "process.h"
#include <pthread.h>
#include <sys/resource.h>

enum { THREADS = 12, TURNS = 20, GENERATIONS = 300 };
static pthread_barrier_t turn;
static long sleeps_in_calls;

static long sleeps(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void *take_turns(void *argument) {
    int me = (int)(long)argument;
    for (int i = 0; i < THREADS * TURNS; i++) {
        if (i % THREADS == me) {
            long before = sleeps();
            CHECK(echo(i, me) == i);
            if (i >= THREADS) sleeps_in_calls += sleeps() - before;
        }
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

static void *call_once(void *argument) {
    CHECK(echo(7, 0) == 7);
    return argument;
}

static void come_and_go(int generations) {
    for (int i = 0; i < generations; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, call_once, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
}

int main(void) {
    int provided, ids[MOST_THREADS];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    pthread_t threads[THREADS];
    pthread_barrier_init(&turn, NULL, THREADS);
    for (long i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, take_turns, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    CHECK(sleeps_in_calls < TURNS);

    come_and_go(10);
    unsigned long long kib = status_field(getpid(), "VmSize", 10);
    int before = other_threads(ids);
    come_and_go(GENERATIONS);
    int more = other_threads(ids) - before;
    CHECK(more < 8);
    /* A signal stack lost with each thread would be 300 MiB; a new thread of the runtime takes 72. */
    CHECK(status_field(getpid(), "VmSize", 10) < kib + (100 + 80 * (more > 0 ? more : 0)) * 1024);
    return finish();
}
