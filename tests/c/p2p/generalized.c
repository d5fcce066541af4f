/* ranks: 1 */
/* A generalized request's callbacks run when the standard says, and their results come through. */
#include "check.h"

static char calls[16];
static int note(char call, void *result) { return strncat(calls, &call, 1), *(int *)result; }
static int query(void *state, MPI_Status *status) {
    status->MPI_TAG = 9;
    MPI_Status_set_elements(status, MPI_INT, 3);
    return note('q', state);
}
static int release(void *state) { return note('f', state); }
static int cancel(void *state, int complete) { return note(complete ? 'C' : 'c', state); }

int main(void) {
    MPI_Request request, copy;
    MPI_Status status;
    int result = MPI_SUCCESS, flag, count;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    MPI_Grequest_start(query, release, cancel, &result, &request);
    CHECK(!MPI_Test(&request, &flag, &status) && !flag);
    MPI_Cancel(&request), MPI_Grequest_complete(request), MPI_Cancel(&request);
    MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    MPI_Wait(&request, &status), MPI_Get_count(&status, MPI_INT, &count);
    CHECK(!strcmp(calls, "cCqqf") && status.MPI_TAG == 9 && count == 3 && request == MPI_REQUEST_NULL);

    *calls = 0;
    MPI_Grequest_start(query, release, cancel, &result, &request);
    copy = request;
    CHECK(!MPI_Request_free(&request) && !*calls);
    CHECK(!MPI_Grequest_complete(copy) && !strcmp(calls, "f"));
    FAILS(MPI_ERR_REQUEST, MPI_Grequest_complete(copy));

    result = MPI_ERR_IO;
    MPI_Grequest_start(query, release, cancel, &result, &request);
    MPI_Grequest_complete(request);
    FAILS(MPI_ERR_IO, MPI_Wait(&request, &status));
    return finish();
}
