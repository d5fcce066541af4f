/* ranks: 5 */
/* Every group constructor gives the members, in the order, that the standard says. */
#include "../errors/says.h"

static MPI_Group world;

/* Frees the group, whose members must have these world ranks, as digits. */
static int holds(MPI_Group group, const char *digits) {
    int size, rank, ranks[] = {0, 1, 2, 3, 4}, in_world[5];
    char found[6] = "";
    MPI_Group_size(group, &size);
    MPI_Group_rank(group, &rank);
    MPI_Group_translate_ranks(group, size, ranks, world, in_world);
    for (int i = 0; i < size; i++) found[i] = (char)('0' + in_world[i]);
    const char *me = strchr(digits, '0' + world_rank());
    MPI_Group_free(&group);
    return group == MPI_GROUP_NULL && !strcmp(found, digits) && rank == (me ? me - digits : MPI_UNDEFINED);
}

static void construct(void) {
    MPI_Group a, b, c;
    int result, translated[2];
    MPI_Group_incl(world, 3, (int[]){3, 0, 2}, &a);
    MPI_Group_excl(world, 2, (int[]){4, 0}, &b);
    CHECK(!MPI_Group_union(a, b, &c) && holds(c, "3021"));
    CHECK(!MPI_Group_union(MPI_GROUP_EMPTY, b, &c) && holds(c, "123"));
    CHECK(!MPI_Group_intersection(a, b, &c) && holds(c, "32"));
    CHECK(!MPI_Group_difference(a, b, &c) && holds(c, "0"));
    CHECK(!MPI_Group_difference(a, world, &c) && c == MPI_GROUP_EMPTY && holds(c, ""));
    CHECK(!MPI_Group_range_incl(world, 2, (int[][3]){{4, 0, -3}, {0, 3, 2}}, &c) && holds(c, "4102"));
    CHECK(!MPI_Group_range_excl(world, 1, (int[][3]){{0, 5, 2}}, &c) && holds(c, "13"));

    MPI_Group_translate_ranks(world, 2, (int[]){MPI_PROC_NULL, 1}, a, translated);
    CHECK(translated[0] == MPI_PROC_NULL && translated[1] == MPI_UNDEFINED);
    CHECK(!MPI_Group_compare(a, b, &result) && result == MPI_UNEQUAL);
    MPI_Group_intersection(world, a, &c);
    CHECK(!MPI_Group_compare(a, c, &result) && result == MPI_SIMILAR && holds(c, "023"));
    MPI_Group_intersection(a, world, &c);
    CHECK(!MPI_Group_compare(a, c, &result) && result == MPI_IDENT && holds(c, "302"));
    CHECK(holds(a, "302") && holds(b, "123"));
}

static void refuse(void) {
    MPI_Group group, stale;
    int size;
    SAYS(MPI_ERR_RANK, "rank 5 is not in the group", MPI_Group_incl(world, 1, (int[]){5}, &group));
    SAYS(MPI_ERR_RANK, "rank 1 is listed twice", MPI_Group_excl(world, 2, (int[]){1, 1}, &group));
    SAYS(MPI_ERR_ARG, "n is -1", MPI_Group_incl(world, -1, &size, &group));
    SAYS(MPI_ERR_ARG, "stride 0", MPI_Group_range_incl(world, 1, (int[][3]){{0, 1, 0}}, &group));
    SAYS(MPI_ERR_RANK, "rank 5", MPI_Group_range_excl(world, 1, (int[][3]){{0, 2000000000, 1}}, &group));
    SAYS(MPI_ERR_GROUP, "MPI_GROUP_NULL", MPI_Group_size(MPI_GROUP_NULL, &size));
    MPI_Group_incl(world, 1, (int[]){0}, &group);
    stale = group;
    MPI_Group_free(&group);
    SAYS(MPI_ERR_GROUP, "has been freed", MPI_Group_size(stale, &size));
}

int main(void) {
    MPI_Init(NULL, NULL);
    return_errors();
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    construct();
    refuse();
    MPI_Group_free(&world);
    return finish();
}
