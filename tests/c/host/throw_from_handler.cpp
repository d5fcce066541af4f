// An error handler may throw, and MPI goes on working.
#include "check.h"

static void raise_code(MPI_Comm *, int *code, ...) { throw *code; }

int main() {
    int provided, caught = 0;
    MPI_Errhandler handler;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_create_errhandler(raise_code, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (int round = 0; round < 100; round++) {
        try {
            MPI_Send(&round, 1, MPI_INT, 0, -7, MPI_COMM_WORLD);
        } catch (int code) {
            caught += code == MPI_ERR_TAG;
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK(caught == 100);
    return finish();
}
