/* ranks: 2 8 */
/* also with: MPIGO_PROVIDER=tcp */
/* also with: MPIGO_PROVIDER=ofi FI_PROVIDER=tcp */
/* A rank may exit once its session is closed. Sends to it can still be cancelled, or left behind. */
#include "events.h"

int main(void) {
    static char message[4096];
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Status status;
    int rank, size, cancelled;
    OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session));
    OK(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
    OK(MPI_Comm_create_from_group(group, "exited", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    OK(MPI_Comm_rank(comm, &rank));
    OK(MPI_Comm_size(comm, &size));
    int own = getpid(), pids[size];
    OK(MPI_Gather(&own, 1, MPI_INT, pids, 1, MPI_INT, 0, comm));
    if (rank == 0) {
        /* The answer to a send that was received before the exit still counts. */
        OK(MPI_Issend(message, 1, MPI_BYTE, 1, 0, comm, &request));
        await_exit(pids[1]);
        OK(MPI_Cancel(&request));
        OK(MPI_Wait(&request, &status));
        OK(MPI_Test_cancelled(&status, &cancelled));
        CHECK(!cancelled);

        /* Some of these have never exchanged a message with this rank. */
        for (int other = 1; other < size; other++) {
            await_exit(pids[other]);
            OK(MPI_Issend(message, 1, MPI_BYTE, other, 1, comm, &request));
            OK(MPI_Cancel(&request));
            OK(MPI_Wait(&request, &status));
            OK(MPI_Test_cancelled(&status, &cancelled));
            CHECK(cancelled);
        }

        for (int i = 0; i < 1000; i++) {
            OK(MPI_Issend(message, sizeof message, MPI_BYTE, 1, 2, comm, &request));
            OK(MPI_Request_free(&request));
        }
    } else if (rank == 1) {
        OK(MPI_Recv(message, 1, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE));
    }
    OK(MPI_Group_free(&group));
    OK(MPI_Comm_free(&comm));
    OK(MPI_Session_finalize(&session));
    if (rank == 0) puts("ok");
    return 0;
}
