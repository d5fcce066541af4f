/* For another MPI's own library: uses the launcher's directory of names and its universe size. */
#include "check.h"

int main(int argc, char **argv) {
    char port[MPI_MAX_PORT_NAME];
    int *universe, *app, found;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &universe, &found);
    CHECK(found && *universe == 9);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &app, &found);
    CHECK(found && *app == world_rank());
    if (world_rank() == 0) MPI_Publish_name("ocean", MPI_INFO_NULL, "harbour");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Lookup_name("ocean", MPI_INFO_NULL, port);
    CHECK(!strcmp(port, "harbour"));
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 1) MPI_Unpublish_name("ocean", MPI_INFO_NULL, port);
    return finish();
}
