/* ranks: 7 */
/* Grids and graphs on six of seven ranks, and a ring on all. */
#include "../errors/says.h"

static int rank;

static int kind_of(MPI_Comm comm) {
    int kind;
    OK(MPI_Topo_test(comm, &kind));
    return kind;
}

static void inspect_grid(MPI_Comm grid) {
    int ndims, dims[2], periods[2], coords[2], other, source, dest, row = rank / 3, column = rank % 3;
    MPI_Comm sub;
    CHECK(kind_of(grid) == MPI_CART && !MPI_Cartdim_get(grid, &ndims) && ndims == 2);
    OK(MPI_Cart_get(grid, 2, dims, periods, coords));
    CHECK(dims[0] == 2 && dims[1] == 3 && !periods[0] && periods[1] && coords[0] == row && coords[1] == column);
    CHECK(!MPI_Cart_coords(grid, 5, 2, coords) && coords[0] == 1 && coords[1] == 2);
    CHECK(!MPI_Cart_rank(grid, (int[]){1, -5}, &other) && other == 4);
    OK(MPI_Cart_shift(grid, 0, 1, &source, &dest));
    CHECK(source == (row ? column : MPI_PROC_NULL) && dest == (row ? MPI_PROC_NULL : rank + 3));
    OK(MPI_Cart_shift(grid, 1, -4, &source, &dest));
    CHECK(source == 3 * row + (column + 1) % 3 && dest == 3 * row + (column + 2) % 3);

    OK(MPI_Cart_sub(grid, (int[]){1, 0}, &sub));
    CHECK(!MPI_Cart_get(sub, 2, dims, periods, coords) && dims[0] == 2 && coords[0] == row);
    CHECK(!MPI_Allreduce(&rank, &other, 1, MPI_INT, MPI_SUM, sub) && other == 2 * column + 3);
    MPI_Comm_free(&sub);
    OK(MPI_Cart_sub(grid, (int[]){0, 0}, &sub));
    CHECK(!MPI_Cartdim_get(sub, &ndims) && ndims == 0 && !MPI_Comm_size(sub, &other) && other == 1);
    MPI_Comm_free(&sub);

    SAYS(MPI_ERR_ARG, "not periodic", MPI_Cart_rank(grid, (int[]){2, 0}, &other));
    SAYS(MPI_ERR_ARG, "maxdims is 1", MPI_Cart_coords(grid, 0, 1, coords));
    SAYS(MPI_ERR_RANK, "rank 6", MPI_Cart_coords(grid, 6, 2, coords));
    SAYS(MPI_ERR_DIMS, "no direction 2", MPI_Cart_shift(grid, 2, 1, &source, &dest));
    SAYS(MPI_ERR_TOPOLOGY, "no graph topology", MPI_Graph_neighbors_count(grid, 0, &other));
}

static void grids(void) {
    int dims[] = {2, 3}, periods[] = {0, 1}, mapped;
    MPI_Comm grid, copy;
    CHECK(!MPI_Cart_map(MPI_COMM_WORLD, 2, dims, periods, &mapped) && mapped == (rank < 6 ? rank : MPI_UNDEFINED));
    OK(MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 1, &grid));
    CHECK((grid == MPI_COMM_NULL) == (rank == 6));
    if (rank < 6) {
        MPI_Comm_dup(grid, &copy);
        MPI_Comm_free(&grid);
        inspect_grid(copy);
        MPI_Comm_free(&copy);
    }
    SAYS(MPI_ERR_ARG, "needs more than", MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){65536, 65536}, periods, 0, &grid));
    SAYS(MPI_ERR_DIMS, "ndims is -1", MPI_Cart_create(MPI_COMM_WORLD, -1, dims, periods, 0, &grid));
    SAYS(MPI_ERR_DIMS, "does not divide 7", MPI_Dims_create(7, 2, (int[]){0, 3}));
    SAYS(MPI_ERR_TOPOLOGY, "no Cartesian topology", MPI_Cartdim_get(MPI_COMM_WORLD, &mapped));
    CHECK(kind_of(MPI_COMM_WORLD) == MPI_UNDEFINED);
}

static void graphs(void) {
    int index[] = {2, 3, 3, 5}, edges[] = {1, 3, 0, 0, 3}, got_index[4], got_edges[5] = {0}, nodes, count;
    MPI_Comm graph;
    CHECK(!MPI_Graph_map(MPI_COMM_WORLD, 4, index, edges, &count) && count == (rank < 4 ? rank : MPI_UNDEFINED));
    SAYS(MPI_ERR_TOPOLOGY, "edges[1] is 3", MPI_Graph_create(MPI_COMM_WORLD, 2, index, edges, 0, &graph));
    OK(MPI_Graph_create(MPI_COMM_WORLD, 4, index, edges, 0, &graph));
    CHECK((graph == MPI_COMM_NULL) == (rank >= 4));
    if (rank >= 4) return;
    CHECK(kind_of(graph) == MPI_GRAPH && !MPI_Graphdims_get(graph, &nodes, &count) && nodes == 4 && count == 5);
    CHECK(!MPI_Graph_neighbors_count(graph, 2, &count) && count == 0);
    CHECK(!MPI_Graph_neighbors(graph, 0, 1, got_edges) && got_edges[0] == 1 && got_edges[1] == 0);
    CHECK(!MPI_Graph_get(graph, 4, 5, got_index, got_edges) && !memcmp(index, got_index, sizeof index) && !memcmp(edges, got_edges, sizeof edges));
    MPI_Comm_free(&graph);
}

/* Each edge leads to the next rank, and weighs ten times its source. */
static void inspect_ring(MPI_Comm ring, int has_weights) {
    int in, out, weighted, source, dest, in_weight = -1, out_weight = -1, previous = (rank + 6) % 7;
    CHECK(kind_of(ring) == MPI_DIST_GRAPH);
    CHECK(!MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted) && in == 1 && out == 1 && weighted == has_weights);
    CHECK(!MPI_Dist_graph_neighbors(ring, 1, &source, &in_weight, 1, &dest, &out_weight) && source == previous && dest == (rank + 1) % 7);
    CHECK(has_weights ? in_weight == 10 * previous && out_weight == 10 * rank : in_weight == -1 && out_weight == -1);
    MPI_Comm_free(&ring);
}

static void rings(void) {
    int previous = (rank + 6) % 7, next = (rank + 1) % 7, one = 1, far = (rank + 3) % 7, beyond = (far + 1) % 7;
    MPI_Comm ring;
    OK(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, (int[]){10 * previous}, 1, &next, (int[]){10 * rank}, MPI_INFO_NULL, 0, &ring));
    inspect_ring(ring, 1);
    OK(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &far, &one, &beyond, (int[]){10 * far}, MPI_INFO_NULL, 1, &ring));
    inspect_ring(ring, 1);
    const int *volatile unweighted = MPI_UNWEIGHTED; // or gcc takes Open MPI's constant for an empty array
    OK(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &next, unweighted, MPI_INFO_NULL, 0, &ring));
    inspect_ring(ring, 0);

    if (rank == 2) next = 7;
    int result = MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, &one, &next, &one, MPI_INFO_NULL, 0, &ring);
    CHECK(rank == 2 ? says(result, MPI_ERR_RANK, "destination 7") : says(result, MPI_ERR_ARG, "1 other ranks"));
}

int main(void) {
    MPI_Init(NULL, NULL);
    return_errors();
    rank = world_rank();
    grids();
    graphs();
    rings();
    return finish();
}
