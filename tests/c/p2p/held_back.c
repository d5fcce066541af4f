/* ranks: 2 */
/* also with: MPIGO_UNEXPECTED_LIMIT=1M */
/* A sender that outruns its receiver is held back: 400 MB of small messages never pile up there. */
#define _DEFAULT_SOURCE
#include "check.h"
#include <sys/resource.h>

enum { SIZE = 4000, MESSAGES = 100000, MOST_KIB = 128 * 1024 };

int main(void) {
    static int message[SIZE / sizeof(int)];
    int flag;
    MPI_Init(NULL, NULL);
    struct rusage before, after;
    MPI_Sendrecv_replace(message, SIZE, MPI_BYTE, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE); /* so that what a first message sets up is not counted */
    getrusage(RUSAGE_SELF, &before);
    MPI_Barrier(MPI_COMM_WORLD);
    /* Rank 1 makes progress for a while, and receives nothing. */
    for (double began = MPI_Wtime(); world_rank() == 1 && MPI_Wtime() < began + 0.5;)
        MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < MESSAGES; i++) {
        if (world_rank() == 0) MPI_Send((*message = i, message), SIZE, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        else CHECK(!MPI_Recv(message, SIZE, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) && *message == i);
    }
    getrusage(RUSAGE_SELF, &after);
    CHECK(after.ru_maxrss - before.ru_maxrss < MOST_KIB);
    return finish();
}
