/* These programs hold what capi/host/resident assumes of Go. Each must also pass with the resident turned off. */
#include "host/process.h"

#include <pthread.h>
#include <time.h>

static inline int resident_is_on(void) { return !getenv("MPIGO_RESIDENT"); }

static inline pthread_t start_thread(void *(*body)(void *), long argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, (void *)argument) == 0);
    return thread;
}

/* A datatype that is nested this deep makes the library recurse, and the stack that it runs on grow. */
static inline void pack_deeply_nested(int depth) {
    MPI_Datatype inner = MPI_INT, outer;
    for (int i = 0; i < depth; i++) {
        OK(MPI_Type_create_resized(inner, 0, sizeof(int), &outer));
        if (i > 0) OK(MPI_Type_free(&inner));
        inner = outer;
    }
    int value = depth, packed = 0, position = 0;
    OK(MPI_Type_commit(&inner));
    OK(MPI_Pack(&value, 1, inner, &packed, sizeof packed, &position, MPI_COMM_SELF));
    CHECK(packed == depth);
    OK(MPI_Type_free(&inner));
}
