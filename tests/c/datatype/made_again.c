/* ranks: 1 */
/* A datatype that is made again is as new, whatever became of the last one, and that one's operations go on. */
#include "check.h"

static MPI_Datatype vector(int stride) {
    MPI_Datatype type;
    MPI_Type_vector(2, 1, stride, MPI_INT, &type);
    return type;
}

int main(void) {
    int from[4] = {1, 2, 3, 4}, to[4] = {0}, length, counts[4], size;
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Aint lb, extent;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);

    MPI_Datatype type = vector(2), stale = type;
    MPI_Type_commit(&type);
    MPI_Type_set_name(type, "first");
    OK(MPI_Recv_init(to, 1, type, 0, 0, MPI_COMM_WORLD, &request));
    MPI_Type_free(&type);
    FAILS(MPI_ERR_TYPE, MPI_Type_size(stale, &size));

    type = vector(2);
    FAILS(MPI_ERR_TYPE, MPI_Type_size(stale, &size));
    MPI_Type_get_name(type, name, &length);
    CHECK(length == 0);
    FAILS(MPI_ERR_TYPE, MPI_Send(from, 1, type, 0, 0, MPI_COMM_WORLD));
    OK(MPI_Start(&request));
    OK(MPI_Send(from, 2, MPI_INT, 0, 0, MPI_COMM_WORLD));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK(to[0] == 1 && to[1] == 0 && to[2] == 2);
    MPI_Request_free(&request);
    MPI_Type_free(&type);

    MPI_Type_vector_c(2, 1, 2, MPI_INT, &type);
    MPI_Type_free(&type);
    type = vector(2);
    OK(MPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &counts[3]));
    CHECK(counts[0] == 3);
    MPI_Type_free(&type);

    type = vector(3);
    MPI_Type_size(type, &size);
    MPI_Type_get_extent(type, &lb, &extent);
    CHECK(size == 8 && lb == 0 && extent == 16);
    MPI_Type_free(&type);
    MPI_Type_contiguous(1 << 30, MPI_INT, &type);
    MPI_Type_size(type, &size);
    CHECK(size == MPI_UNDEFINED);
    MPI_Type_free(&type);
    return finish();
}
