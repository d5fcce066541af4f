/* ranks: 1 3 */
/* A distributed graph may have MPI_PROC_NULL for a neighbour, as it may in MPICH and Open MPI. */
#include "check.h"

int main(void) {
    MPI_Comm line;
    MPI_Init(NULL, NULL);
    int rank = world_rank(), size, got[2] = {-7, -7}, sources[2], destinations[2];
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int around[2] = {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < size ? rank + 1 : MPI_PROC_NULL}, weights[2] = {1, 1};
    OK(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, around, weights, 2, around, weights, MPI_INFO_NULL, 0, &line));
    OK(MPI_Dist_graph_neighbors(line, 2, sources, weights, 2, destinations, weights));
    OK(MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, line));
    for (int i = 0; i < 2; i++) {
        CHECK(sources[i] == around[i] && destinations[i] == around[i]);
        CHECK(got[i] == (around[i] == MPI_PROC_NULL ? -7 : around[i]));
    }
    return finish();
}
