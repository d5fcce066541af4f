/* A library with stubs for MPI and large thread variables, as sequential solvers and jemalloc have; with -DPROGRAM, its user. */
#include <stdio.h>

int MPI_Comm_size(int comm, int *size);

#ifdef PROGRAM
int main(int argc, char **argv) {
    int size;
    MPI_Comm_size(0, &size);
    printf("the stub says %d to %s\n", size, argv[argc - 1]);
    return 0;
}
#else
__thread int sizes[5000] __attribute__((tls_model("initial-exec"))) = {42};

int MPI_Comm_size(int comm, int *size) {
    *size = sizes[comm];
    return 0;
}
#endif
