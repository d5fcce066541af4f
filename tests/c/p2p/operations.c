/* ranks: 1 */
/* Predefined operations on the types that Go has no arithmetic for agree with C's; users' operations get their arguments. */
#include "check.h"
#include <complex.h>
#include <float.h>

static MPI_Datatype expected;
static void subtract(void *in, void *inout, int *length, MPI_Datatype *type) {
    CHECK(*type == expected);
    for (int i = 0; i < *length; i++) ((int *)inout)[i] = ((int *)in)[i] - ((int *)inout)[i];
}
static void subtract_c(void *in, void *inout, MPI_Count *length, MPI_Datatype *type) { subtract(in, inout, &(int){(int)*length}, type); }

#define AGREES(type, mpi_type, op, x, y, want) do { \
    type a = x, b = y, result = b; \
    OK(MPI_Reduce_local(&a, &result, 1, mpi_type, op)); \
    CHECK(result == (want)); \
} while (0)

#define LOCATES(type, mpi_type) do { \
    struct { type value; int index; } a[3] = {{1, 5}, {2, 5}, {2, 1}}, low[3] = {{2, 3}, {2, 3}, {2, 3}}, high[3] = {{2, 3}, {2, 3}, {2, 3}}; \
    OK(MPI_Reduce_local(a, low, 3, mpi_type, MPI_MINLOC)); \
    OK(MPI_Reduce_local_c(a, high, 3, mpi_type, MPI_MAXLOC)); \
    CHECK(low[0].value == 1 && low[0].index == 5 && low[1].index == 3 && low[2].index == 1); \
    CHECK(high[0].value == 2 && high[0].index == 3 && high[1].index == 3 && high[2].index == 1); \
} while (0)

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    const long double values[] = {0, 1, -1, 1.0L / 3, -2.0L / 7, LDBL_EPSILON, 1 + LDBL_EPSILON, LDBL_MAX, LDBL_MIN, -LDBL_MIN / 3, 1e300L};
    enum { N = sizeof values / sizeof *values };
    for (int i = 0; i < N * N; i++) {
        long double x = values[i / N], y = values[i % N];
        AGREES(long double, MPI_LONG_DOUBLE, MPI_SUM, x, y, a + b);
        AGREES(long double, MPI_LONG_DOUBLE, MPI_PROD, x, y, a * b);
        AGREES(long double, MPI_LONG_DOUBLE, MPI_MIN, x, y, a < b ? a : b);
        AGREES(long double, MPI_LONG_DOUBLE, MPI_MAX, x, y, a > b ? a : b);
    }
    AGREES(long double complex, MPI_C_LONG_DOUBLE_COMPLEX, MPI_PROD, 1 + 2 * I, 3 - 5 * I, a * b);
    AGREES(float complex, MPI_C_FLOAT_COMPLEX, MPI_PROD, 1 + 2 * I, 3 - 5 * I, a * b);
#ifndef MPICH /* whose header makes this type null */
    AGREES(__int128, MPI_INTEGER16, MPI_PROD, -((__int128)3 << 70), 12345, a * b);
    AGREES(__int128, MPI_INTEGER16, MPI_MIN, -((__int128)3 << 70), 12345, a);
#endif
    AGREES(_Bool, MPI_C_BOOL, MPI_LXOR, 1, 1, 0);
    AGREES(int, MPI_INT, MPI_LAND, 2, 4, 1);
    LOCATES(short, MPI_SHORT_INT);
    LOCATES(int, MPI_2INT);
    LOCATES(long, MPI_LONG_INT);
    LOCATES(float, MPI_FLOAT_INT);
    LOCATES(double, MPI_DOUBLE_INT);
    LOCATES(long double, MPI_LONG_DOUBLE_INT);
    double d[2] = {0, 0};
    FAILS(MPI_ERR_OP, MPI_Reduce_local(d, d + 1, 1, MPI_DOUBLE, MPI_BAND));
    FAILS(MPI_ERR_OP, MPI_Reduce_local(d, d + 1, 1, MPI_DOUBLE, MPI_MAXLOC));

    MPI_Op op = MPI_SUM;
    int commutes;
    FAILS(MPI_ERR_OP, MPI_Op_free(&op));
    expected = MPI_INT;
    for (int wide = 0; wide < 2; wide++) {
        OK(wide ? MPI_Op_create_c(subtract_c, 1, &op) : MPI_Op_create(subtract, 0, &op));
        CHECK(!MPI_Op_commutative(op, &commutes) && commutes == wide);
        AGREES(int, MPI_INT, op, 7, 2, 5);
        CHECK(!MPI_Op_free(&op) && op == MPI_OP_NULL);
    }
    return finish();
}
