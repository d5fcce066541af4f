/* ranks: 1 2 6 */
/* Neighbourhood collectives on a grid with edges, and with one rank on both sides of another. */
#include "forms.h"

enum { DEGREE = 4 };
static int rank, neighbors[DEGREE], out[DEGREE], in[DEGREE];

static void prepare(void) {
    for (int i = 0; i < DEGREE; i++) out[i] = 100 * rank + i, in[i] = -1;
}

/* What a neighbour sends upwards arrives from below. */
static int holds(int personal, int reversed) {
    for (int i = 0; i < DEGREE; i++) {
        int place = reversed ? DEGREE - 1 - i : i;
        if (in[place] != (neighbors[i] == MPI_PROC_NULL ? -1 : 100 * neighbors[i] + personal * (place ^ 1))) return 0;
    }
    return 1;
}

/* In a star all edges lead to rank 0, so some ranks only send and one only receives. */
static void star(int size) {
    int sources[size], hub = 0, got[size];
    for (int i = 0; i < size; i++) sources[i] = i + 1;
    MPI_Comm comm;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank ? 0 : size - 1, sources, sources, rank != 0, &hub,
                                   &hub, MPI_INFO_NULL, 0, &comm);
    MPI_Neighbor_alltoall(rank ? &rank : NULL, 1, MPI_INT, rank ? NULL : got, 1, MPI_INT, comm);
    for (int i = 1; rank == 0 && i < size; i++) CHECK(got[i - 1] == i);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int size, dims[2] = {0, 0}, periods[2] = {0, 1};
    MPI_Comm comm;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 0, &comm);
    MPI_Comm_rank(comm, &rank);
    for (int d = 0; d < 2; d++) MPI_Cart_shift(comm, d, 1, &neighbors[2 * d], &neighbors[2 * d + 1]);
    int ones[] = {1, 1, 1, 1}, backwards[] = {3, 2, 1, 0};
    MPI_Count ones_c[] = {1, 1, 1, 1};
    MPI_Aint backwards_c[] = {3, 2, 1, 0}, offsets[] = {0, 4, 8, 12};
    MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};

    FORMS(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, MPI_Neighbor_allgather_init, holds(0, 0),
          out, 1, MPI_INT, in, 1, MPI_INT, comm);
    FORMS(MPI_Neighbor_allgather_c, MPI_Ineighbor_allgather_c, MPI_Neighbor_allgather_init_c, holds(0, 0),
          out, 1, MPI_INT, in, 1, MPI_INT, comm);
    FORMS(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, MPI_Neighbor_allgatherv_init, holds(0, 1),
          out, 1, MPI_INT, in, ones, backwards, MPI_INT, comm);
    FORMS(MPI_Neighbor_allgatherv_c, MPI_Ineighbor_allgatherv_c, MPI_Neighbor_allgatherv_init_c, holds(0, 1),
          out, 1, MPI_INT, in, ones_c, backwards_c, MPI_INT, comm);
    FORMS(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, MPI_Neighbor_alltoall_init, holds(1, 0),
          out, 1, MPI_INT, in, 1, MPI_INT, comm);
    FORMS(MPI_Neighbor_alltoall_c, MPI_Ineighbor_alltoall_c, MPI_Neighbor_alltoall_init_c, holds(1, 0),
          out, 1, MPI_INT, in, 1, MPI_INT, comm);
    FORMS(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, MPI_Neighbor_alltoallv_init, holds(1, 1),
          out, ones, backwards, MPI_INT, in, ones, backwards, MPI_INT, comm);
    FORMS(MPI_Neighbor_alltoallv_c, MPI_Ineighbor_alltoallv_c, MPI_Neighbor_alltoallv_init_c, holds(1, 1),
          out, ones_c, backwards_c, MPI_INT, in, ones_c, backwards_c, MPI_INT, comm);
    FORMS(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, MPI_Neighbor_alltoallw_init, holds(1, 0),
          out, ones, offsets, types, in, ones, offsets, types, comm);
    FORMS(MPI_Neighbor_alltoallw_c, MPI_Ineighbor_alltoallw_c, MPI_Neighbor_alltoallw_init_c, holds(1, 0),
          out, ones_c, offsets, types, in, ones_c, offsets, types, comm);
    star(size);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    FAILS(MPI_ERR_TOPOLOGY, MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD));
    return finish();
}
