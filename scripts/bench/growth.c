/* Prints what one item of each of the library's lists costs among few, and among four times as many. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD
#define EACH for (int i = 0; i < n; i++)
#define EACH_BACKWARDS for (int i = n - 1; i >= 0; i--)
enum { FEW = 20000, MANY = 4 * FEW, SAMPLES = 3 };

static int peer;
static double out[3 * MANY], in[3 * MANY];
static MPI_Request list[MANY];

/* Messages come in the opposite order to their receives. */
static void posted_receives(int n) {
    EACH MPI_Irecv(in + i, 1, MPI_DOUBLE, i % 2 ? peer : MPI_ANY_SOURCE, i, WORLD, list + i);
    MPI_Barrier(WORLD);
    EACH_BACKWARDS MPI_Send(out + i, 1, MPI_DOUBLE, peer, i, WORLD);
    MPI_Waitall(n, list, MPI_STATUSES_IGNORE);
}

static void unexpected_messages(int n) {
    EACH MPI_Issend(out + i, 1, MPI_DOUBLE, peer, i, WORLD, list + i);
    EACH_BACKWARDS MPI_Recv(in + i, 1, MPI_DOUBLE, MPI_ANY_SOURCE, i, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(n, list, MPI_STATUSES_IGNORE);
}

static void cancelled_sends(int n) {
    EACH MPI_Issend(out + i, 1, MPI_DOUBLE, peer, 0, WORLD, list + i);
    EACH MPI_Cancel(list + i);
    MPI_Waitall(n, list, MPI_STATUSES_IGNORE);
}

static void freed_sends(int n) {
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    EACH MPI_Issend(out + i, 1, MPI_DOUBLE, peer, 0, comm, list), MPI_Request_free(list);
    EACH MPI_Irecv(in + i, 1, MPI_DOUBLE, peer, 0, comm, list + i);
    MPI_Comm_disconnect(&comm);
    MPI_Waitall(n, list, MPI_STATUSES_IGNORE);
}

static void reductions_on(MPI_Comm comm, int n) {
    EACH MPI_Iallreduce(out + i, in + i, 1, MPI_DOUBLE, MPI_SUM, comm, list + i);
    MPI_Waitall(n, list, MPI_STATUSES_IGNORE);
}
static void reductions_in_cells(int n) { reductions_on(WORLD, n); }
static void reductions_in_messages(int n) {
    MPI_Comm fresh;
    MPI_Comm_dup(WORLD, &fresh), reductions_on(fresh, n), MPI_Comm_free(&fresh);
}

static void partitioned_pairs(int n) {
    int *values = calloc(n, sizeof(int));
    MPI_Request *pairs = malloc(n * sizeof *pairs);
    for (int i = 0; i < n; i++)
        if (peer) MPI_Precv_init(values + i, 1, 1, MPI_INT, peer, i, WORLD, MPI_INFO_NULL, pairs + i);
        else MPI_Psend_init(values + i, 1, 1, MPI_INT, peer, i, WORLD, MPI_INFO_NULL, pairs + i);
    MPI_Startall(n, pairs);
    for (int i = 0; i < n && !peer; i++) MPI_Pready(0, pairs[i]);
    MPI_Waitall(n, pairs, MPI_STATUSES_IGNORE);
    for (int i = 0; i < n; i++) MPI_Request_free(pairs + i);
    free(values), free(pairs);
}

static void partitions(int n) {
    MPI_Psend_init(out, n, 1, MPI_DOUBLE, peer, 0, WORLD, MPI_INFO_NULL, list);
    MPI_Precv_init(in, n, 1, MPI_DOUBLE, peer, 0, WORLD, MPI_INFO_NULL, list + 1);
    MPI_Startall(2, list);
    EACH_BACKWARDS MPI_Pready(i, list[0]);
    MPI_Waitall(2, list, MPI_STATUSES_IGNORE);
    MPI_Request_free(list), MPI_Request_free(list + 1);
}

static void communicators(int n) {
    static MPI_Comm comms[MANY];
    EACH MPI_Comm_dup(WORLD, comms + i);
    EACH MPI_Barrier(comms[i]);
    EACH MPI_Comm_free(comms + i);
}

static void attributes(int n) {
    static int keys[MANY];
    EACH MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, keys + i, NULL), MPI_Comm_set_attr(WORLD, keys[i], in);
    EACH MPI_Comm_delete_attr(WORLD, keys[i]), MPI_Comm_free_keyval(keys + i);
}

static void info_keys(int n) {
    char key[16];
    MPI_Info info;
    MPI_Info_create(&info);
    EACH snprintf(key, sizeof key, "%d", i), MPI_Info_set(info, key, "x");
    MPI_Info_free(&info);
}

static void attachments(int n) {
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win);
    EACH_BACKWARDS MPI_Win_attach(win, in + 2 * i, 8);
    EACH MPI_Win_detach(win, in + 2 * i);
    MPI_Win_free(&win);
}

static void windows(int n) {
    static MPI_Win wins[MANY];
    EACH MPI_Win_create(in + i, 8, 8, MPI_INFO_NULL, WORLD, wins + i);
    EACH MPI_Win_free(wins + i);
}

static void memory_blocks(int n) {
    static void *blocks[MANY];
    EACH MPI_Alloc_mem(1000 + i % 5 * 50000, MPI_INFO_NULL, blocks + i);
    EACH MPI_Free_mem(blocks[i]);
}

static void file_accesses(int n) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    EACH MPI_File_iwrite_at(file, 8 * (2 * i + peer), out + i, 1, MPI_DOUBLE, list + i);
    MPI_Waitall(n, list, MPI_STATUSES_IGNORE);
    MPI_File_close(&file);
}

static void datatype_pieces(int n) {
    static int lengths[MANY], places[MANY];
    MPI_Datatype type;
    EACH lengths[i] = 1 + i % 7 % 2, places[i] = 3 * i;
    MPI_Type_indexed(n, lengths, places, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    MPI_Sendrecv(out, 1, type, peer, 0, in, 1, type, peer, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

static double nanoseconds_each(void (*use)(int), int n) {
    double best = 1e18;
    for (int sample = 0; sample < SAMPLES; sample++) {
        MPI_Barrier(WORLD);
        clock_t began = clock();
        use(n);
        double took = (double)(clock() - began) / CLOCKS_PER_SEC;
        if (took < best) best = took;
    }
    return best * 1e9 / n;
}

static void report(const char *name, void (*use)(int)) {
    double few = nanoseconds_each(use, FEW), many = nanoseconds_each(use, MANY);
    if (peer == 1) printf("%-26s %7.0f ns each among %d, %7.0f among %d\n", name, few, FEW, many, MANY), fflush(stdout);
}
#define REPORT(use) report(#use, use)

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &peer);
    peer ^= 1;
    REPORT(posted_receives), REPORT(unexpected_messages), REPORT(cancelled_sends), REPORT(freed_sends);
    REPORT(reductions_in_cells), REPORT(reductions_in_messages), REPORT(partitions), REPORT(communicators);
    REPORT(windows), REPORT(memory_blocks), REPORT(file_accesses), REPORT(datatype_pieces);
    REPORT(partitioned_pairs), REPORT(attributes), REPORT(info_keys), REPORT(attachments);
    return MPI_Finalize();
}
