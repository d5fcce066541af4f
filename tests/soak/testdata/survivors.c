/* Checked traffic of every kind, until as many ranks as the argument says have been killed. Each survivor then prints "ok". */
#include "check.h"
#include <mpi-ext.h>
#include <unistd.h>

enum { MOST = 1 << 17, MOST_RANKS = 8, WINDOW = 4096 };

static MPI_Comm comm, steady;
static int rank, size, failed;
static unsigned out[MOST], in[MOST * MOST_RANKS];

/* Reports whether a call has succeeded. Only a death or a revocation excuses it. */
#define WORKS(call) works(call, __LINE__)
static int works(int error, int line) {
    if (error && error != MPIX_ERR_PROC_FAILED && error != MPIX_ERR_REVOKED) {
        char text[MPI_MAX_ERROR_STRING];
        MPI_Error_string(error, text, &error);
        fail(__FILE__, line, text);
    }
    failed |= error;
    return !error;
}

static unsigned item(int step, int from, int i) { return step * 2654435761u + from * 40503u + i; }

static void check_items(const unsigned *items, int count, int step, int from) {
    for (int i = 0; i < count; i++) CHECK(items[i] == item(step, from, i));
}

static void use_window(int count, int step, int to) {
    MPI_Win win;
    unsigned *memory;
    if (!WORKS(MPI_Win_allocate(WINDOW * sizeof *memory, sizeof *memory, MPI_INFO_NULL, comm, &memory, &win))) return;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    for (int i = 0; i < 4 && !failed; i++) {
        int target = (to + i) % size;
        if (!WORKS(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win))) break;
        WORKS(MPI_Put(out, count, MPI_UNSIGNED, target, 0, count, MPI_UNSIGNED, win));
        WORKS(MPI_Win_flush(target, win));
        WORKS(MPI_Get(in, count, MPI_UNSIGNED, target, 0, count, MPI_UNSIGNED, win));
        if (WORKS(MPI_Win_unlock(target, win)) && !failed) check_items(in, count, step, rank);
    }
    WORKS(MPI_Win_fence(0, win));
    OK(MPI_Win_free(&win));
}

static void use_file(int count, int step) {
    MPI_File f;
    MPI_Datatype striped, piece;
    char name[32];
    snprintf(name, sizeof name, "file of %d", size);
    if (!WORKS(MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &f))) return;
    MPI_Type_contiguous(2, MPI_UNSIGNED, &piece);
    MPI_Type_create_resized(piece, 0, 8 * size, &striped);
    MPI_Type_commit(&striped);
    if (WORKS(MPI_File_write_shared(f, out, 1, MPI_UNSIGNED, MPI_STATUS_IGNORE)) &&
        WORKS(MPI_File_set_view(f, 64 + 8 * rank, MPI_UNSIGNED, striped, "native", MPI_INFO_NULL)) &&
        WORKS(MPI_File_write_at_all(f, 0, out, count, MPI_UNSIGNED, MPI_STATUS_IGNORE)) &&
        WORKS(MPI_File_read_at_all(f, 0, in, count, MPI_UNSIGNED, MPI_STATUS_IGNORE)))
        check_items(in, count, step, rank);
    WORKS(MPI_File_close(&f));
    MPI_Type_free(&piece);
    MPI_Type_free(&striped);
}

static void take_step(int step) {
    static const int counts[] = {1, 7, 300, 4000, 20000, MOST};
    unsigned dice = step * 2654435761u >> 8;
    int count = counts[dice % 6], small = count < WINDOW ? count : WINDOW, root = dice / 64 % size, flag = ~(1 << rank);
    int to = (rank + root) % size, from = (rank + size - root) % size;
    MPI_Request request;
    MPI_Comm part;
    for (int i = 0; i < count; i++) out[i] = item(step, rank, i);
    switch (dice / 6 % 8) {
    case 0:
        if (WORKS(MPI_Sendrecv(out, count, MPI_UNSIGNED, to, 0, in, count, MPI_UNSIGNED, from, 0, comm, MPI_STATUS_IGNORE))) check_items(in, count, step, from);
        break;
    case 1:
        if (WORKS(MPI_Bcast(out, count, MPI_UNSIGNED, root, comm))) check_items(out, count, step, root);
        break;
    case 2:
        OK(MPI_Iallreduce(out, in, count, MPI_UNSIGNED, MPI_SUM, comm, &request));
        if (WORKS(MPI_Wait(&request, MPI_STATUS_IGNORE)))
            for (int i = 0; i < count; i++) CHECK(in[i] == size * item(step, 0, i) + 40503u * size * (size - 1) / 2);
        break;
    case 3:
        if (WORKS(MPI_Allgather(out, count, MPI_UNSIGNED, in, count, MPI_UNSIGNED, comm)))
            for (int r = 0; r < size; r++) check_items(in + r * count, count, step, r);
        break;
    case 4:
        if (WORKS(MPI_Comm_split(comm, rank % 2, 0, &part))) MPI_Comm_free(&part);
        break;
    case 5:
        use_window(small, step, to);
        break;
    case 6:
        use_file(small, step);
        break;
    default:
        if (WORKS(MPI_Allreduce(MPI_IN_PLACE, &flag, 1, MPI_INT, MPI_BAND, comm))) CHECK(flag == -(1 << size));
    }
}

/* Messages between survivors are neither lost nor repeated: each pair counts through all deaths, on a communicator that is never revoked. */
static void count_on(int round) {
    int ranks, got;
    MPI_Comm_size(steady, &ranks);
    for (int r = 0; r < ranks; r++) {
        int error = MPI_Send(&round, 1, MPI_INT, r, 0, steady);
        CHECK(!error || error == MPIX_ERR_PROC_FAILED);
    }
    for (int r = 0; r < ranks; r++) {
        int error = MPI_Recv(&got, 1, MPI_INT, r, 0, steady, MPI_STATUS_IGNORE);
        CHECK(error ? error == MPIX_ERR_PROC_FAILED : got == round);
    }
}

int main(int argc, char **argv) {
    MPI_Comm rest;
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_dup(MPI_COMM_WORLD, &steady);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int survivors = size - atoi(argv[1]);
    printf("process %d\n", getpid());
    fflush(stdout);
    for (int round = 0, last = 0; !last; round++) {
        last = size == survivors; /* one more round shows that they work */
        failed = 0;
        for (int i = 0; i < 8 && !failed; i++) take_step(8 * round + i);
        if (failed) OK(MPIX_Comm_revoke(comm));
        CHECK(!failed || !last);
        count_on(round);
        int well = !failed;
        if (MPIX_Comm_agree(comm, &well) == MPI_SUCCESS && well) continue;
        OK(MPIX_Comm_shrink(comm, &rest));
        MPI_Comm_free(&comm);
        comm = rest;
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
    }
    OK(MPI_Finalize());
    puts("ok");
    return 0;
}
