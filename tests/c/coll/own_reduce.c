/* ranks: 1 2 3 4 5 6 7 8 9 */
/* A program's own MPI_Reduce around PMPI_Reduce, on a struct with padding and an operation that
 * does not commute. The first calls go over messages and the later ones through shared cells. */
#include <stddef.h>

#include "check.h"

typedef struct {
    char last;
    unsigned long digits; /* modulo 2^64 */
    int length;
} Number;

static int intercepted;

int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm) {
    intercepted++;
    return PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
}

/* Writes the digits of inout after those of in. */
static void append(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++) {
        Number left = ((Number *)in)[i], right = ((Number *)inout)[i];
        for (int k = 0; k < right.length; k++) left.digits *= 10;
        ((Number *)inout)[i] = (Number){right.last, left.digits + right.digits, left.length + right.length};
    }
}

static int digit(int rank, int i) { return 1 + (rank + i) % 9; }

int main(int argc, char **argv) {
    enum { MOST = 5000 };
    static Number mine[MOST], result[MOST];
    MPI_Init(&argc, &argv);
    int rank = world_rank(), size, calls = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Datatype type;
    MPI_Type_create_struct(3, (int[]){1, 1, 1},
                           (MPI_Aint[]){offsetof(Number, last), offsetof(Number, digits), offsetof(Number, length)},
                           (MPI_Datatype[]){MPI_CHAR, MPI_UNSIGNED_LONG, MPI_INT}, &type);
    MPI_Type_commit(&type);
    MPI_Op op;
    MPI_Op_create(append, 0, &op);
    for (int i = 0; i < MOST; i++) mine[i] = (Number){(char)('a' + rank), digit(rank, i), 1};

    for (; calls < 6; calls++) {
        int count = calls % 2 ? MOST : 3, root = (size - 1 + calls) % size, in_place = calls >= 4 && rank == root;
        memcpy(result, mine, sizeof mine);
        MPI_Reduce(in_place ? MPI_IN_PLACE : mine, result, count, type, op, root, MPI_COMM_WORLD);
        for (int i = 0; rank == root && i < count; i++) {
            unsigned long digits = 0;
            for (int r = 0; r < size; r++) digits = digits * 10 + digit(r, i);
            CHECK(result[i].digits == digits && result[i].length == size && result[i].last == (char)('a' + size - 1));
        }
    }
    CHECK(intercepted == calls);
    MPI_Op_free(&op);
    MPI_Type_free(&type);
    return finish();
}
