/* ranks: 2 5 */
/* also with: MPIGO_PROVIDER=tcp */
/* Ports, names and MPI_Comm_join between two halves of one job. */
#include "check.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static void greet(MPI_Comm *inter, int server) {
    int theirs = -1;
    MPI_Allreduce(&server, &theirs, 1, MPI_INT, MPI_MAX, *inter);
    CHECK(theirs == !server);
    MPI_Comm_disconnect(inter);
}

static void join(int rank) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int pid = getpid(), fd = socket(AF_UNIX, SOCK_STREAM, 0);
    MPI_Comm inter;
    char byte = 0;
    MPI_Bcast(&pid, 1, MPI_INT, 0, MPI_COMM_WORLD);
    sprintf(address.sun_path + 1, "mpigo-test-join-%d", pid);
    CHECK(rank != 0 || (!bind(fd, (struct sockaddr *)&address, sizeof address) && !listen(fd, 1)));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank > 1) return;
    CHECK(rank ? !connect(fd, (struct sockaddr *)&address, sizeof address) : (fd = accept(fd, NULL, NULL)) >= 0);
    OK(MPI_Comm_join(fd, &inter));
    CHECK(write(fd, "x", 1) == 1 && read(fd, &byte, 1) == 1 && byte == 'x');
    greet(&inter, rank);
    FAILS(MPI_ERR_ARG, MPI_Comm_join(-1, &inter));
}

int main(int argc, char **argv) {
    char port[MPI_MAX_PORT_NAME] = "", found[MPI_MAX_PORT_NAME], service[64];
    MPI_Comm half, inter;
    MPI_Info brief;
    MPI_Init(&argc, &argv);
    int rank = world_rank(), server = rank % 2 == 0, pid = getpid();
    MPI_Comm_split(MPI_COMM_WORLD, server, 0, &half);
    MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Bcast(&pid, 1, MPI_INT, 0, MPI_COMM_WORLD);
    sprintf(service, "an ocean=%d", pid);

    FAILS(MPI_ERR_NAME, MPI_Lookup_name(service, MPI_INFO_NULL, found));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        OK(MPI_Open_port(MPI_INFO_NULL, port));
        OK(MPI_Publish_name(service, MPI_INFO_NULL, port));
    }
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
    FAILS(MPI_ERR_SERVICE, MPI_Publish_name(service, MPI_INFO_NULL, port));
    OK(MPI_Lookup_name(service, MPI_INFO_NULL, found));
    CHECK(!strcmp(found, port) && strlen(port) < 256 && !strchr(port, ' '));

    /* Neither a wrong token nor a call that has timed out may be accepted later. */
    MPI_Info_create(&brief);
    MPI_Info_set(brief, "timeout", "1");
    if (!server) {
        char *letter = found + strlen(found) - 5;
        *letter = *letter == 'A' ? 'B' : 'A';
        FAILS(MPI_ERR_PORT, MPI_Comm_connect(found, MPI_INFO_NULL, 0, half, &inter));
        FAILS(MPI_ERR_PORT, MPI_Comm_connect("myhost:27", MPI_INFO_NULL, 0, half, &inter));
        FAILS(MPI_ERR_PORT, MPI_Comm_accept(port, MPI_INFO_NULL, 0, half, &inter));
        if (!getenv("MPIGO_PROVIDER")) FAILS(MPI_ERR_PORT, MPI_Comm_connect(port, brief, 0, half, &inter));
        CHECK(inter == MPI_COMM_NULL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    sprintf(found, "%.300s\r\n", port);
    OK(server ? MPI_Comm_accept(port, MPI_INFO_NULL, 0, half, &inter) : MPI_Comm_connect(found, MPI_INFO_NULL, 0, half, &inter));
    greet(&inter, server);

    if (rank == 0) {
        OK(MPI_Unpublish_name(service, MPI_INFO_NULL, port));
        OK(MPI_Close_port(port));
    }
    if (!server) FAILS(MPI_ERR_PORT, MPI_Comm_connect(port, MPI_INFO_NULL, 0, half, &inter));
    MPI_Barrier(MPI_COMM_WORLD);
    FAILS(MPI_ERR_SERVICE, MPI_Unpublish_name(service, MPI_INFO_NULL, port));
    FAILS(MPI_ERR_NAME, MPI_Lookup_name(service, MPI_INFO_NULL, found));
    FAILS(MPI_ERR_PORT, MPI_Close_port(port));
    join(rank);
    return finish();
}
