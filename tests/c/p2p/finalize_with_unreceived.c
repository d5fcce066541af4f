/* ranks: 2 4 */
/* also with: MPIGO_PROVIDER=tcp */
/* More messages than a link holds are never received, and their receiver is the last to finalise. */
#include "events.h"

int main(void) {
    static char message[4096];
    MPI_Init(NULL, NULL);
    int rank = world_rank();
    for (int i = 0; i < 4; i++) MPI_Barrier(MPI_COMM_WORLD); /* from now on a barrier sends no message */
    for (int i = 0; rank == 0 && i < 4000; i++) {
        MPI_Request request;
        MPI_Isend(message, sizeof message, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
    }
    if (rank == 0) raise_flag("sent");
    if (rank == 1) stay_away_until("sent");
    OK(MPI_Finalize());
    if (rank == 0) puts("ok");
    return 0;
}
