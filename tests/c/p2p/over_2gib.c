/* ranks: 2 */
/* A message of more than 2 GiB arrives, and only the large-count call can tell its size. */
#include "check.h"

int main(void) {
    const MPI_Count size = (1L << 31) + 5;
    MPI_Init(NULL, NULL);
    char *data = calloc(size, 1);
    CHECK(data);
    if (world_rank() == 0) {
        data[0] = 1, data[size - 1] = 2;
        MPI_Send_c(data, size, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Status status;
        MPI_Count wide;
        int narrow;
        MPI_Recv_c(data, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count_c(&status, MPI_CHAR, &wide), MPI_Get_count(&status, MPI_CHAR, &narrow);
        CHECK(wide == size && narrow == MPI_UNDEFINED && data[0] == 1 && data[size - 1] == 2);
    }
    return finish();
}
