/* Deadlocks. A comment that starts with @ marks a line for the test to look for in the report. */
#include "scenes.h"

enum { LARGE = 4 << 20 };
static char out[LARGE], in[LARGE];

static void *receive_in_vain(void *unused) {
    int own;
    MPI_Recv(&own, 1, MPI_INT, next, 3, WORLD, IGNORE); /* @ring */
    return unused;
}

static void *idle(void *unused) {
    pause();
    return unused;
}

/* Frames of every kind have to be counted alike at both ends. */
static void use_every_protocol(void) {
    MPI_Datatype strided;
    MPI_Request request;
    MPI_Type_vector(LARGE / 16, 8, 16, MPI_CHAR, &strided);
    MPI_Type_commit(&strided);
    for (int bytes = 1; bytes <= LARGE; bytes *= 4) MPI_Sendrecv(out, bytes, MPI_CHAR, next, 0, in, bytes, MPI_CHAR, previous, 0, WORLD, IGNORE);
    MPI_Sendrecv(out, 1, strided, next, 0, in, 1, strided, previous, 0, WORLD, IGNORE);
    MPI_Issend(out, 1, MPI_CHAR, next, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);
    MPI_Allreduce(out, in, LARGE / 8, MPI_BYTE, MPI_BOR, WORLD);
}

static void wrong_communicator(void) {
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "halo\033[2J");
    if (rank == 1) MPI_Send(&value, 1, MPI_INT, 0, 5, WORLD);
    if (rank == 0) MPI_Recv(&value, 1, MPI_INT, size - 2, 5, reversed, IGNORE);
}

static void crossed_locks(void) {
    MPI_Win win;
    int *memory;
    MPI_Win_allocate(sizeof value, 1, MPI_INFO_NULL, WORLD, &memory, &win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win); /* @lock */
}

static void in_a_session(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "stuck", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, IGNORE); /* @probe */
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "session")) in_a_session();
    begin(argc, argv);
    SCENE("ring") {
        use_every_protocol();
        printf("rank %d got this far\n", rank);
        receive_in_vain(NULL);
    }
    SCENE("sends") MPI_Send(out, LARGE, MPI_CHAR, next, 0, WORLD); /* @send */
    SCENE("communicator") wrong_communicator();
    SCENE("locks") crossed_locks();
    SCENE("collective") {
        for (int i = 0; i < 9; i++) MPI_Barrier(WORLD); /* until it goes through shared flags */
        if (rank == 2) receive_in_vain(NULL);
        MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, WORLD); /* @allreduce */
    }
    SCENE("requests") {
        MPI_Request requests[2];
        int index;
        MPI_Irecv(in, 1, MPI_INT, next, 1, WORLD, &requests[0]);
        MPI_Issend(out, 1, MPI_INT, next, 2, WORLD, &requests[1]);
        MPI_Waitany(2, requests, &index, IGNORE); /* @waitany */
    }
    SCENE("all-requests") {
        MPI_Request requests[2];
        MPI_Irecv(in, 1, MPI_INT, rank, 1, WORLD, &requests[0]);
        MPI_Irecv(in + sizeof value, 1, MPI_INT, next, 2, WORLD, &requests[1]);
        MPI_Send(out, 1, MPI_INT, previous, 3, WORLD);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* @waitall */
    }
    SCENE("flood") {
        for (;;) MPI_Send(&value, 1, MPI_INT, next, 0, WORLD);
    }
    SCENE("roots") MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_SUM, rank, WORLD);
    SCENE("multiple") in_thread(receive_in_vain), receive_in_vain(NULL);
    SCENE("funneled") in_thread(idle), receive_in_vain(NULL);
    SCENE("extra-barrier") {
        for (int i = 0; i < atoi(argv[2]) + (rank == 0); i++) MPI_Barrier(WORLD);
    }
    MPI_Finalize(); /* @finalize */
    return 0;
}
