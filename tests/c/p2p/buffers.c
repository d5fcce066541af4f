/* ranks: 2 */
/* A buffered send uses the nearest attached buffer, fails when that is full, and has left after a flush. */
#include "check.h"

enum { SIZE = 1 << 20 };
static char room[SIZE + MPI_BSEND_OVERHEAD], data[SIZE];

/* Rank 0's buffer holds one message and no second, until rank 1 receives it. */
static void fill(MPI_Comm comm) {
    if (world_rank() == 0) {
        memset(data, 7, SIZE);
        OK(MPI_Bsend(data, SIZE, MPI_CHAR, 1, 0, comm));
        memset(data, 8, SIZE);
        FAILS(MPI_ERR_BUFFER, MPI_Bsend(data, SIZE, MPI_CHAR, 1, 0, comm));
    }
    MPI_Barrier(comm);
    if (world_rank() == 1) {
        MPI_Recv(data, SIZE, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE);
        CHECK(data[0] == 7 && data[SIZE - 1] == 7);
    }
}

#define EXERCISE(comm, attach, attach_c, flush, iflush, detach, detach_c) do { \
    OK(attach); \
    FAILS(MPI_ERR_BUFFER, attach_c); \
    fill(comm); \
    OK(flush); \
    fill(comm); \
    OK(iflush); \
    MPI_Wait(&request, MPI_STATUS_IGNORE); \
    fill(comm); \
    OK(detach); \
    CHECK(address == room && size == sizeof room); \
    FAILS(MPI_ERR_BUFFER, MPI_Bsend(data, 1, MPI_CHAR, 0, 0, comm)); \
    OK(attach_c); \
    OK(detach_c); \
    CHECK(address == room && wide == sizeof room); \
} while (0)

int main(void) {
    MPI_Comm world = MPI_COMM_WORLD, derived;
    MPI_Session session;
    MPI_Group group;
    MPI_Request request;
    MPI_Count wide;
    void *address;
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "buffers", MPI_INFO_NULL, MPI_ERRORS_RETURN, &derived);

    EXERCISE(world, MPI_Buffer_attach(room, sizeof room), MPI_Buffer_attach_c(room, sizeof room), MPI_Buffer_flush(),
             MPI_Buffer_iflush(&request), MPI_Buffer_detach(&address, &size), MPI_Buffer_detach_c(&address, &wide));
    EXERCISE(world, MPI_Comm_attach_buffer(world, room, sizeof room), MPI_Comm_attach_buffer_c(world, room, sizeof room),
             MPI_Comm_flush_buffer(world), MPI_Comm_iflush_buffer(world, &request),
             MPI_Comm_detach_buffer(world, &address, &size), MPI_Comm_detach_buffer_c(world, &address, &wide));
    EXERCISE(derived, MPI_Session_attach_buffer(session, room, sizeof room), MPI_Session_attach_buffer_c(session, room, sizeof room),
             MPI_Session_flush_buffer(session), MPI_Session_iflush_buffer(session, &request),
             MPI_Session_detach_buffer(session, &address, &size), MPI_Session_detach_buffer_c(session, &address, &wide));

    OK(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0));
    OK(MPI_Buffer_detach(&address, &size));
    CHECK(address == MPI_BUFFER_AUTOMATIC);
    MPI_Comm_free(&derived);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    return finish();
}
