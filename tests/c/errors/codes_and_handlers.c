/* ranks: 1 */
/* Users' classes, codes and strings, and the handlers that are called with them. */
#include "says.h"

/* Removed from the standard, and so from mpi.h. */
int MPI_Errhandler_create(MPI_Comm_errhandler_function *function, MPI_Errhandler *errhandler);
int MPI_Errhandler_set(MPI_Comm comm, MPI_Errhandler errhandler);
int MPI_Errhandler_get(MPI_Comm comm, MPI_Errhandler *errhandler);

static MPI_Comm raised_on;
static int raised;

static void record(MPI_Comm *comm, int *code, ...) { raised_on = *comm, raised = *code; }

static int last_used(void) {
    int *value, flag;
    CHECK(!MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &value, &flag) && flag);
    return *value;
}

static void handlers(int code) {
    MPI_Errhandler handler, found;
    MPI_Comm comm, child;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    OK(MPI_Comm_call_errhandler(comm, code));
    MPI_Comm_create_errhandler(record, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    CHECK(!MPI_Errhandler_free(&handler) && handler == MPI_ERRHANDLER_NULL);
    CHECK(!MPI_Comm_call_errhandler(comm, code) && raised == code && raised_on == comm);
    MPI_Comm_split(comm, 0, 0, &child);
    CHECK(MPI_Send(NULL, 0, MPI_INT, 5, 0, child) == MPI_ERR_RANK && raised == MPI_ERR_RANK && raised_on == child);

    MPI_Errhandler_create(record, &handler);
    MPI_Errhandler_set(comm, handler);
    CHECK(!MPI_Errhandler_get(comm, &found) && found == handler && !MPI_Errhandler_free(&found));
    CHECK(!MPI_Comm_get_errhandler(comm, &found) && found == handler && !MPI_Errhandler_free(&found));
    OK(MPI_Errhandler_free(&handler));
    MPI_Comm_free(&child);
    MPI_Comm_free(&comm);
}

int main(void) {
    int class, code, in_predefined, length;
    char text[MPI_MAX_ERROR_STRING];
    CHECK(!MPI_Add_error_class(&class) && class > MPI_ERR_LASTCODE);
    MPI_Init(NULL, NULL);
    return_errors();
    CHECK(last_used() == class && !MPI_Add_error_code(class, &code) && !MPI_Add_error_code(MPI_ERR_IO, &in_predefined));
    CHECK(!MPI_Error_string(code, text, &length) && length == 0 && says(in_predefined, MPI_ERR_IO, ""));
    CHECK(!MPI_Add_error_string(code, "draft") && !MPI_Add_error_string(code, "mesh is inside out") && says(code, class, "inside out"));
    CHECK(says(MPI_SUCCESS, MPI_SUCCESS, "no error") && says(MPI_ERR_LASTCODE, MPI_ERR_LASTCODE, "MPI_ERR_LASTCODE"));
    handlers(code);

    SAYS(MPI_ERR_ARG, "-7 is not an error code", MPI_Error_class(-7, &length));
    SAYS(MPI_ERR_ARG, "not an error class", MPI_Add_error_code(code, &length));
    SAYS(MPI_ERR_ARG, "is not from", MPI_Add_error_string(MPI_ERR_IO, "mine"));
    SAYS(MPI_ERR_ARG, "still has 1 codes", MPI_Remove_error_class(class));
    SAYS(MPI_ERR_ARG, "still has a string", MPI_Remove_error_code(code));
    CHECK(!MPI_Remove_error_string(code) && !MPI_Remove_error_code(code) && !MPI_Add_error_string(class, "mesh"));
    SAYS(MPI_ERR_ARG, "still has a string", MPI_Remove_error_class(class));
    CHECK(!MPI_Remove_error_string(class) && !MPI_Remove_error_class(class));
    SAYS(MPI_ERR_ARG, "has no string", MPI_Remove_error_string(code));
    SAYS(MPI_ERR_ARG, "not an error code", MPI_Error_string(class, text, &length));
    CHECK(last_used() == MPI_ERR_LASTCODE);
    return finish();
}
