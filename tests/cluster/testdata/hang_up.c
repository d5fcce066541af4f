/* hang_up session|exit|death [unshared]
 * Rank 0 loses its processor just before libfabric asks about its connections. Meanwhile rank 1 sends its last messages, and ends
 * in a way that no fence follows. With "unshared", rank 1 stands for an adapter that has no shared receive queues. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGES = 5 };

static _Atomic int stall;
static int unshared;

static void *original(const char *library, const char *name) { return dlsym(dlopen(library, RTLD_NOW | RTLD_NOLOAD), name); }

int rdma_get_cm_event(void *channel, void *event) {
    int (*next)(void *, void *) = original("librdmacm.so.1", __func__);
    if (stall) {
        stall = 0;
        fclose(fopen("stalled", "w"));
        sleep(5);
    }
    return next(channel, event);
}

void *ibv_create_srq(void *domain, void *attributes) {
    void *(*next)(void *, void *) = original("libibverbs.so.1", __func__);
    errno = EOPNOTSUPP;
    return unshared ? NULL : next(domain, attributes);
}

static MPI_Comm world_of(MPI_Session session) {
    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "hang_up", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

int main(int argc, char **argv) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Comm comm = MPI_COMM_WORLD;
    int rank, value, sum = 0;
    unshared = argc > 2 && atoi(getenv("PMI_RANK")) == 1;
    if (strcmp(argv[1], "session") == 0) {
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        comm = world_of(session);
    } else {
        MPI_Init(NULL, NULL);
    }
    MPI_Comm_rank(comm, &rank);
    MPI_Barrier(comm);

    stall = rank == 0;
    while (rank == 1 && access("stalled", F_OK) != 0) usleep(1000);
    for (int i = 1; i <= MESSAGES; i++) {
        if (rank == 1) {
            MPI_Send(&i, 1, MPI_INT, 0, 0, comm);
        } else {
            MPI_Recv(&value, 1, MPI_INT, 1, 0, comm, MPI_STATUS_IGNORE);
            sum += value;
        }
    }
    if (rank == 1 && strcmp(argv[1], "exit") == 0) return 0;
    if (rank == 1 && strcmp(argv[1], "death") == 0) {
        sleep(1); /* for the adapter to deliver */
        raise(SIGKILL);
    }
    if (session != MPI_SESSION_NULL) {
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&session);
    } else {
        MPI_Finalize();
    }
    if (sum == MESSAGES * (MESSAGES + 1) / 2) puts("ok");
    return 0;
}
