/* Rank 0, which collects the findings, dies between three mistakes: its own, an earlier one of rank 2's, and a later one. */
#include <mpi-ext.h>
#include <mpi.h>
#include <signal.h>

int main(void) {
    int rank, flag = 1, sent = 1;
    float got;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &got, 1, MPI_FLOAT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    if (rank == 2) MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &got, 1, MPI_FLOAT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPIX_Comm_agree(MPI_COMM_WORLD, &flag);
    if (rank == 0) raise(SIGKILL);
    MPIX_Comm_agree(MPI_COMM_WORLD, &flag);
    if (rank == 3) MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &got, 1, MPI_FLOAT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
