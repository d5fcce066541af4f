/* Ranks that compute for longer than the network's time limit, at the moments that its argument names. */
#include "check.h"

#include <netinet/in.h>
#include <unistd.h>

static int rank, ranks, value = 7;

/* Puts 0.2 s of datagrams to this very socket into a slowed loopback's queue, so that a connection takes time. */
static void fill_queue(void) {
    static char data[1400];
    struct sockaddr_in self = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    CHECK(!bind(fd, (void *)&self, sizeof self) && !getsockname(fd, (void *)&self, &(socklen_t){sizeof self}));
    for (int i = 0; i < 16; i++) sendto(fd, data, sizeof data, 0, (void *)&self, sizeof self);
    close(fd);
}

/* Rank 0 calls all others, and then only ever tests, at long intervals. */
static void caller(void) {
    if (rank > 0) {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Request sends[ranks];
    fill_queue();
    for (int i = 1; i < ranks; i++) MPI_Issend(&value, 1, MPI_INT, i, 0, MPI_COMM_WORLD, &sends[i - 1]);
    for (int done = 0, step = 0; !done && (ranks == 2 || step == 0); step++) {
        CHECK(step < 10);
        sleep(3);
        fill_queue();
        MPI_Testall(ranks - 1, sends, &done, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(ranks - 1, sends, MPI_STATUSES_IGNORE);
}

/* All call rank 0, which is not yet there for them. */
static void callee(void) {
    if (rank > 0) {
        MPI_Ssend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        return;
    }
    sleep(5);
    for (int i = 1; i < ranks; i++) MPI_Recv(&value, 1, MPI_INT, i, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* After each send, rank 0 stays outside MPI until rank 1 has the message. */
static void sender(void) {
    static char data[2 << 20];
    MPI_Datatype types[2] = {MPI_BYTE};
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &types[1]);
    MPI_Type_commit(&types[1]);
    for (int size = 1 << 10; size <= 1 << 20; size *= 2)
        for (int i = 0; i < 2; i++) {
            MPI_Barrier(MPI_COMM_WORLD);
            if (rank == 0) {
                MPI_Send(data, size, types[i], 1, 0, MPI_COMM_WORLD);
                for (int left = 20000; unlink("received") != 0; left--) {
                    CHECK(left > 0);
                    usleep(1000);
                }
            } else {
                MPI_Recv(data, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
                CHECK(symlink("nothing", "received") == 0);
            }
        }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    rank = world_rank();
    if (!strcmp(argv[1], "caller")) caller();
    else if (!strcmp(argv[1], "callee")) callee();
    else sender();
    return finish();
}
