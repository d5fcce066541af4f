/* Does what its argument says, for the tests of traces and of tools. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "check.h"

static int rank, size;

static void ring(int tag) {
    int out = 0x64636261, in;
    MPI_Sendrecv(&out, 1, MPI_INT, (rank + 1) % size, tag, &in, 1, MPI_INT, (rank + size - 1) % size, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void *rings(void *tag) {
    for (int i = 0; i < 100; i++) ring(*(int *)tag);
    return NULL;
}

/* Every path that a message can take, with receives that end out of order. */
static void everything(void) {
    static double data[1 << 18], sums[1 << 18];
    MPI_Request requests[2];
    MPI_Comm half;
    MPI_Comm_set_name(MPI_COMM_WORLD, "</script><img src=x onerror=\"document.title='run'\">\\\033[2J\xff");
    if (rank == 0) {
        usleep(300000);
        MPI_Isend(data, 1 << 18, MPI_DOUBLE, 1, 5, MPI_COMM_WORLD, &requests[0]);
        MPI_Send(data, 1, MPI_DOUBLE, 1, 5, MPI_COMM_WORLD);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Irecv(data, 1 << 18, MPI_DOUBLE, 0, 5, MPI_COMM_WORLD, &requests[0]);
        MPI_Recv(sums, 1, MPI_DOUBLE, 0, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    MPI_Allreduce_init(data, sums, 4, MPI_DOUBLE, MPI_SUM, half, MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 4; i++) {
        ring(1);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Allreduce(data, sums, 1 << 4 * i, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        MPI_Bcast(data, 2, MPI_DOUBLE, 0, half);
        MPI_Start(&requests[1]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    }
    MPI_Pcontrol(0);
    ring(2);
    MPI_Pcontrol(1);
    ring(1);
}

static int only_a_session(void) {
    MPI_Session session;
    MPI_Group all;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "traced", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    return MPI_Session_finalize(&session);
}

int main(int argc, char **argv) {
    const char *what = argc > 1 ? argv[1] : "";
    if (!strcmp(what, "session")) return only_a_session();
    int provided, tags[2] = {1, 2};
    MPI_Init_thread(NULL, NULL, strcmp(what, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (!strcmp(what, "everything")) {
        everything();
    } else if (!strcmp(what, "threads")) {
        pthread_t other;
        pthread_create(&other, NULL, rings, &tags[1]);
        rings(&tags[0]);
        pthread_join(other, NULL);
    } else if (!strcmp(what, "ring")) {
        ring(1);
    } else { /* more than a window of records, and then perhaps a bad end */
        for (int i = 0; i < 20; i++) rings(&tags[0]);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1 && !strcmp(what, "abort")) MPI_Abort(MPI_COMM_WORLD, 3);
        if (rank == 1 && !strcmp(what, "kill")) raise(SIGKILL);
    }
    return finish();
}
