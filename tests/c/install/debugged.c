/* For debuggers: a correct job that uses messages, collectives, a window and a file.
   With an argument it also reads past the end of a buffer of its own. */
#include "check.h"

enum { LARGE = 100000 };

__attribute__((noinline)) static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
    CHECK(*type == MPI_INT);
    for (int i = 0; i < *count; i++) ((int *)inout)[i] += ((int *)in)[i];
}

/* Fresh memory is undefined to Valgrind until MPI fills it, perhaps from another process. */
static void pass_on(int count, int rank, int ranks) {
    int *out = calloc(count, sizeof *out), *in = malloc(count * sizeof *in), previous = (rank + ranks - 1) % ranks;
    MPI_Status status;
    for (int i = 0; i < count; i++) out[i] = rank + i;
    MPI_Sendrecv(out, count, MPI_INT, (rank + 1) % ranks, 0, in, count, MPI_INT, previous, 0, MPI_COMM_WORLD, &status);
    CHECK(status.MPI_SOURCE == previous);
    for (int i = 0; i < count; i++) CHECK(in[i] == previous + i);
    free(in);
    in = malloc(count * sizeof *in);
    if (rank == 0) MPI_Send(out, count, MPI_INT, 1, 1, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(in, count, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; rank == 1 && i < count; i++) CHECK(in[i] == i);
    free(in);
    in = malloc(count * sizeof *in);
    MPI_Allreduce(out, in, count, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++) CHECK(in[i] == ranks - 1 + i);
    free(in);
    free(out);
}

__attribute__((noinline)) static void use_window_and_file(int rank, int ranks) {
    int *memory = malloc(LARGE * sizeof *memory), *mine = calloc(LARGE, sizeof *mine);
    MPI_Win win;
    MPI_Win_create(memory, LARGE * sizeof *memory, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(mine, LARGE, MPI_INT, (rank + 1) % ranks, 0, LARGE, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK(memory[LARGE - 1] == 0);
    MPI_Win_free(&win);

    MPI_File file;
    int stored;
    OK(MPI_File_open(MPI_COMM_WORLD, "ranks", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file));
    OK(MPI_File_write_at_all(file, rank * sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(file, rank * sizeof rank, &stored, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(stored == rank);
    OK(MPI_File_close(&file));
    free(memory);
    free(mine);
}

int main(int argc, char **argv) {
    int ranks, *one = malloc(argc * sizeof *one), sum;
    MPI_Op op;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    pass_on(1, world_rank(), ranks);
    pass_on(LARGE, world_rank(), ranks);
    use_window_and_file(world_rank(), ranks);
    *one = 1;
    MPI_Op_create(add, 1, &op);
    MPI_Allreduce(one, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
    CHECK(sum == ranks);
    MPI_Op_free(&op);
    if (argc > 1) printf("%d\n", one[argc]);
    free(one);
    return finish();
}
