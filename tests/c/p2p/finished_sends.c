/* ranks: 2 */
/* Waits for sends that left at once all give the same results. */
#include "check.h"

#include <string.h>

enum { SENDS = 3 };

static void check_status(const MPI_Status *status, int error) {
    int cancelled = 1, count = 1;
    OK(MPI_Test_cancelled(status, &cancelled));
    OK(MPI_Get_count(status, MPI_INT, &count));
    CHECK(!cancelled && count == 0 && status->MPI_ERROR == error);
    CHECK(status->MPI_SOURCE == MPI_ANY_SOURCE && status->MPI_TAG == MPI_ANY_TAG);
}

int main(void) {
    int rank, got;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    OK(MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 0, &got, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));

    for (int round = 0; round < 10; round++) {
        MPI_Request requests[SENDS + 1];
        MPI_Status statuses[SENDS + 1];
        memset(statuses, 0x55, sizeof statuses);
        for (int i = 0; i < SENDS; i++) OK(MPI_Isend(&round, 1, MPI_INT, 1 - rank, i, MPI_COMM_WORLD, requests + i));
        got = -1;
        OK(MPI_Irecv(&got, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, requests + SENDS));

        int manner = round % 5;
        for (int i = 0; i < SENDS && manner < 2; i++) OK(MPI_Wait(requests + i, manner ? statuses + i : MPI_STATUS_IGNORE));
        if (manner == 2) OK(MPI_Waitall(SENDS, requests, MPI_STATUSES_IGNORE));
        if (manner == 3) OK(MPI_Waitall(SENDS, requests, statuses));
        if (manner == 4) OK(MPI_Waitall(SENDS + 1, requests, statuses));
        for (int i = 0; i < SENDS; i++) {
            CHECK(requests[i] == MPI_REQUEST_NULL);
            if (manner != 0 && manner != 2) check_status(statuses + i, manner == 1 ? 0x55555555 : MPI_SUCCESS);
        }
        if (manner != 4) {
            CHECK(requests[SENDS] != MPI_REQUEST_NULL && statuses[SENDS].MPI_TAG == 0x55555555);
            OK(MPI_Wait(requests + SENDS, statuses + SENDS));
        }
        CHECK(got == round && statuses[SENDS].MPI_SOURCE == 1 - rank);
        for (int i = 1; i < SENDS; i++) OK(MPI_Recv(&got, 1, MPI_INT, 1 - rank, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    }

    MPI_Finalize();
    if (rank == 0) puts("ok");
    return 0;
}
