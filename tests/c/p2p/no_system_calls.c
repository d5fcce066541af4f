/* Small messages in every common form, between two marks that a test finds in a trace of system calls. */
#define _DEFAULT_SOURCE
#include "check.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile long *sent;
static long rounds;

/* The ranks meet outside MPI, so that the library never has a reason to yield. */
static void meet(int rank) {
    sent[16 * rank] = ++rounds;
    while (sent[16 * !rank] < rounds) continue;
}

static void exchange(int rank, int times) {
    double out[4] = {0}, in[4];
    MPI_Request requests[2];
    for (int i = 0; i < times; i++) {
        for (int k = 0; k < 50; k++) MPI_Send(out, 4, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
        MPI_Isend(out, 1, MPI_DOUBLE, !rank, 1, MPI_COMM_WORLD, &requests[0]);
        meet(rank);
        MPI_Irecv(in, 1, MPI_DOUBLE, !rank, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        for (int k = 0; k < 50; k++) MPI_Recv(in, 4, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        meet(rank);
    }
}

int main(void) {
    MPI_Init(NULL, NULL);
    int rank = world_rank(), fd = open("flags", O_RDWR | O_CREAT, 0600);
    CHECK(fd >= 0 && ftruncate(fd, 4096) == 0);
    sent = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    exchange(rank, 2);
    CHECK(access("first mark", F_OK) != 0);
    exchange(rank, 100);
    CHECK(access("second mark", F_OK) != 0);
    return finish();
}
