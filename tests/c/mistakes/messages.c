/* Mistakes in point-to-point calls. */
#include "mistakes.h"

#include <stddef.h>

static void types(void) {
    int ints[4] = {0};
    float floats[4] = {0};
    for (int i = 0; i < 5; i++) {
        if (rank == 0 && wrong) MPI_Send(floats, 2, MPI_FLOAT, 1, 0, WORLD); /* @types */
        if (rank == 0 && !wrong) MPI_Send(ints, 2, MPI_INT, 1, 0, WORLD);
        if (rank == 1) MPI_Recv(ints, 4, MPI_INT, 0, 0, WORLD, IGNORE); /* @types */
    }
}

/* The receive is partial, of another layout, and in the wrong case differs only in the second item. */
static void derived(void) {
    struct pair { int i; float f; } pairs[3] = {0};
    void *memory = calloc(1, 64);
    MPI_Datatype pair, flat, parts[] = {MPI_INT, MPI_FLOAT, MPI_INT, wrong ? MPI_INT : MPI_FLOAT};
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct pair, f)}, parts, &pair);
    MPI_Type_create_struct(4, (int[]){1, 1, 1, 1}, (MPI_Aint[]){0, 8, 16, 32}, parts, &flat);
    MPI_Type_commit(&pair), MPI_Type_commit(&flat);
    if (rank == 0) MPI_Ssend(memory, 1, flat, 1, 0, WORLD); /* @derived */
    if (rank == 1) MPI_Recv(pairs, 3, pair, 0, 0, WORLD, IGNORE); /* @derived */
    MPI_Type_free(&pair), MPI_Type_free(&flat);
    free(memory);
}

static void bytes(void) {
    double value = 1;
    char room[8 + MPI_BSEND_OVERHEAD], packed[8];
    void *detached;
    int size;
    MPI_Buffer_attach(room, sizeof room);
    if (rank == 0) MPI_Bsend(&value, 1, MPI_DOUBLE, 1, 0, WORLD); /* @bytes */
    if (rank == 1) MPI_Recv(packed, 8, wrong ? MPI_BYTE : MPI_PACKED, 0, 0, WORLD, IGNORE); /* @bytes */
    MPI_Buffer_detach(&detached, &size);
}

static void send_changed(void) {
    int values[2] = {1, 2};
    MPI_Request request;
    if (rank == 1) MPI_Recv(values, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    if (rank != 0) return;
    MPI_Isend(values, 1, MPI_INT, 1, 0, WORLD, &request); /* @send_changed */
    values[wrong ? 0 : 1]++;
    MPI_Wait(&request, IGNORE); /* @send_changed */
}

static void partitioned(MPI_Datatype sent, int changes) {
    if (rank == 2) return;
    int *values = calloc(2, sizeof(int)), arrived = 0;
    void *untyped = values;
    MPI_Request request;
    if (rank == 0) MPI_Psend_init(untyped, 2, 1, sent, 1, 0, WORLD, MPI_INFO_NULL, &request); /* @partition_changed @partition_types */
    else MPI_Precv_init(values, 2, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request); /* @partition_types */
    MPI_Start(&request);
    if (rank == 0) MPI_Pready(0, request);
    while (rank == 1 && !arrived) MPI_Parrived(request, 0, &arrived);
    values[rank == 1 || changes ? 0 : 1]++;
    if (rank == 0) MPI_Pready(1, request);
    MPI_Wait(&request, IGNORE); /* @partition_changed */
    MPI_Request_free(&request);
    free(values);
}

static void partition_changed(void) { partitioned(MPI_INT, wrong); }
static void partition_types(void) { partitioned(wrong ? MPI_FLOAT : MPI_INT, 0); }

static void receive_changed(void) {
    int values[2] = {1, 2};
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1) MPI_Irecv(values, 1, MPI_INT, 0, 0, WORLD, &request); /* @receive_changed */
    values[wrong ? 0 : 1]++;
    MPI_Barrier(WORLD);
    if (rank == 0) MPI_Send(values, 1, MPI_INT, 1, 0, WORLD); /* @receive_changed */
    MPI_Wait(&request, IGNORE);
}

/* Two columns of a matrix lie between each other's ends, and share no byte. */
static void overlap(void) {
    int matrix[16] = {0};
    MPI_Datatype column;
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Type_vector(3, 1, 4, MPI_INT, &column), MPI_Type_commit(&column);
    if (rank == 1) MPI_Irecv(matrix, 1, column, 0, 0, WORLD, requests); /* @overlap */
    if (rank == 1) MPI_Irecv(matrix + (wrong ? 4 : 1), 1, column, 0, 0, WORLD, requests + 1); /* @overlap */
    for (int i = 0; i < 2 && rank == 0; i++) MPI_Send(matrix, 3, MPI_INT, 1, 0, WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Type_free(&column);
}

static void overwritten(void) {
    int got[2];
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (rank != 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
    for (int i = 0; i < 2 && rank == 0; i++) MPI_Irecv(&got[wrong ? 0 : i], 1, MPI_INT, 1 + i, 0, WORLD, requests + i); /* @overwritten */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void buffering(void) {
    int got, next = (rank + 1) % 3, previous = (rank + 2) % 3;
    for (int i = 0; i < 100; i++) {
        if (rank == 0 && !wrong) MPI_Recv(&got, 1, MPI_INT, previous, 0, WORLD, IGNORE);
        MPI_Send(&rank, 1, MPI_INT, next, 0, WORLD); /* @buffering */
        if (rank != 0 || wrong) MPI_Recv(&got, 1, MPI_INT, previous, 0, WORLD, IGNORE); /* @buffering */
        if (!wrong) break;
    }
}

static void ready(void) {
    int value = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 1 && !wrong) MPI_Irecv(&value, 1, MPI_INT, 0, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    if (rank == 0) MPI_Irsend(&value, 1, MPI_INT, 1, 0, WORLD, &request); /* @ready */
    MPI_Barrier(WORLD);
    if (rank == 1 && wrong) MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, IGNORE); /* @ready */
    MPI_Wait(&request, IGNORE);
}

static void pending(void) {
    static int value;
    MPI_Request request;
    if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    if (rank == 0) MPI_Isend(&value, 1, MPI_INT, 1, 0, WORLD, &request); /* @pending */
    if (rank == 0 && !wrong) MPI_Request_free(&request);
}

static void unreceived(void) {
    static int value;
    MPI_Request request;
    if (rank != 0) return;
    MPI_Issend(&value, 1, MPI_INT, 1, 5, WORLD, &request); /* @unreceived */
    if (wrong) MPI_Request_free(&request);
    else MPI_Cancel(&request), MPI_Wait(&request, IGNORE);
}

static void leak(void) {
    MPI_Datatype type;
    MPI_Type_contiguous(2, MPI_INT, &type); /* @leak */
    if (!wrong) MPI_Type_free(&type);
}

/* In the right case the second message follows from the first match. */
static void race(void) {
    int got;
    if (rank == 2 && !wrong) MPI_Recv(&got, 1, MPI_INT, 0, 1, WORLD, IGNORE);
    if (rank != 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD); /* @race */
    for (int i = 0; i < 2 && rank == 0; i++) {
        MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE); /* @race */
        if (i == 0 && !wrong) MPI_Send(&rank, 1, MPI_INT, 2, 1, WORLD);
    }
}

static void unfinalized(void) {
    MPI_Barrier(WORLD); /* @unfinalized */
    if (wrong) exit(0);
}

static void failed(void) {
    if (rank == 1) MPI_Send(&rank, 1, MPI_INT, wrong ? 3 : MPI_PROC_NULL, 0, WORLD); /* @failed */
}

static void stuck(void) {
    int got;
    if (rank == 0) MPI_Send(&rank, 1, MPI_INT, 1, 1, WORLD);
    if (rank == 1) MPI_Recv(&got, 1, MPI_INT, 0, wrong ? 2 : 1, WORLD, IGNORE); /* @stuck */
}

int main(int argc, char **argv) {
    static const struct test_case cases[] = {
        {"types", types}, {"derived", derived}, {"bytes", bytes}, {"send_changed", send_changed}, {"receive_changed", receive_changed},
        {"partition_changed", partition_changed}, {"partition_types", partition_types},
        {"overlap", overlap}, {"overwritten", overwritten}, {"buffering", buffering}, {"ready", ready}, {"pending", pending},
        {"unreceived", unreceived}, {"leak", leak}, {"race", race}, {"unfinalized", unfinalized}, {"failed", failed}, {"stuck", stuck}, {0}};
    return run_cases(cases, argc, argv);
}
