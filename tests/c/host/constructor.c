/* A library that starts MPI in its constructor, as OpenCoarrays does. */
#include "process.h"

__attribute__((constructor)) static void start(void) {
    int flag, provided;
    CHECK(MPI_Initialized(&flag) == MPI_SUCCESS && !flag);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
}

int run(void) {
    CHECK(echo(3, 0) == 3);
    return finish();
}
