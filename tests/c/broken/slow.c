/* Jobs that look stuck for a while, and then finish. */
#include "scenes.h"

#include <sys/resource.h>

static MPI_Request request;

/* Several times the patience that the test sets. */
static void dawdle(void) { usleep(2000 * 1000); }

static void pass_token(void) {
    if (rank != 0) MPI_Recv(&value, 1, MPI_INT, previous, 0, WORLD, IGNORE);
    MPI_Send(&value, 1, MPI_INT, next, 0, WORLD);
    if (rank == 0) MPI_Recv(&value, 1, MPI_INT, previous, 0, WORLD, IGNORE);
}

static void *send_late(void *unused) {
    dawdle();
    MPI_Send(&rank, 1, MPI_INT, next, 0, WORLD);
    return unused;
}

static void *complete_late(void *unused) {
    dawdle();
    MPI_Grequest_complete(request);
    return unused;
}

static void *ready_late(void *unused) {
    dawdle();
    MPI_Pready(0, request);
    return unused;
}

static int query(void *state, MPI_Status *status) { return (void)state, MPI_Status_set_cancelled(status, 0); }
static int release(void *state) { return (void)state, MPI_SUCCESS; }
static int cancel(void *state, int complete) { return (void)state, (void)complete, MPI_SUCCESS; }

static void slow_sum(void *in, void *inout, int *count, MPI_Datatype *type) {
    static int slept;
    if (!slept++) dawdle();
    MPI_Reduce_local(in, inout, *count, *type, MPI_SUM);
}

static double processor_seconds(void) {
    struct rusage use;
    getrusage(RUSAGE_SELF, &use);
    return use.ru_utime.tv_sec + use.ru_stime.tv_sec + (use.ru_utime.tv_usec + use.ru_stime.tv_usec) / 1e6;
}

static void wait_cheaply(int seconds) {
    MPI_Barrier(WORLD);
    double before = processor_seconds();
    if (rank == size - 1) sleep(seconds);
    MPI_Barrier(WORLD);
    CHECK(processor_seconds() - before < 0.05 * seconds);
}

/* Each step leaves all ranks waiting but one, and a flag in shared memory is all that moves. */
static void take_turns(void) {
    for (int turn = 0; turn < 12; turn++) {
        if (turn > 5 && turn % size == rank) usleep(450 * 1000);
        MPI_Barrier(WORLD);
    }
}

static void poll_until_tired(void) {
    int found;
    for (double start = MPI_Wtime(); MPI_Wtime() - start < 2; usleep(100)) MPI_Iprobe(next, 9, WORLD, &found, IGNORE); /* @poll */
}

static void accept_nobody(void) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Info hints;
    MPI_Comm others;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "timeout", "2");
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Open_port(MPI_INFO_NULL, port);
    FAILS(MPI_ERR_PORT, MPI_Comm_accept(port, hints, 0, MPI_COMM_SELF, &others));
}

static void hear_from_child(char **argv) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) MPI_Comm_spawn(argv[0], argv + 1, 1, MPI_INFO_NULL, 0, WORLD, &other, MPI_ERRCODES_IGNORE);
    if (size == 1) dawdle();
    MPI_Barrier(other);
    MPI_Comm_disconnect(&other);
}

/* Rank 0 works until its standard input has something. */
static void until_told(void) {
    MPI_Barrier(WORLD); /* @latest */
    if (rank == 0) {
        printf("waiting\n");
        fflush(stdout);
        getchar();
    } else if (rank == 1) {
        printf("rank 1 is process %d\n", getpid());
        fflush(stdout);
    }
    if (rank > 0) MPI_Recv(&value, 1, MPI_INT, 0, 4, WORLD, IGNORE); /* @told */
    for (int to = 1; rank == 0 && to < size; to++) MPI_Send(&value, 1, MPI_INT, to, 4, WORLD);
}

int main(int argc, char **argv) {
    begin(argc, argv);
    SCENE("cheap") wait_cheaply(atoi(argv[2]));
    SCENE("turns") take_turns();
    SCENE("told") until_told();
    SCENE("child") hear_from_child(argv);
    SCENE("poll") {
        if (rank == 0) poll_until_tired();
        pass_token();
    }
    SCENE("port") {
        if (rank == 0) accept_nobody();
        pass_token();
    }
    SCENE("operation") {
        MPI_Op op;
        MPI_Op_create(slow_sum, 1, &op);
        MPI_Reduce(&rank, &value, 1, MPI_INT, op, 0, WORLD);
    }
    SCENE("multiple-send") {
        pthread_t thread = in_thread(send_late);
        MPI_Recv(&value, 1, MPI_INT, previous, 0, WORLD, IGNORE);
        pthread_join(thread, NULL);
    }
    SCENE("multiple-generalized") {
        MPI_Grequest_start(query, release, cancel, NULL, &request);
        MPI_Request own = request;
        pthread_t thread = in_thread(complete_late);
        MPI_Wait(&own, IGNORE);
        pthread_join(thread, NULL);
    }
    SCENE("multiple-partition") {
        MPI_Request receive;
        MPI_Psend_init(&rank, 1, 1, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &request);
        MPI_Precv_init(&value, 1, 1, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, &receive);
        MPI_Start(&request), MPI_Start(&receive);
        pthread_t thread = in_thread(ready_late);
        MPI_Wait(&receive, IGNORE);
        pthread_join(thread, NULL);
        MPI_Wait(&request, IGNORE);
    }
    SCENE("finalize") {
        if (rank == 1) dawdle();
        MPI_Finalize();
        return rank == 0 && puts("ok") < 0;
    }
    return finish();
}
