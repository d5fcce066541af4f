/* main ends with pthread_exit: before or after the thread that uses MPI, which may be itself. A thread that
   never calls MPI works on, and then the process ends as usual. */
#include "process.h"
#include <pthread.h>

static pthread_t first, user;
static int main_leaves_first;

static void at_exit(void) { puts("exit handler"); }

static void *use_mpi(void *unused) {
    if (main_leaves_first) pthread_join(first, NULL);
    MPI_Init(NULL, NULL);
    char *blocks = calloc(4, 1 << 20);
    OK(MPI_Alltoall(blocks, 1 << 20, MPI_BYTE, blocks + (2 << 20), 1 << 20, MPI_BYTE, MPI_COMM_WORLD));
    finish();
    return unused;
}

static void *work_on(void *unused) {
    pthread_join(user, NULL);
    usleep(50000);
    puts("worked on");
    return unused;
}

int main(int argc, char **argv) {
    pthread_t other;
    CHECK(argc == 2 && atexit(at_exit) == 0);
    first = user = pthread_self();
    main_leaves_first = !strcmp(argv[1], "first");
    if (!strcmp(argv[1], "itself")) use_mpi(NULL);
    else CHECK(pthread_create(&user, NULL, use_mpi, NULL) == 0);
    CHECK(pthread_create(&other, NULL, work_on, NULL) == 0);
    if (!strcmp(argv[1], "last")) pthread_join(other, NULL);
    pthread_exit(NULL);
}
