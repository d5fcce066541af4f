/* ranks: 1 3 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* Each failure has its class and names the file, and a rank that fails leaves no other waiting. */
#include "files.h"

#define OPEN(name, mode) MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file)

static MPI_File file, blamed;
static int raised, rank, size, data[64];

static void note(MPI_File *owner, int *code, ...) {
    blamed = *owner, raised = *code;
    *code = MPI_ERR_UNKNOWN; /* what the call is to return */
}

static void opening(void) {
    char text[MPI_MAX_ERROR_STRING];
    int length, code = OPEN("no/such/folder", MPI_MODE_WRONLY | MPI_MODE_CREATE);
    CHECK(code == MPI_ERR_NO_SUCH_FILE && file == MPI_FILE_NULL);
    MPI_Error_string(code, text, &length);
    CHECK(strstr(text, "no/such/folder"));
    FAILS(MPI_ERR_BAD_FILE, OPEN(".", MPI_MODE_RDONLY));
    FAILS(MPI_ERR_FILE_EXISTS, OPEN("/dev/null", MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL));
    FAILS(MPI_ERR_AMODE, OPEN("x", MPI_MODE_RDONLY | MPI_MODE_CREATE));
    FAILS(MPI_ERR_AMODE, OPEN("x", MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL));
    FAILS(MPI_ERR_AMODE, OPEN("x", rank == size - 1 ? 1 << 29 : MPI_MODE_RDWR));
    FAILS(MPI_ERR_NO_SUCH_FILE, OPEN(rank == size - 1 ? "missing" : "/dev/null", MPI_MODE_RDONLY));
    if (size > 1) FAILS(MPI_ERR_NOT_SAME, OPEN("/dev/null", rank ? MPI_MODE_RDONLY : MPI_MODE_RDWR));
    FAILS(MPI_ERR_NO_SUCH_FILE, MPI_File_delete("missing", MPI_INFO_NULL));
    FAILS(MPI_ERR_FILE, MPI_File_sync(MPI_FILE_NULL));
}

static void interleave(const char *representation, MPI_Datatype etype) {
    MPI_Datatype one, spaced;
    MPI_Type_vector(64, 1, size, etype, &one);
    MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){4 * rank}, one, &spaced);
    MPI_Type_commit(&spaced);
    OK(MPI_File_set_view(file, 0, etype, spaced, representation, MPI_INFO_NULL));
    MPI_Type_free(&one);
    MPI_Type_free(&spaced);
}

static void accessing(void) {
    MPI_Request request;
    long wide[64] = {0};
    int last = rank == size - 1;
    OK(OPEN("/dev/full", MPI_MODE_WRONLY));
    FAILS(MPI_ERR_NO_SPACE, MPI_File_write(file, data, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_iwrite(file, data, 1, MPI_INT, &request));
    FAILS(MPI_ERR_NO_SPACE, MPI_Wait(&request, MPI_STATUS_IGNORE));
    interleave("native", MPI_INT);
    FAILS(MPI_ERR_NO_SPACE, MPI_File_write_all(file, data, 64, MPI_INT, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_ACCESS, MPI_File_read(file, data, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));

    file = open_with("errors.dat", MPI_MODE_RDWR, "", 0);
    interleave("external32", MPI_LONG);
    FAILS(MPI_ERR_TYPE, MPI_File_write_all(file, wide, 64, last ? MPI_DATATYPE_NULL : MPI_LONG, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_COUNT, MPI_File_write_ordered(file, wide, last ? -1 : 1, MPI_LONG, MPI_STATUS_IGNORE));
    wide[40] = (long)last << 40;
    FAILS(MPI_ERR_CONVERSION, MPI_File_write_at_all(file, 0, wide, 64, MPI_LONG, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_TYPE, MPI_File_write(file, data, 3, MPI_BYTE, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_BUFFER, MPI_File_write(file, NULL, 1, MPI_LONG, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_ARG, MPI_File_write_at(file, -1, wide, 1, MPI_LONG, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_ARG, MPI_File_write_at(file, (MPI_Offset)1 << 62, wide, 1, MPI_LONG, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_ARG, MPI_File_seek(file, -1, MPI_SEEK_SET));
    FAILS(MPI_ERR_ARG, MPI_File_set_size(file, last ? -1 : 0));
    FAILS(MPI_ERR_ARG, MPI_File_set_view(file, -1000, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    FAILS(MPI_ERR_TYPE, MPI_File_set_view(file, 0, MPI_INT, MPI_SHORT, "native", MPI_INFO_NULL));
    FAILS(MPI_ERR_UNSUPPORTED_DATAREP, MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external64", MPI_INFO_NULL));
    FAILS(MPI_ERR_IO, MPI_File_read_all_end(file, wide, MPI_STATUS_IGNORE));
    OK(MPI_File_read_all_begin(file, wide, 1, MPI_LONG));
    FAILS(MPI_ERR_IO, MPI_File_read_all_begin(file, wide, 1, MPI_LONG));
    OK(MPI_File_read_all_end(file, wide, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));

    OK(OPEN("errors.dat", MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL));
    FAILS(MPI_ERR_READ_ONLY, MPI_File_write_shared(file, data, 1, MPI_INT, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_UNSUPPORTED_OPERATION, MPI_File_read(file, data, 1, MPI_INT, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_UNSUPPORTED_OPERATION, MPI_File_seek_shared(file, 0, MPI_SEEK_SET));
    OK(MPI_File_close(&file));
}

static void handling(void) {
    MPI_Errhandler handler, found;
    OK(MPI_File_get_errhandler(MPI_FILE_NULL, &found));
    CHECK(found == MPI_ERRORS_RETURN);
    OK(MPI_File_create_errhandler(note, &handler));
    OK(MPI_File_set_errhandler(MPI_FILE_NULL, handler));
    FAILS(MPI_ERR_UNKNOWN, OPEN("missing", MPI_MODE_RDONLY));
    CHECK(raised == MPI_ERR_NO_SUCH_FILE && blamed == MPI_FILE_NULL);
    OK(OPEN("errors.dat", MPI_MODE_RDONLY));
    OK(MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN));
    MPI_Errhandler_free(&handler);
    MPI_File_preallocate(file, 1);
    CHECK(raised == MPI_ERR_READ_ONLY && blamed == file);
    OK(MPI_File_call_errhandler(file, MPI_ERR_QUOTA));
    CHECK(raised == MPI_ERR_QUOTA);
    OK(MPI_File_close(&file));
}

int main(void) {
    MPI_Init(NULL, NULL);
    rank = world_rank();
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    opening();
    accessing();
    handling();
    return finish();
}
