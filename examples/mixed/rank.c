/* The C rank of a job in three languages; see go/main.go. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

struct parcel {
    int32_t hops;
    double weight;
};

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    MPI_Datatype type;
    MPI_Aint offsets[] = {offsetof(struct parcel, hops), offsetof(struct parcel, weight)};
    MPI_Type_create_struct(2, (int[]){1, 1}, offsets, (MPI_Datatype[]){MPI_INT32_T, MPI_DOUBLE}, &type);
    MPI_Type_commit(&type);

    struct parcel p;
    MPI_Recv(&p, 1, type, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    p.hops++;
    p.weight *= 2;
    MPI_Send(&p, 1, type, (rank + 1) % ranks, 0, MPI_COMM_WORLD);

    int32_t sum = rank;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT32_T, MPI_SUM, MPI_COMM_WORLD);
    MPI_Type_free(&type);
    MPI_Finalize();
    return 0;
}
