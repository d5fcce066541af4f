/* ranks: 1 */
/* Threads take the resident from each other in turn and at once, while it sleeps, collects and rests. Each
   gets its own answers, and runs on its own thread. */
#include "resident.h"

enum { THREADS = 4, ROUNDS = 6, CALLS = 3000 };
static pthread_barrier_t round_ends;

static void call_many(int me) {
    for (int i = 0, is_main = 1; i < CALLS; i++) {
        MPI_Datatype garbage;
        CHECK(echo(i + me, me) == i + me);
        CHECK(MPI_Is_thread_main(&is_main) == MPI_SUCCESS && !is_main);
        OK(MPI_Type_vector(2 + i % 7, 1, 3, MPI_INT, &garbage));
        OK(MPI_Type_free(&garbage));
    }
    pack_deeply_nested(100);
}

static void *work(void *argument) {
    int me = (int)(long)argument, token = 0;
    for (int round = 0; round < ROUNDS; round++) {
        if (me > 0) OK(MPI_Recv(&token, 1, MPI_INT, 0, 100 + me, MPI_COMM_SELF, MPI_STATUS_IGNORE)); /* sleeps in there */
        CHECK(me == 0 || token == round);
        call_many(me);
        if (round % 2) usleep(20000); /* long enough for a rest */
        if (me + 1 < THREADS) OK(MPI_Send(&round, 1, MPI_INT, 0, 101 + me, MPI_COMM_SELF));
        pthread_barrier_wait(&round_ends);
        call_many(me);
    }
    return NULL;
}

int main(void) {
    int level;
    pthread_t threads[THREADS];
    OK(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
    pthread_barrier_init(&round_ends, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) threads[i] = start_thread(work, i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    return finish();
}
