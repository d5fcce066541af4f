/* ranks: 1 */
/* MPI_SEEK_END counts from the end of the file, in etypes of the current view. */
#include "files.h"

int main(void) {
    MPI_Init(NULL, NULL);
    int values[10] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, got;
    MPI_Offset at;
    MPI_File file = open_with("seek.dat", MPI_MODE_RDONLY, values, sizeof values);
    OK(MPI_File_seek(file, 0, MPI_SEEK_END));
    OK(MPI_File_get_position(file, &at));
    CHECK(at == sizeof values);
    OK(MPI_File_set_view(file, 2 * sizeof(int), MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(MPI_File_seek(file, -1, MPI_SEEK_END));
    OK(MPI_File_get_position(file, &at));
    CHECK(at == 7);
    OK(MPI_File_read(file, &got, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(got == 9);
    OK(MPI_File_close(&file));
    return finish();
}
