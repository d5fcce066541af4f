/* ranks: 1 2 5 */
/* also with: MPIGO_COLLECTIVE_SHARED=0 */
/* Every collective in every form, with nonsense for the arguments that only the root's matter. */
#include "forms.h"

enum { MOST = 65 }; /* 64 ranks, and an item that stays as it was */
static int rank, size, out[MOST], in[MOST];

static int value(int from, int i) { return 100 * from + i; }
static int sum(int ranks, int i) { return 50 * ranks * (ranks - 1) + ranks * i; }

static void prepare(void) {
    for (int i = 0; i < MOST; i++) out[i] = value(rank, i), in[i] = -1;
}

/* Whether in holds item i of each rank, and no more. */
static int holds(int i, int reversed) {
    for (int from = 0; from < size; from++)
        if (in[reversed ? size - 1 - from : from] != value(from, i)) return 0;
    return in[size] == -1;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int root = size / 2, is_root = rank == root, ones[MOST], backwards[MOST], bytes[MOST];
    MPI_Count ones_c[MOST];
    MPI_Aint backwards_c[MOST], bytes_c[MOST];
    MPI_Datatype types[MOST], root_type = is_root ? MPI_INT : MPI_DATATYPE_NULL;
    for (int i = 0; i < MOST; i++) {
        ones_c[i] = ones[i] = 1, types[i] = MPI_INT;
        backwards_c[i] = backwards[i] = size - 1 - i;
        bytes_c[i] = bytes[i] = i * (int)sizeof(int);
    }
    int *root_in = is_root ? in : NULL, *root_out = is_root ? out : NULL;
    int *root_ones = is_root ? ones : NULL, *root_backwards = is_root ? backwards : NULL;
    MPI_Count *root_ones_c = is_root ? ones_c : NULL;
    MPI_Aint *root_backwards_c = is_root ? backwards_c : NULL;

    FORMS(MPI_Barrier, MPI_Ibarrier, MPI_Barrier_init, in[0] == -1,
          comm);
    FORMS(MPI_Bcast, MPI_Ibcast, MPI_Bcast_init, is_root || in[0] == value(root, 0),
          is_root ? out : in, 1, MPI_INT, root, comm);
    FORMS(MPI_Bcast_c, MPI_Ibcast_c, MPI_Bcast_init_c, is_root || in[0] == value(root, 0),
          is_root ? out : in, 1, MPI_INT, root, comm);
    FORMS(MPI_Gather, MPI_Igather, MPI_Gather_init, !is_root || holds(0, 0),
          out, 1, MPI_INT, root_in, is_root ? 1 : -1, root_type, root, comm);
    FORMS(MPI_Gather_c, MPI_Igather_c, MPI_Gather_init_c, !is_root || holds(0, 0),
          out, 1, MPI_INT, root_in, is_root ? 1 : -1, root_type, root, comm);
    FORMS(MPI_Gatherv, MPI_Igatherv, MPI_Gatherv_init, !is_root || holds(0, 1),
          out, 1, MPI_INT, root_in, root_ones, root_backwards, root_type, root, comm);
    FORMS(MPI_Gatherv_c, MPI_Igatherv_c, MPI_Gatherv_init_c, !is_root || holds(0, 1),
          out, 1, MPI_INT, root_in, root_ones_c, root_backwards_c, root_type, root, comm);
    FORMS(MPI_Scatter, MPI_Iscatter, MPI_Scatter_init, in[0] == value(root, rank),
          root_out, is_root ? 1 : -1, root_type, in, 1, MPI_INT, root, comm);
    FORMS(MPI_Scatter_c, MPI_Iscatter_c, MPI_Scatter_init_c, in[0] == value(root, rank),
          root_out, is_root ? 1 : -1, root_type, in, 1, MPI_INT, root, comm);
    FORMS(MPI_Scatterv, MPI_Iscatterv, MPI_Scatterv_init, in[0] == value(root, size - 1 - rank),
          root_out, root_ones, root_backwards, root_type, in, 1, MPI_INT, root, comm);
    FORMS(MPI_Scatterv_c, MPI_Iscatterv_c, MPI_Scatterv_init_c, in[0] == value(root, size - 1 - rank),
          root_out, root_ones_c, root_backwards_c, root_type, in, 1, MPI_INT, root, comm);
    FORMS(MPI_Allgather, MPI_Iallgather, MPI_Allgather_init, holds(0, 0),
          out, 1, MPI_INT, in, 1, MPI_INT, comm);
    FORMS(MPI_Allgather_c, MPI_Iallgather_c, MPI_Allgather_init_c, holds(0, 0),
          out, 1, MPI_INT, in, 1, MPI_INT, comm);
    FORMS(MPI_Allgatherv, MPI_Iallgatherv, MPI_Allgatherv_init, holds(0, 1),
          out, 1, MPI_INT, in, ones, backwards, MPI_INT, comm);
    FORMS(MPI_Allgatherv_c, MPI_Iallgatherv_c, MPI_Allgatherv_init_c, holds(0, 1),
          out, 1, MPI_INT, in, ones_c, backwards_c, MPI_INT, comm);
    FORMS(MPI_Alltoall, MPI_Ialltoall, MPI_Alltoall_init, holds(rank, 0),
          out, 1, MPI_INT, in, 1, MPI_INT, comm);
    FORMS(MPI_Alltoall_c, MPI_Ialltoall_c, MPI_Alltoall_init_c, holds(rank, 0),
          out, 1, MPI_INT, in, 1, MPI_INT, comm);
    FORMS(MPI_Alltoallv, MPI_Ialltoallv, MPI_Alltoallv_init, holds(size - 1 - rank, 1),
          out, ones, backwards, MPI_INT, in, ones, backwards, MPI_INT, comm);
    FORMS(MPI_Alltoallv_c, MPI_Ialltoallv_c, MPI_Alltoallv_init_c, holds(size - 1 - rank, 1),
          out, ones_c, backwards_c, MPI_INT, in, ones_c, backwards_c, MPI_INT, comm);
    FORMS(MPI_Alltoallw, MPI_Ialltoallw, MPI_Alltoallw_init, holds(rank, 0),
          out, ones, bytes, types, in, ones, bytes, types, comm);
    FORMS(MPI_Alltoallw_c, MPI_Ialltoallw_c, MPI_Alltoallw_init_c, holds(rank, 0),
          out, ones_c, bytes_c, types, in, ones_c, bytes_c, types, comm);
    FORMS(MPI_Reduce, MPI_Ireduce, MPI_Reduce_init, !is_root || in[1] == sum(size, 1),
          out, root_in, 2, MPI_INT, MPI_SUM, root, comm);
    FORMS(MPI_Reduce_c, MPI_Ireduce_c, MPI_Reduce_init_c, !is_root || in[1] == sum(size, 1),
          out, root_in, 2, MPI_INT, MPI_SUM, root, comm);
    FORMS(MPI_Allreduce, MPI_Iallreduce, MPI_Allreduce_init, in[1] == sum(size, 1),
          out, in, 2, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Allreduce_c, MPI_Iallreduce_c, MPI_Allreduce_init_c, in[1] == sum(size, 1),
          out, in, 2, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, MPI_Reduce_scatter_block_init, in[0] == sum(size, rank),
          out, in, 1, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Reduce_scatter_block_c, MPI_Ireduce_scatter_block_c, MPI_Reduce_scatter_block_init_c, in[0] == sum(size, rank),
          out, in, 1, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Reduce_scatter, MPI_Ireduce_scatter, MPI_Reduce_scatter_init, in[0] == sum(size, rank),
          out, in, ones, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Reduce_scatter_c, MPI_Ireduce_scatter_c, MPI_Reduce_scatter_init_c, in[0] == sum(size, rank),
          out, in, ones_c, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Scan, MPI_Iscan, MPI_Scan_init, in[1] == sum(rank + 1, 1),
          out, in, 2, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Scan_c, MPI_Iscan_c, MPI_Scan_init_c, in[1] == sum(rank + 1, 1),
          out, in, 2, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Exscan, MPI_Iexscan, MPI_Exscan_init, in[1] == (rank ? sum(rank, 1) : -1),
          out, in, 2, MPI_INT, MPI_SUM, comm);
    FORMS(MPI_Exscan_c, MPI_Iexscan_c, MPI_Exscan_init_c, in[1] == (rank ? sum(rank, 1) : -1),
          out, in, 2, MPI_INT, MPI_SUM, comm);
    return finish();
}
