/* Makes calls that do not match: mismatch FAULT WARM_UP [return]. After WARM_UP barriers the
 * communicator has shared cells. With "return", it prints the error and carries on. */
#include "check.h"

static int mismatch(const char *fault, int rank, MPI_Comm comm) {
    int a[8] = {0}, b[8], ones[] = {1, 1, 1, 1}, displs[] = {0, 1, 2, 3};
    MPI_Request request;
    if (!strcmp(fault, "kind")) return rank == 0 ? MPI_Barrier(comm) : MPI_Bcast(a, 1, MPI_INT, 0, comm);
    if (!strcmp(fault, "path")) return rank == 0 ? MPI_Barrier(comm) : MPI_Gatherv(a, 1, MPI_INT, b, ones, displs, MPI_INT, 1, comm);
    if (!strcmp(fault, "operation")) return MPI_Allreduce(a, b, 1, MPI_INT, rank == 0 ? MPI_MAX : MPI_SUM, comm);
    if (!strcmp(fault, "size")) return MPI_Bcast(a, rank == 0 ? 2 : 1, MPI_INT, 0, comm);
    if (!strcmp(fault, "block")) return MPI_Gatherv(a, 1 + rank, MPI_INT, b, ones, displs, MPI_INT, 0, comm);
    if (!strcmp(fault, "mode")) {
        if (rank == 0) return MPI_Barrier(comm);
        MPI_Ibarrier(comm, &request);
        return MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(a, 1, MPI_INT, rank, comm);
    if (!strcmp(fault, "roots")) return MPI_Barrier(comm);
    if (!strcmp(fault, "roots-then-free")) MPI_Comm_free(&comm);
    return MPI_SUCCESS;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int i = atoi(argv[2]); i > 0; i--) MPI_Barrier(comm);
    if (argc > 3) MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    int class, one = 1, size;
    MPI_Error_class(mismatch(argv[1], world_rank(), comm), &class);
    if (argc > 3) {
        if (class == MPI_ERR_NOT_SAME || class == MPI_ERR_TRUNCATE) printf("rank %d was told\n", world_rank());
        OK(MPI_Allreduce(&one, &size, 1, MPI_INT, MPI_SUM, comm));
        CHECK(size == 4);
    }
    return finish();
}
