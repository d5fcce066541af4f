/* ranks: 1 */
/* A thread may end inside a callback. The others go on, and collect. */
#include "process.h"
#include <pthread.h>

static MPI_Op op;

static void end_thread(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)inout, (void)count, (void)type;
    pthread_exit(in);
}

static void *reduce(void *operand) {
    int result = 0;
    for (int i = 0; i < 1000; i++) CHECK(echo(i, 0) == i);
    MPI_Reduce_local(operand, &result, 1, MPI_INT, op);
    return NULL;
}

int main(void) {
    int level;
    void *result;
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    MPI_Op_create(end_thread, 1, &op);
    CHECK(pthread_create(&thread, NULL, reduce, &level) == 0 && pthread_join(thread, &result) == 0 && result == &level);
    make_garbage(100000);
    return finish();
}
