/* ranks: 1 */
/* The ABI's inquiries, and handles and statuses as integers. */
#include "../errors/says.h"

#define ROUND_TRIP(Kind, handle) \
    CHECK(MPI_##Kind##_f2c(MPI_##Kind##_c2f(handle)) == (handle) && MPI_##Kind##_c2f(handle) == (int)(intptr_t)(handle))

static int number(MPI_Info info, const char *key) {
    char value[16];
    int length = sizeof value, found;
    OK(MPI_Info_get_string(info, key, &length, value, &found));
    return found ? atoi(value) : -1;
}

static void inquire(void) {
    int major, minor, is_set;
    MPI_Info info;
    CHECK(!MPI_Abi_get_version(&major, &minor) && major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
    CHECK(!MPI_Abi_get_info(&info) && number(info, "mpi_aint_size") == sizeof(MPI_Aint));
    MPI_Info_free(&info);

    CHECK(!MPI_Abi_get_fortran_info(&info) && number(info, "mpi_integer_size") == 4 && number(info, "mpi_double_precision_size") == 8);
    MPI_Info_set(info, "mpi_real_size", "8");
    SAYS(MPI_ERR_ABI, "mpi_real_size cannot be 8", MPI_Abi_set_fortran_info(info));
    MPI_Info_set(info, "mpi_real_size", "4");
    OK(MPI_Abi_set_fortran_info(info));
    SAYS(MPI_ERR_ABI, "already", MPI_Abi_set_fortran_info(info));
    MPI_Info_free(&info);

    short truths[2] = {7, 7}, falsehood = 7;
    CHECK(!MPI_Abi_get_fortran_booleans(2, truths, &falsehood, &is_set) && is_set && truths[0] == 1 && truths[1] == 7 && !falsehood);
    SAYS(MPI_ERR_ABI, "fixed at 1 and 0", MPI_Abi_set_fortran_booleans(2, &truths[1], &falsehood));
    OK(MPI_Abi_set_fortran_booleans(2, truths, &falsehood));
    SAYS(MPI_ERR_ARG, "logical_size is 3", MPI_Abi_get_fortran_booleans(3, truths, &falsehood, &is_set));
}

static void serialize(void) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    ROUND_TRIP(Comm, comm);
    ROUND_TRIP(Comm, MPI_COMM_NULL);
    MPI_Comm_free(&comm);
    CHECK(MPI_Comm_fromint(MPI_Comm_toint(MPI_COMM_SELF)) == MPI_COMM_SELF);
    CHECK(MPI_Errhandler_fromint(MPI_Errhandler_toint(MPI_ERRORS_ABORT)) == MPI_ERRORS_ABORT);
    CHECK(MPI_File_fromint(MPI_File_toint(MPI_FILE_NULL)) == MPI_FILE_NULL);
    CHECK(MPI_Group_fromint(MPI_Group_toint(MPI_GROUP_EMPTY)) == MPI_GROUP_EMPTY);
    CHECK(MPI_Info_fromint(MPI_Info_toint(MPI_INFO_ENV)) == MPI_INFO_ENV);
    CHECK(MPI_Message_fromint(MPI_Message_toint(MPI_MESSAGE_NO_PROC)) == MPI_MESSAGE_NO_PROC);
    CHECK(MPI_Op_fromint(MPI_Op_toint(MPI_SUM)) == MPI_SUM);
    CHECK(MPI_Request_fromint(MPI_Request_toint(MPI_REQUEST_NULL)) == MPI_REQUEST_NULL);
    CHECK(MPI_Session_fromint(MPI_Session_toint(MPI_SESSION_NULL)) == MPI_SESSION_NULL);
    CHECK(MPI_Type_fromint(MPI_Type_toint(MPI_DOUBLE)) == MPI_DOUBLE);
    CHECK(MPI_Win_fromint(MPI_Win_toint(MPI_WIN_NULL)) == MPI_WIN_NULL);

    int sent[3] = {0}, received[3], count;
    MPI_Status status, back;
    MPI_F08_status f08;
    MPI_Fint f[MPI_F_STATUS_SIZE];
    MPI_Sendrecv(sent, 3, MPI_INT, 0, 42, received, 3, MPI_INT, 0, 42, MPI_COMM_SELF, &status);
    CHECK(!MPI_Status_c2f(&status, f) && f[MPI_F_TAG] == 42 && !MPI_Status_f2f08(f, &f08) && f08.MPI_TAG == 42);
    CHECK(!MPI_Status_f082c(&f08, &back) && !MPI_Get_count(&back, MPI_INT, &count) && count == 3);
    FAILS(MPI_ERR_ARG, MPI_Status_c2f(MPI_STATUS_IGNORE, f));
}

int main(void) {
    MPI_Init(NULL, NULL);
    return_errors();
    inquire();
    serialize();
    return finish();
}
