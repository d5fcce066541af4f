/* One side of a meeting between separately started jobs; tests/go/net runs it.
 *
 *   service serve NAME [CLIENTS]      service call NAME [crash-connected | crash-after]
 *   service open                      service connect PORT                service spawn PROGRAM [HOST]
 */
#include "check.h"

#include <unistd.h>

static void talk(MPI_Comm inter) {
    int one = 1, others, size;
    MPI_Comm_remote_size(inter, &size);
    MPI_Allreduce(&one, &others, 1, MPI_INT, MPI_SUM, inter);
    CHECK(others == size);
    for (int rank = 0; rank < size; rank++) MPI_Send(&one, 1, MPI_INT, rank, 0, inter);
    for (int rank = 0; rank < size; rank++) MPI_Recv(&one, 1, MPI_INT, rank, 0, inter, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm inter;
    MPI_Init(&argc, &argv);
    const char *role = argv[1], *more = argc > 3 ? argv[3] : "";
    int root = world_rank() == 0;
    MPI_Comm_get_parent(&inter);
    if (inter != MPI_COMM_NULL) {
        talk(inter);
        MPI_Comm_disconnect(&inter);
        return MPI_Finalize();
    }
    if (root && (!strcmp(role, "serve") || !strcmp(role, "open"))) {
        MPI_Open_port(MPI_INFO_NULL, port);
        if (argc > 2) MPI_Publish_name(argv[2], MPI_INFO_NULL, port);
        printf("%s\n", port);
        fflush(stdout);
    }
    if (!strcmp(role, "serve")) {
        for (int clients = *more ? atoi(more) : 1; clients > 0; clients--) {
            MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
            talk(inter);
            MPI_Comm_disconnect(&inter);
        }
    } else if (!strcmp(role, "spawn")) {
        MPI_Info hints;
        MPI_Info_create(&hints);
        if (*more) MPI_Info_set(hints, "host", more);
        MPI_Comm_spawn(argv[2], (char *[]){"child", NULL}, 2, hints, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE);
        talk(inter);
        MPI_Comm_disconnect(&inter);
    } else if (strcmp(role, "open")) {
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
        while (root && !strcmp(role, "call") && MPI_Lookup_name(argv[2], MPI_INFO_NULL, port) != MPI_SUCCESS) usleep(10000);
        MPI_Comm_connect(!strcmp(role, "call") ? port : argv[2], MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
        if (!strcmp(more, "crash-connected")) _exit(3);
        talk(inter);
        MPI_Comm_disconnect(&inter);
        if (!strcmp(more, "crash-after")) _exit(3);
    }
    return finish();
}
