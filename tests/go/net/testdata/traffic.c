/* Takes every path that a message has over a network, or misbehaves as its argument says. */
#include "check.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST = 9 << 20 };
static unsigned char *out, *in;

static unsigned char pattern(int rank, int at) { return (unsigned char)(at * 7 + (at >> 11) + rank); }

/* Each side is contiguous or takes every other byte; the receive is posted early, or once the message is there. */
static void pass_on(int size, int spread_out, int spread_in, int late, int room) {
    int rank = world_rank(), ranks, received;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int to = (rank + 1) % ranks, from = (rank + ranks - 1) % ranks;
    MPI_Datatype types[2] = {MPI_BYTE};
    MPI_Request send, receive;
    MPI_Status status;
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &types[1]);
    MPI_Type_commit(&types[1]);
    for (int i = 0; i < size; i++) out[i << spread_out] = pattern(rank, i);
    memset(in, 0, 2 * size + 2);
    if (!late) MPI_Irecv(in, room, types[spread_in], from, size, MPI_COMM_WORLD, &receive);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Isend(out, size, types[spread_out], to, size, MPI_COMM_WORLD, &send);
    if (late) {
        MPI_Probe(from, size, MPI_COMM_WORLD, &status);
        MPI_Irecv(in, room, types[spread_in], from, size, MPI_COMM_WORLD, &receive);
    }
    CHECK(MPI_Wait(&receive, &status) == (room < size ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
    OK(MPI_Wait(&send, MPI_STATUS_IGNORE));
    MPI_Get_count(&status, MPI_BYTE, &received);
    CHECK(room < size || received == size);
    for (int i = 0; i < room; i++) CHECK(in[i << spread_in] == pattern(from, i));
    CHECK(in[room << spread_in] == 0);
    MPI_Type_free(&types[1]);
}

static void every_path(void) {
    static const int sizes[] = {1, 8193, 65537, 300001, (1 << 20) + 1};
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (int way = 0; way < 8; way++) {
            pass_on(sizes[i], way & 1, way >> 1 & 1, way >> 2, sizes[i]);
            if (way % 4 == 0) pass_on(sizes[i], 0, 0, way >> 2, sizes[i] / 2);
        }
    pass_on(MOST, 0, 0, 0, MOST);

    int ranks, cancelled;
    MPI_Request request;
    MPI_Status status;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Issend(out, MOST, MPI_BYTE, (world_rank() + 1) % ranks, 0, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
    OK(MPI_Alltoall(out, 40000, MPI_BYTE, in, 40000, MPI_BYTE, MPI_COMM_WORLD));
}

/* Rank 1 reads nothing for longer than the network's time limit, while its socket is full. */
static void busy(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 1) sleep(3);
    for (int i = 0; i < 24; i++)
        if (world_rank() == 0) MPI_Send(out, 1 << 20, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        else MPI_Recv(in, 1 << 20, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Rank 1 stays outside MPI until rank 0 has the room of its buffered send back. */
static void buffered(void) {
    enum { SIZE = 9000 };
    int size;
    void *attached;
    for (int i = 0; i < 3; i++) MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) {
        MPI_Buffer_attach(in, SIZE + MPI_BSEND_OVERHEAD);
        MPI_Bsend(out, SIZE, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Buffer_detach(&attached, &size);
        CHECK(symlink("nothing", "detached") == 0);
    } else {
        for (int left = 2000; unlink("detached") != 0; left--) {
            CHECK(left > 0);
            usleep(10000);
        }
        MPI_Recv(in, SIZE, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* After the barrier, rank 0 runs a command; then the ranks talk on, or each waits for the other. */
static void after(const char *command, int talk) {
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(world_rank() != 0 || system(command) == 0);
    if (talk) pass_on(300001, 0, 0, 0, 300001);
    else MPI_Recv(in, 1, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The same, with messages so short that nothing tells of their delivery. */
static void whisper_after(const char *command) {
    for (int i = 0; i < 100; i++) {
        CHECK(i != 50 || world_rank() != 0 || system(command) == 0);
        MPI_Sendrecv(out, 8, MPI_BYTE, !world_rank(), 0, in, 8, MPI_BYTE, !world_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* One rank's buffer ends too soon. */
static void overrun(int culprit) {
    unsigned char *buffer = mmap(NULL, MOST, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (world_rank() == culprit) mprotect(buffer + (1 << 20), MOST - (1 << 20), PROT_NONE);
    if (world_rank() == 0) MPI_Send(buffer, MOST, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else MPI_Recv(buffer, MOST, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void handler(int number) { (void)number; }

int main(int argc, char **argv) {
    static const int signals[] = {SIGINT, SIGTERM};
    struct sigaction action;
    for (int i = 0; i < 2; i++) sigaction(signals[i], &(struct sigaction){.sa_handler = handler}, NULL);
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 2; i++) CHECK(!sigaction(signals[i], NULL, &action) && action.sa_handler == handler);
    out = calloc(2, MOST + 1);
    in = calloc(2, MOST + 1);
    if (argc == 1) every_path();
    else if (!strcmp(argv[1], "busy")) busy();
    else if (!strcmp(argv[1], "buffered")) buffered();
    else if (!strcmp(argv[1], "overrun")) overrun(atoi(argv[2]));
    else if (!strcmp(argv[1], "whisper-after")) whisper_after(argv[2]);
    else if (!strcmp(argv[1], "small"))
        for (int i = 0; i < 1000; i++) MPI_Sendrecv(out, 8, MPI_BYTE, !world_rank(), 0, in, 8, MPI_BYTE, !world_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else after(argv[2], !strcmp(argv[1], "talk-after"));
    return finish();
}
