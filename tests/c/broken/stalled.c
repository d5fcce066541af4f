/* Both ranks wait to receive, beside a thread that sends once the file "go" is there. */
#include "check.h"

#include <pthread.h>
#include <unistd.h>

static void *send_late(void *unused) {
    while (access("go", F_OK) != 0) usleep(10000);
    MPI_Send(NULL, 0, MPI_INT, 1 - world_rank(), 5, MPI_COMM_WORLD);
    return unused;
}

int main(void) {
    int level;
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    CHECK(pthread_create(&thread, NULL, send_late, NULL) == 0);
    MPI_Recv(NULL, 0, MPI_INT, 1 - world_rank(), 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pthread_join(thread, NULL);
    return finish();
}
