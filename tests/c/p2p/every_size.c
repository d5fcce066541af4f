/* ranks: 1 2 5 */
/* also with: MPIGO_SHM_KERNEL_COPY=0 MPIGO_SHM_RING_SIZE=16K */
/* also with: MPIGO_EAGER_LIMIT=0 */
/* Messages of sizes on both sides of every protocol's limit go round a ring intact. */
#include "check.h"

enum { MOST = 3 << 20 };
static unsigned char out[MOST], in[MOST + 1];

static unsigned char byte(int rank, int size, int i) { return (unsigned char)(rank + size + i * 7 + i / 251); }

int main(void) {
    int ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int rank = world_rank(), right = (rank + 1) % ranks, left = (rank + ranks - 1) % ranks;
    for (int power = 1; power < MOST; power *= 2) {
        for (int size = power - 1; size <= power + 1; size++) {
            MPI_Status status;
            for (int i = 0; i < size; i++) out[i] = byte(rank, size, i);
            in[size] = 99;
            MPI_Sendrecv(out, size, MPI_BYTE, right, size, in, MOST, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
            CHECK(status.MPI_SOURCE == left && status.MPI_TAG == size && in[size] == 99);
            for (int i = 0; i < size; i++) CHECK(in[i] == byte(left, size, i));
        }
    }
    return finish();
}
