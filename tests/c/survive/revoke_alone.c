/* ranks: 1 2 5 */
/* also with: MPIGO_SURVIVE=1 */
/* Revoking, agreeing and shrinking need no option, and no death. */
#include "check.h"
#include <mpi-ext.h>

int main(void) {
    int one = 1, sum, size, flag;
    MPI_Comm comm, next;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < round; i++) { /* after a few, they go through shared cells */
            OK(MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm));
            CHECK(sum == size);
        }
        flag = 5;
        OK(MPIX_Comm_agree(comm, &flag));
        CHECK(flag == 5);
        if (world_rank() == round % size) OK(MPIX_Comm_revoke(comm));
        FAILS(MPIX_ERR_REVOKED, MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm));
        OK(MPIX_Comm_shrink(comm, &next));
        MPI_Comm_free(&comm);
        comm = next;
    }
    int rank = world_rank();
    if (rank == size - 1) OK(MPIX_Comm_revoke(MPI_COMM_WORLD));
    OK(MPI_Finalize());
    if (rank == 0) puts("ok");
    return 0;
}
