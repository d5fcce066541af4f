/* ranks: 2 */
/* Reductions keep every bit of long double, whichever format it has on this machine. */
#include "check.h"
#include <float.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const long double both[2][3] = {{1, 1.0L / 3, LDBL_MIN}, {LDBL_EPSILON, -2.0L / 7, 0.25L}};
    long double sum[3], product[3], most[3];
    MPI_Allreduce(both[world_rank()], sum, 3, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(both[world_rank()], product, 3, MPI_LONG_DOUBLE, MPI_PROD, MPI_COMM_WORLD);
    MPI_Allreduce(both[world_rank()], most, 3, MPI_LONG_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int i = 0; i < 3; i++) {
        long double a = both[0][i], b = both[1][i];
        CHECK(sum[i] == a + b && product[i] == a * b && most[i] == (a > b ? a : b));
    }
    return finish();
}
