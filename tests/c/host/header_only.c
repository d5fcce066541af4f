/* Uses enough of mpi.h to show that its macros, too, are clean in every dialect. */
#include <mpi.h>
#include <mpi.h>

int main(void) {
    static MPI_Comm constant = MPI_COMM_WORLD;
    MPI_Status status;
    int value = 0;
    switch (value) {
    case MPI_ANY_SOURCE:
    case MPI_ERR_TAG: return MPI_Recv(MPI_BOTTOM, 0, MPI_INT, 0, MPI_ANY_TAG, constant, &status);
    default: return MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, constant);
    }
}
