/* ranks: 4 */
/* also with: MPIGO_PROVIDER=tcp */
/* A session can follow MPI_Finalize, and closing it delivers a send whose request was freed. */
#include "check.h"

#include <unistd.h>

enum { LENGTH = 1 << 20 };
static char message[LENGTH];

int main(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    int rank = world_rank();
    MPI_Finalize();

    OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session));
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "after", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    if (rank == 3) {
        memset(message, 'm', LENGTH);
        MPI_Isend(message, LENGTH, MPI_CHAR, 0, 0, comm, &request);
        MPI_Request_free(&request);
    } else if (rank == 0) {
        usleep(100000); /* time for the sender to exit, if it would */
        MPI_Recv(message, LENGTH, MPI_CHAR, 3, 0, comm, MPI_STATUS_IGNORE);
        CHECK(message[0] == 'm' && message[LENGTH - 1] == 'm');
        puts("ok");
    }
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
}
