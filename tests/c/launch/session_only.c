/* Uses MPI without MPI_Init or MPI_Finalize, which the launcher must take for a good end. */
#include <mpi.h>

int main(void) {
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return MPI_Session_finalize(&session);
}
