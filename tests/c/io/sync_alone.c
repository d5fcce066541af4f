/* ranks: 2 */
/* Only the rank that wrote calls MPI_File_sync. */
#include "check.h"

int main(void) {
    MPI_File file;
    char text[4] = {0};
    MPI_Init(NULL, NULL);
    OK(MPI_File_open(MPI_COMM_WORLD, "out", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    if (world_rank() == 0) {
        OK(MPI_File_write_at(file, 0, "abcd", 4, MPI_CHAR, MPI_STATUS_IGNORE));
        OK(MPI_File_sync(file));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 1) OK(MPI_File_sync(file));
    OK(MPI_File_read_at_all(file, 0, text, 4, MPI_CHAR, MPI_STATUS_IGNORE));
    CHECK(memcmp(text, "abcd", 4) == 0);
    OK(MPI_File_close(&file));
    return finish();
}
