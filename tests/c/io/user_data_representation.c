/* ranks: 1 */
/* A registered representation that stores an int as one decimal digit is used for writes, reads and offsets. */
#include "files.h"

static int from_file(void *user, MPI_Datatype type, int count, void *file, MPI_Offset at, void *state) {
    (void)type, (void)state;
    for (int i = 0; i < count; i++) ((int *)user)[at + i] = ((char *)file)[i] - '0';
    return MPI_SUCCESS;
}

static int to_file(void *user, MPI_Datatype type, int count, void *file, MPI_Offset at, void *state) {
    (void)type, (void)state;
    for (int i = 0; i < count; i++) ((char *)file)[i] = '0' + ((int *)user)[at + i];
    return MPI_SUCCESS;
}

static int extent_in_file(MPI_Datatype type, MPI_Aint *extent, void *state) {
    (void)type, (void)state;
    *extent = 1;
    return MPI_SUCCESS;
}

int main(void) {
    MPI_Init(NULL, NULL);
    int values[4] = {3, 1, 4, 5}, back[2] = {0};
    OK(MPI_Register_datarep("digits", from_file, to_file, extent_in_file, NULL));
    MPI_File file = open_with("digits.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "digits", MPI_INFO_NULL));
    OK(MPI_File_write(file, values, 4, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(file, 2, back, 2, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("digits.dat", "3145", 4));
    CHECK(back[0] == 4 && back[1] == 5);
    return finish();
}
