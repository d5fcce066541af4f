/* Says how large its job is. Arguments are a command that each rank runs, once during MPI and once after it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int one = 1, size;
    MPI_Init(NULL, NULL);
    MPI_Allreduce(&one, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("a job of %d\n", size);
    if (argc > 1 && system(argv[1])) return 1;
    MPI_Finalize();
    return argc > 1 && system(argv[1]);
}
