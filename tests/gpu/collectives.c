/* ranks: 4 */
/* also with: MPIGO_PROVIDER=tcp MPIGO_COLLECTIVE_SHARED=0 */
/* Short and long collectives give on the device what they give on the host: with gaps, in place, with a
 * user's operation, in each form, and when only some ranks or only one side use the device. */
#include "driver.h"

enum { BCAST, GATHER, SCATTER, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLW, REDUCE, ALLREDUCE, SHARES, SCAN, EXSCAN, COLLECTIVES };
enum { RANKS = 4, LONG = 70001, ROOM = RANKS * LONG * 3 * sizeof(int) };

static int rank;

/* It does not commute, and takes the first and third of three ints. */
static void compose(void *in, void *inout, int *count, MPI_Datatype *type) {
    unsigned *a = in, *b = inout;
    (void)type;
    for (int i = 0; i < 3 * *count; i += 3) b[i + 2] = a[i] * b[i + 2] + a[i + 2], b[i] *= a[i];
}

#define CALL(name, started, ...) do { \
    MPI_Request request = MPI_REQUEST_NULL; \
    if (form == 0) OK(MPI_##name(__VA_ARGS__, MPI_COMM_WORLD)); \
    if (form == 1) OK(MPI_##started(__VA_ARGS__, MPI_COMM_WORLD, &request)); \
    if (form == 2) OK(MPI_##name##_init(__VA_ARGS__, MPI_COMM_WORLD, MPI_INFO_NULL, &request)), OK(MPI_Start(&request)); \
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE)); \
    if (form == 2) OK(MPI_Request_free(&request)); \
} while (0)

static void run(int which, int form, int in_place, void *in, void *out, int n, MPI_Datatype t, MPI_Op op) {
    int counts[RANKS], places[RANKS], bytes[RANKS], root = 1, at_root = in_place && rank == root;
    MPI_Datatype types[RANKS] = {t, t, t, t};
    void *all = in_place ? MPI_IN_PLACE : in;
    for (int i = 0; i < RANKS; i++) counts[i] = n, places[i] = (RANKS - 1 - i) * n, bytes[i] = (t == MPI_UNSIGNED ? 4 : 12) * places[i];
    switch (which) {
    case BCAST: CALL(Bcast, Ibcast, out, RANKS * n, t, root); break;
    case GATHER: CALL(Gather, Igather, at_root ? MPI_IN_PLACE : in, n, t, out, n, t, root); break;
    case SCATTER: CALL(Scatter, Iscatter, in, n, t, at_root ? MPI_IN_PLACE : out, n, t, root); break;
    case ALLGATHER: CALL(Allgather, Iallgather, all, n, t, out, n, t); break;
    case ALLGATHERV: CALL(Allgatherv, Iallgatherv, all, n, t, out, counts, places, t); break;
    case ALLTOALL: CALL(Alltoall, Ialltoall, all, n, t, out, n, t); break;
    case ALLTOALLW: CALL(Alltoallw, Ialltoallw, all, counts, bytes, types, out, counts, bytes, types); break;
    case REDUCE: CALL(Reduce, Ireduce, at_root ? MPI_IN_PLACE : in, out, n, t, op, root); break;
    case ALLREDUCE: CALL(Allreduce, Iallreduce, all, out, n, t, op); break;
    case SHARES: CALL(Reduce_scatter, Ireduce_scatter, all, out, counts, t, op); break;
    case SCAN: CALL(Scan, Iscan, all, out, n, t, op); break;
    case EXSCAN: CALL(Exscan, Iexscan, all, out, n, t, op); break;
    }
}

int main(void) {
    MPI_Datatype gapped;
    MPI_Op composition;
    MPI_Init(NULL, NULL);
    rank = world_rank();
    for (int i = 0; i < 4; i++) MPI_Barrier(MPI_COMM_WORLD); /* the shared cells are older than the driver */
    MPI_Type_vector(2, 1, 2, MPI_UNSIGNED, &gapped), MPI_Type_commit(&gapped);
    MPI_Op_create(compose, 0, &composition);
    char *in = malloc(ROOM), *out = malloc(ROOM), *memory[] = {malloc(2 * ROOM), allocate(DEVICE, 2 * ROOM), allocate(STREAM_ORDERED, 2 * ROOM)};
    for (int round = 0; round < 24 * COLLECTIVES; round++) {
        int which = round % COLLECTIVES, variant = round / COLLECTIVES;
        int gaps = variant % 2, in_place = variant / 2 % 2, n = variant / 4 % 2 ? (gaps ? LONG : 3 * LONG) : 2, form = (variant / 8 + variant) % 3;
        int mixed = variant / 8 == 1, size = RANKS * (n < LONG ? n : LONG) * 12;
        char *from = memory[mixed ? rank % 3 : 1], *to = memory[mixed ? (rank + 1) % 3 : 1] + ROOM;
        upload(from, scramble(in, size, 8 * round + rank), size);
        upload(to, scramble(out, size, 8 * round + 4 + rank), size);
        run(which, form, in_place, from, to, n, gaps ? gapped : MPI_UNSIGNED, gaps ? composition : MPI_SUM);
        run(which, form, in_place, in, out, n, gaps ? gapped : MPI_UNSIGNED, gaps ? composition : MPI_SUM);
        if (which == SHARES && in_place) size = n * (gaps ? 12 : 4); /* the rest is undefined */
        if (!equals(to, out, size) || !equals(from, in, size)) fprintf(stderr, "collective %d, variant %d\n", which, variant), CHECK(0);
    }
    return finish();
}
