/* Mistakes in collective calls, and with threads. */
#include "mistakes.h"

#include <pthread.h>
#include <unistd.h>

static void broadcast_types(void) {
    union { int i; float f; } value = {0};
    if (rank != 2) MPI_Bcast(&value, 1, MPI_INT, 0, WORLD); /* @broadcast_types */
    else MPI_Bcast(&value, 1, wrong ? MPI_FLOAT : MPI_INT, 0, WORLD); /* @broadcast_types */
}

static void block_types(void) {
    union { int i; float f; } out[3] = {0}, in[3];
    int ones[] = {1, 1, 1}, places[] = {0, 4, 8};
    MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT}, sent[] = {MPI_INT, MPI_INT, wrong && rank == 1 ? MPI_FLOAT : MPI_INT};
    MPI_Request request;
    MPI_Ialltoallw(out, ones, places, sent, in, ones, places, ints, WORLD, &request); /* @block_types */
    MPI_Wait(&request, IGNORE);
}

static void operand_types(void) {
    union { int i; float f; } value = {0};
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, wrong && rank == 1 ? MPI_FLOAT : MPI_INT, MPI_SUM, WORLD); /* @operand_types */
}

/* Making a duplicate sends nothing, so the library itself never notices. */
static void order(void) {
    MPI_Comm team, copy;
    MPI_Comm_dup(WORLD, &team);
    if (wrong && rank == 1) MPI_Barrier(team); /* @order */
    MPI_Comm_dup(team, &copy); /* @order */
    if (!wrong || rank != 1) MPI_Barrier(team);
    MPI_Comm_free(&copy), MPI_Comm_free(&team);
}

static void early_return(void) {
    int value = 0, got;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1) MPI_Recv(&got, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    if (wrong) MPI_Bcast(&value, 1, MPI_INT, 0, WORLD); /* @early_return */
    else MPI_Ibcast(&value, 1, MPI_INT, 0, WORLD, &request);
    if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD);
    MPI_Wait(&request, IGNORE);
}

static void operand_changed(void) {
    int value = 1, sum;
    MPI_Request request;
    MPI_Allreduce_init(&value, &sum, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request); /* @operand_changed */
    value++;
    MPI_Start(&request);
    value += wrong;
    MPI_Wait(&request, IGNORE); /* @operand_changed */
    MPI_Request_free(&request);
}

/* The root is late, so the library has yet to write the buffer. */
static void early_store(void) {
    int values[2] = {0};
    MPI_Request request;
    if (rank == 0) usleep(50 * 1000);
    MPI_Ibcast(values, 1, MPI_INT, 0, WORLD, &request); /* @early_store */
    if (rank != 0) values[wrong ? 0 : 1]++;
    MPI_Wait(&request, IGNORE); /* @early_store */
}

static void habit(void) {
    signed char value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, wrong ? MPI_CHAR : MPI_SIGNED_CHAR, MPI_SUM, WORLD); /* @habit */
}

static void in_thread(void *(*work)(void *), void *argument, pthread_t *thread) {
    if (pthread_create(thread, NULL, work, argument)) abort();
}

static void *ask(void *unused) {
    int answer;
    if (wrong) MPI_Comm_size(WORLD, &answer); /* @funneled */
    else MPI_Is_thread_main(&answer);
    return unused;
}

static void funneled(void) {
    pthread_t thread;
    in_thread(ask, NULL, &thread);
    pthread_join(thread, NULL);
}

static void *meet(void *comm) {
    MPI_Barrier(*(MPI_Comm *)comm); /* @at_once @serialized */
    return NULL;
}

/* Rank 0 is in both barriers before the others come. */
static void two_barriers(int share, int overlap) {
    MPI_Comm comms[2];
    pthread_t threads[2];
    MPI_Comm_dup(WORLD, &comms[0]), MPI_Comm_dup(WORLD, &comms[1]);
    if (rank != 0 && overlap) usleep(300 * 1000);
    for (int i = 0; i < 2; i++) {
        in_thread(meet, &comms[share ? 0 : i], &threads[i]);
        if (rank != 0 || !overlap) pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < 2 && rank == 0 && overlap; i++) pthread_join(threads[i], NULL);
    MPI_Comm_free(&comms[0]), MPI_Comm_free(&comms[1]);
}

static void at_once(void) { two_barriers(wrong, 1); }
static void serialized(void) { two_barriers(0, wrong); }

static void *sleep_on(void *lock) {
    pthread_mutex_lock(lock), pthread_mutex_unlock(lock);
    return NULL;
}

/* For all that the checker knows, the other thread is about to receive. */
static void beside_thread(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    int got;
    pthread_mutex_lock(&lock);
    in_thread(sleep_on, &lock, &thread);
    if (rank == 1 && !wrong) MPI_Recv(&got, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 0, WORLD); /* @beside_thread */
    MPI_Barrier(WORLD);
    if (rank == 1 && wrong) MPI_Recv(&got, 1, MPI_INT, 0, 0, WORLD, IGNORE); /* @beside_thread */
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    static const struct test_case cases[] = {
        {"broadcast_types", broadcast_types}, {"block_types", block_types}, {"operand_types", operand_types}, {"order", order},
        {"early_return", early_return}, {"operand_changed", operand_changed}, {"early_store", early_store}, {"habit", habit},
        {"funneled", funneled}, {"at_once", at_once}, {"serialized", serialized}, {"beside_thread", beside_thread}, {0}};
    return run_cases(cases, argc, argv);
}
