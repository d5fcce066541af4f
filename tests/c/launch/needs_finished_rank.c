/* Rank 0 sends synchronously to the last rank, which closes its session and exits. With an argument it receives from any. */
#include <mpi.h>

int main(int argc, char **argv) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int rank, size;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "finished", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    if (rank == 0 && argc > 1 && argv[1]) MPI_Recv(&size, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_Ssend(&rank, 1, MPI_INT, size - 1, 0, comm);
    MPI_Session_finalize(&session);
    return 0;
}
