/* ranks: 2 */
/* 100,000 communicators can be alive at once, and each carries its own traffic. */
#include "check.h"

enum { COUNT = 100000 };
static MPI_Comm comms[COUNT];

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < COUNT; i++) OK(MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]));
    for (int i = 0; i < COUNT; i += 997) {
        int sum;
        OK(MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, comms[i]));
        CHECK(sum == 2 * i);
    }
    for (int i = 0; i < COUNT; i++) OK(MPI_Comm_free(&comms[i]));
    return finish();
}
