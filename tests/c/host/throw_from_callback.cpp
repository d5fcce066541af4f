// An exception may not leave a reduction's function, and is told so.
#include "check.h"

static void refuse(void *, void *, int *, MPI_Datatype *) { throw 7; }

int main() {
    int a = 1, b = 2;
    MPI_Op op;
    MPI_Init(nullptr, nullptr);
    MPI_Op_create(refuse, 1, &op);
    try {
        MPI_Reduce_local(&a, &b, 1, MPI_INT, op);
    } catch (int) {
    }
    return finish();
}
