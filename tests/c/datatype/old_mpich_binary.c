/* ranks: 1 */
/* A program compiled long ago for MPICH makes the removed MPI-1 calls, and decodes a type in that
   ABI's constants. It declares what that mpi.h did. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INT = 0x4c000405, LB = 0x4c000010, UB = 0x4c000011, ORDER_C = 56, BLOCK = 121, CYCLIC = 122, USUAL = -49767 };
int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Address(void *, long *);
int MPI_Type_extent(int, long *), MPI_Type_lb(int, long *), MPI_Type_ub(int, long *), MPI_Type_size(int, int *);
int MPI_Type_hvector(int, int, long, int, int *), MPI_Type_hindexed(int, int *, long *, int, int *);
int MPI_Type_struct(int, int *, long *, int *, int *);
int MPI_Type_create_darray(int, int, int, int *, int *, int *, int *, int, int, int *);
int MPI_Type_get_contents(int, int, int, int, int *, long *, int *);

static int has(int type, int size, long lb, long ub) {
    int bytes;
    long low, high, extent;
    MPI_Type_size(type, &bytes);
    MPI_Type_lb(type, &low);
    MPI_Type_ub(type, &high);
    MPI_Type_extent(type, &extent);
    return bytes == size && low == lb && high == ub && extent == ub - lb;
}

int main(void) {
    int marked, type, old, got[12], made[] = {4, 0, 2, 4, 50, BLOCK, CYCLIC, USUAL, 19, 2, 2, ORDER_C};
    long address;
    setenv("MPIGO_ABI", "mpich", 1);
    MPI_Init(NULL, NULL);
    MPI_Address(&type, &address);
    assert(address == (long)&type);
    MPI_Type_struct(3, (int[]){1, 1, 1}, (long[]){-3, 0, 6}, (int[]){LB, INT, UB}, &marked);
    assert(has(marked, 4, -3, 6));
    MPI_Type_hvector(2, 2, 100, marked, &type);
    assert(has(type, 16, -3, 115));
    MPI_Type_hindexed(2, (int[]){1, 2}, (long[]){40, 10}, marked, &type);
    assert(has(type, 12, 7, 46));

    /* 19 is a block length here, though it asks for the default in the standard ABI. */
    MPI_Type_create_darray(4, 0, 2, &made[3], &made[5], &made[7], &made[9], ORDER_C, INT, &type);
    MPI_Type_get_contents(type, 12, 0, 1, got, NULL, &old);
    assert(has(type, 2 * (19 + 12) * 4, 0, 800) && old == INT && !memcmp(got, made, sizeof made));
    MPI_Finalize();
    puts("ok");
    return 0;
}
