/* ranks: 1 */
/* Setting a view puts the individual and the shared pointer back to zero. */
#include "files.h"

int main(void) {
    MPI_Init(NULL, NULL);
    int values[4] = {10, 11, 12, 13}, got;
    MPI_Offset individual, shared;
    MPI_File file = open_with("view.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(MPI_File_write(file, values, 4, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_write_shared(file, values, 2, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_set_view(file, sizeof(int), MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(MPI_File_get_position(file, &individual));
    OK(MPI_File_get_position_shared(file, &shared));
    CHECK(individual == 0);
    CHECK(shared == 0);
    OK(MPI_File_read(file, &got, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(got == 11);
    OK(MPI_File_close(&file));
    return finish();
}
