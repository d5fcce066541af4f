// The lengths of arrays that follow from a communicator. A tool does not see these calls.
#include "entries.h"

word PMPI_Comm_rank(word, int *), PMPI_Comm_size(word, int *), PMPI_Comm_remote_size(word, int *), PMPI_Comm_test_inter(word, int *);
word PMPI_Topo_test(word, int *), PMPI_Cartdim_get(word, int *), PMPI_Graph_neighbors_count(word, word, int *);
word PMPI_Dist_graph_neighbors_count(word, int *, int *, int *);

int count_peers(word comm) {
    int inter = 0, size = 0;
    if ((int)PMPI_Comm_test_inter(comm, &inter) == 0) (inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &size);
    return size;
}

int count_neighbours(word comm, enum direction direction) {
    int topology = UNDEFINED, rank = 0, in = 0, out = 0, weighted;
    PMPI_Topo_test(comm, &topology);
    if (topology == (int)mpigo_dialect.cartesian) {
        PMPI_Cartdim_get(comm, &in);
        return 2 * in;
    }
    if (topology == (int)mpigo_dialect.graph) {
        PMPI_Comm_rank(comm, &rank);
        PMPI_Graph_neighbors_count(comm, rank, &in);
        return in;
    }
    if (topology != UNDEFINED) PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
    return direction == OUTGOING ? out : in;
}

int is_root(word comm, int root) {
    int rank = UNDEFINED;
    PMPI_Comm_rank(comm, &rank);
    return rank == root;
}
