/* What the programs of this folder share. Each plays the scene that its argument names. */
#include "check.h"

#include <pthread.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define SCENE(name) if (!strcmp(scene, name))

static const char *scene;
static int rank, size, next, previous, value;

static inline void begin(int argc, char **argv) {
    int level = MPI_THREAD_SINGLE;
    CHECK(argc > 1);
    scene = argv[1];
    if (strstr(scene, "multiple")) level = MPI_THREAD_MULTIPLE;
    if (strstr(scene, "funneled")) level = MPI_THREAD_FUNNELED;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    value = rank;
}

static inline pthread_t in_thread(void *(*body)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
    return thread;
}
