/* ranks: 5 */
/* In one small scatter or broadcast, ranks with plain buffers go the short way and those with gaps do not. */
#include "check.h"

enum { RANKS = 5, MOST = 140 };

int main(void) {
    static int row[2 * RANKS * MOST], block[2 * MOST + 1];
    const int counts[] = {0, 1, 2, 10, 14, 15, 32, 33, 58, 59, 128, 129};
    int rank;
    MPI_Datatype spaced;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    OK(MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced));
    OK(MPI_Type_commit(&spaced));

    for (int call = 0; call < 12 * RANKS * 4; call++) {
        int count = counts[call % 12], root = call / 12 % RANKS, with_gaps = call / 12 / RANKS;
        int stride = 1 + (with_gaps >> rank % 2 & 1);
        MPI_Datatype type = stride == 1 ? MPI_INT : spaced;
        for (int i = 0; i < RANKS * count; i++) row[i * stride] = rank == root ? 1000 * call + i : -1;
        block[count * stride] = -1;

        OK(MPI_Scatter(row, count, type, block, count, type, root, MPI_COMM_WORLD));
        for (int i = 0; i < count; i++) CHECK(block[i * stride] == 1000 * call + rank * count + i);
        OK(MPI_Bcast(block, count, type, root, MPI_COMM_WORLD));
        for (int i = 0; i < count; i++) CHECK(block[i * stride] == 1000 * call + root * count + i);
        CHECK(block[count * stride] == -1);
    }

    MPI_Type_free(&spaced);
    MPI_Finalize();
    if (rank == 0) puts("ok");
    return 0;
}
