/* Prints what one request, communicator and datatype piece costs among few, and among ten times as many. */
#include <mpi.h>
#include <stdio.h>

enum { FEW = 4000, MANY = 10 * FEW, SAMPLES = 15 };

static int peer;
static double out[3 * MANY], in[3 * MANY];

/* Messages come in the opposite order to their receives. */
static void requests(int n) {
    static MPI_Request list[MANY];
    for (int i = 0; i < n; i++) MPI_Irecv(in + i, 1, MPI_DOUBLE, peer, i, MPI_COMM_WORLD, list + i);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = n - 1; i >= 0; i--) MPI_Send(out + i, 1, MPI_DOUBLE, peer, i, MPI_COMM_WORLD);
    MPI_Waitall(n, list, MPI_STATUSES_IGNORE);
}

static void communicators(int n) {
    static MPI_Comm list[MANY];
    for (int i = 0; i < n; i++) MPI_Comm_dup(MPI_COMM_WORLD, list + i);
    for (int i = 0; i < n; i++) MPI_Barrier(list[i]);
    for (int i = 0; i < n; i++) MPI_Comm_free(list + i);
}

static void datatype_pieces(int n) {
    static int lengths[MANY], places[MANY];
    MPI_Datatype type;
    for (int i = 0; i < n; i++) lengths[i] = 1 + i % 7 % 2, places[i] = 3 * i;
    MPI_Type_indexed(n, lengths, places, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    MPI_Sendrecv(out, 1, type, peer, 0, in, 1, type, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

static double nanoseconds_each(void (*work)(int), int n) {
    double best = 1e9;
    for (int sample = 0; sample < SAMPLES; sample++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double began = MPI_Wtime();
        work(n);
        double took = MPI_Wtime() - began;
        if (took < best) best = took;
    }
    return best * 1e9 / n;
}

static void report(const char *name, void (*work)(int)) {
    double few = nanoseconds_each(work, FEW), many = nanoseconds_each(work, MANY);
    if (peer == 1) printf("%-26s %6.0f ns each of %d, %6.0f ns each of %d\n", name, few, FEW, many, MANY);
}

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peer = rank ^ 1;
    report("requests", requests);
    report("communicators", communicators);
    report("datatype pieces", datatype_pieces);
    return MPI_Finalize();
}
