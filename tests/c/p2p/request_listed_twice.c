/* ranks: 1 */
/* A handle that is in an array twice is an error, after which requests still work. */
#include "check.h"

int main(void) {
    int sent = 7, got[2] = {0, 0};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Irecv(got, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
    MPI_Send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    requests[1] = requests[0];
    FAILS(MPI_ERR_IN_STATUS, MPI_Waitall(2, requests, statuses));
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[1].MPI_ERROR == MPI_ERR_REQUEST);

    for (int i = 0; i < 2; i++) MPI_Irecv(&got[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
    CHECK(requests[0] != requests[1]);
    for (int i = 0; i < 2; i++) MPI_Send(&i, 1, MPI_INT, 0, i, MPI_COMM_SELF);
    OK(MPI_Waitall(2, requests, statuses));
    CHECK(got[0] == 0 && got[1] == 1);
    return finish();
}
