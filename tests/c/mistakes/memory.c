/* Buffers that are not what the call says. Nothing is written past an end, so that the job can go on. */
#include "mistakes.h"

static void send_to_self(const void *buffer, int count, MPI_Datatype type) {
    char packed[1024];
    MPI_Sendrecv(buffer, count, type, 0, 0, packed, sizeof packed, MPI_PACKED, 0, 0, MPI_COMM_SELF, IGNORE); /* @heap @stack @global */
}

static void heap(void) {
    double *values = calloc(10, sizeof *values); /* @heap */
    send_to_self(values + 4, 6 + wrong, MPI_DOUBLE);
    free(values);
}

static void stack(void) {
    int values[10] = {0};
    send_to_self(values, 10 + wrong, MPI_INT);
}

static struct { double x, y, z; } point;

static void global(void) { send_to_self(&point.y, 2 + wrong, MPI_DOUBLE); }

static void gathered(void) {
    int *all = malloc((wrong ? 2 : 3) * sizeof *all); /* @gathered */
    MPI_Scatter(rank == 0 ? all : NULL, 1, MPI_INT, &(int){0}, 1, MPI_INT, 0, WORLD); /* @gathered */
    free(all);
}

static void variable_type(void) {
    struct { int count; long total; } tally = {0};
    MPI_Bcast(&tally.total, 1, wrong ? MPI_DOUBLE : MPI_LONG, 0, WORLD); /* @variable_type */
}

static void pointer_type(void) {
    float *values = calloc(8, sizeof *values);
    MPI_Bcast(values, 4, wrong ? MPI_INT : MPI_FLOAT, 0, WORLD); /* @pointer_type */
    free(values);
}

static void freed(void) {
    int *values = calloc(4, sizeof *values), got[4];
    MPI_Request request;
    MPI_Isend(values, 4, MPI_INT, 0, 0, MPI_COMM_SELF, &request); /* @freed */
    if (wrong) free(values); /* @freed */
    MPI_Recv(got, 4, MPI_INT, 0, 0, MPI_COMM_SELF, IGNORE);
    MPI_Wait(&request, IGNORE);
    if (!wrong) free(values);
}

static void start_send(MPI_Request *request) {
    static int lasting[64];
    int passing[64] = {0};
    MPI_Isend(wrong ? passing : lasting, 64, MPI_INT, 0, 0, MPI_COMM_SELF, request); /* @returned */
}

static void returned(void) {
    static int got[64];
    MPI_Request request;
    start_send(&request);
    MPI_Recv(got, 64, MPI_INT, 0, 0, MPI_COMM_SELF, IGNORE);
    MPI_Wait(&request, IGNORE); /* @returned */
}

int main(int argc, char **argv) {
    static const struct test_case cases[] = {
        {"heap", heap}, {"stack", stack}, {"global", global}, {"gathered", gathered}, {"variable_type", variable_type},
        {"pointer_type", pointer_type}, {"freed", freed}, {"returned", returned}, {0}};
    return run_cases(cases, argc, argv);
}
