/* ranks: 3 */
/* Ranks that took no part in a spawn meet its children through MPI_Intercomm_create. */
#include "check.h"

int main(int argc, char **argv) {
    MPI_Comm parent, local, bridge = MPI_COMM_NULL, inter;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    int rank = world_rank(), is_child = parent != MPI_COMM_NULL;
    if (!is_child && rank == 0) MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF, &parent, MPI_ERRCODES_IGNORE);
    if (parent != MPI_COMM_NULL) MPI_Intercomm_merge(parent, is_child, &bridge);

    /* Rank 0 and the children face ranks 1 and 2. The two leaders are of one job. */
    int with_children = bridge != MPI_COMM_NULL, ours, theirs[3] = {0};
    if (!is_child) MPI_Comm_split(MPI_COMM_WORLD, with_children ? MPI_UNDEFINED : 0, 0, &local);
    MPI_Intercomm_create(with_children ? bridge : local, 0, MPI_COMM_WORLD, with_children, 5, &inter);
    ours = 10 * is_child + rank;
    MPI_Allgather(&ours, 1, MPI_INT, theirs, 1, MPI_INT, inter);
    CHECK(!memcmp(theirs, with_children ? (int[]){1, 2, 0} : (int[]){0, 10, 11}, sizeof theirs));

    MPI_Comm all, again, shared;
    MPI_Group group;
    int size;
    MPI_Intercomm_merge(inter, 0, &all);
    MPI_Comm_group(all, &group);
    MPI_Comm_create_group(all, group, 1, &again);
    MPI_Comm_split_type(again, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
    MPI_Comm_size(shared, &size);
    CHECK(size == (is_child ? 2 : 3));
    return is_child ? MPI_Finalize() : finish();
}
