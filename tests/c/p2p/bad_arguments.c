/* ranks: 2 */
/* Each bad argument raises its own class, with a message that names the value. */
#include "check.h"

#define W MPI_COMM_WORLD

static void says(int code, int class, const char *text) {
    char message[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, message, &length);
    if (code != class || !strstr(message, text)) fail(__FILE__, code, message);
}

int main(void) {
    int x[2] = {0, 0};
    MPI_Request request;
    MPI_Datatype loose, freed;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(W, MPI_ERRORS_RETURN);
    MPI_Type_contiguous(2, MPI_INT, &loose);
    says(MPI_Send(x, 1, MPI_INT, 2, 0, W), MPI_ERR_RANK, "destination 2");
    says(MPI_Send(x, 1, MPI_INT, MPI_ANY_SOURCE, 0, W), MPI_ERR_RANK, "MPI_ANY_SOURCE");
    says(MPI_Recv(x, 1, MPI_INT, -9, 0, W, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source -9");
    says(MPI_Send(x, 1, MPI_INT, 0, -7, W), MPI_ERR_TAG, "tag -7");
    says(MPI_Send(x, -1, MPI_INT, 0, 0, W), MPI_ERR_COUNT, "count -1");
    says(MPI_Send_c(x, INT64_MAX, MPI_INT, 0, 0, W), MPI_ERR_COUNT, "more than memory");
    says(MPI_Send(NULL, 1, MPI_INT, 0, 0, W), MPI_ERR_BUFFER, "NULL");
    says(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, W), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    says(MPI_Send(x, 1, MPI_DATATYPE_NULL, 0, 0, W), MPI_ERR_TYPE, "null");
    says(MPI_Send(x, 1, loose, 0, 0, W), MPI_ERR_TYPE, "MPI_Type_commit");
    freed = loose, MPI_Type_free(&loose);
    says(MPI_Send(x, 1, freed, 0, 0, W), MPI_ERR_TYPE, "freed");
    says(MPI_Send(x, 1, MPI_INT, 0, 0, (MPI_Comm)x), MPI_ERR_COMM, "not the handle");
    says(MPI_Send(x, 1, MPI_INT, 0, 0, (MPI_Comm)MPI_INT), MPI_ERR_COMM, "not the handle");
    says(MPI_Isend(x, 1, MPI_INT, 0, 0, W, NULL), MPI_ERR_ARG, "request");
    says(MPI_Comm_rank(W, NULL), MPI_ERR_ARG, "rank");
    request = MPI_REQUEST_NULL;
    says(MPI_Start(&request), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
    int peer = 1 - world_rank();
    says(MPI_Isendrecv_replace(MPI_IN_PLACE, 1 << 28, MPI_INT, peer, 0, peer, 0, W, &request), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    says(MPI_Ssend((void *)0x10000, 1, MPI_INT, peer, 0, W), MPI_ERR_BUFFER, "cannot be accessed"); /* and later sends still work */
    says(MPI_Sendrecv(x, 2, MPI_INT, peer, 7, &x[1], 1, MPI_INT, peer, 7, W, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE,
         "(tag 7) does not fit the 4-byte buffer");
    return finish();
}
