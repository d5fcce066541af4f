/* Prints how much, in percent, of a 50 ms transfer and of a 50 ms file write is done after 100 ms outside MPI:
   first if the ranks sleep meanwhile, then if they compute. What is not done shows as the time of the wait. */
#define _DEFAULT_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST = 1 << 29, ROUNDS = 7 };
static const double WORK = 0.05, ABSENCE = 0.1;

static int rank;
static char *data;
static MPI_File file;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

static void transfer(int bytes, MPI_Request *request) {
    if (rank == 0) MPI_Isend(data, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, request);
    else MPI_Irecv(data, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, request);
}

static void write_file(int bytes, MPI_Request *request) {
    *request = MPI_REQUEST_NULL;
    if (rank == 0) MPI_File_iwrite_at(file, 0, data, bytes, MPI_BYTE, request);
}

static void stay(void) {}
static void rest(void) { usleep(ABSENCE * 1e6); }
static void compute(void) {
    for (double end = now() + ABSENCE; now() < end;) continue;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

/* Returns the median of the seconds that the slower rank spends inside MPI. */
static double inside(void (*start)(int, MPI_Request *), int bytes, void (*meanwhile)(void)) {
    double times[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Request request;
        MPI_Barrier(MPI_COMM_WORLD);
        double began = now();
        start(bytes, &request);
        double left = now();
        meanwhile();
        double back = now();
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        times[i] = left - began + now() - back;
    }
    MPI_Allreduce(MPI_IN_PLACE, times, ROUNDS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(times, ROUNDS, sizeof *times, ascending);
    return times[ROUNDS / 2];
}

static void measure(void (*start)(int, MPI_Request *)) {
    double bytes = 1 << 24;
    for (int i = 0; i < 2; i++) {
        bytes *= WORK / inside(start, bytes, stay);
        if (bytes > LARGEST) bytes = LARGEST;
    }
    double whole = inside(start, bytes, stay), left[] = {inside(start, bytes, rest), inside(start, bytes, compute)};
    for (int i = 0; i < 2 && rank == 0; i++) printf("%.0f ", left[i] < whole ? 100 * (1 - left[i] / whole) : 0);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    data = memset(malloc(LARGEST), 1, LARGEST);
    MPI_File_open(MPI_COMM_WORLD, "overlap.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    measure(transfer);
    measure(write_file);
    MPI_File_close(&file);
    return MPI_Finalize();
}
