/* Has rank 0 print how many ranks each rank shares memory with, after collectives that depend on all agreeing about that. */
#include "check.h"

int main(void) {
    int ranks, beside, all[64], sum;
    MPI_Comm host;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &beside);
    MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allgather(&beside, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
    CHECK(sum == ranks);
    for (int i = 0; world_rank() == 0 && i < ranks; i++) printf("%d ", all[i]);
    return finish();
}
