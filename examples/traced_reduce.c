/* What happens inside MPI_Reduce on a struct, with an operation of one's own:
 *
 *   mpicc examples/traced_reduce.c -o traced_reduce
 *   mpiexec -n 8 --trace reduce.json ./traced_reduce
 *   mpigo trace reduce.json --call MPI_Reduce
 */
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>

enum { SENSORS = 8 };

typedef struct {
    double warmest;
    int rank; /* that saw it */
    int readings;
} Record;

static void merge(void *in, void *inout, int *count, MPI_Datatype *type) {
    const Record *theirs = in;
    Record *ours = inout;
    (void)type;
    for (int i = 0; i < *count; i++) {
        int readings = theirs[i].readings + ours[i].readings;
        if (theirs[i].warmest > ours[i].warmest || (theirs[i].warmest == ours[i].warmest && theirs[i].rank < ours[i].rank)) ours[i] = theirs[i];
        ours[i].readings = readings;
    }
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    MPI_Datatype record;
    MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){offsetof(Record, warmest), offsetof(Record, rank)},
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &record);
    MPI_Type_commit(&record);
    MPI_Op op;
    MPI_Op_create(merge, 1, &op);

    Record mine[SENSORS], all[SENSORS];
    for (int i = 0; i < SENSORS; i++) mine[i] = (Record){20 + (5 * rank + i) % 8, rank, 1};
    MPI_Reduce(mine, all, SENSORS, record, op, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("sensor 0: %.0f degrees at rank %d, of %d readings\n", all[0].warmest, all[0].rank, all[0].readings);

    MPI_Op_free(&op);
    MPI_Type_free(&record);
    MPI_Finalize();
    return 0;
}
