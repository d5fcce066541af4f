/* ranks: 2 4 */
/* The shared pointer needs nothing from a rank that is outside MPI, and each view has its own however far ranks drift. */
#include "files.h"

#include <unistd.h>

enum { VIEWS = 3000 }; /* more than the library has cells for */

int main(void) {
    int size, rank;
    MPI_Offset at;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    rank = world_rank();
    if (rank == 0) unlink("written");
    MPI_File file = open_with("shared.dat", MPI_MODE_RDWR, "", 0);
    if (rank == 1) {
        OK(MPI_File_write_shared(file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE));
        CHECK(fclose(fopen("written", "w")) == 0);
    }
    while (access("written", F_OK) != 0) usleep(1000);
    OK(MPI_File_get_position_shared(file, &at));
    CHECK(at == 1);

    unsigned char bit = 1 << rank, record[8];
    if (rank == 0) usleep(50000);
    for (int view = 0; view < VIEWS; view++) {
        OK(MPI_File_set_view(file, view * size, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL));
        OK(MPI_File_write_shared(file, &bit, 1, MPI_CHAR, MPI_STATUS_IGNORE));
    }
    OK(MPI_File_sync(file));
    MPI_Barrier(MPI_COMM_WORLD);
    OK(MPI_File_sync(file));
    OK(MPI_File_set_view(file, 0, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL));
    for (int view = 0; view < VIEWS; view++) {
        int seen = 0;
        OK(MPI_File_read(file, record, size, MPI_CHAR, MPI_STATUS_IGNORE));
        for (int i = 0; i < size; i++) seen |= record[i];
        CHECK(seen == (1 << size) - 1);
    }

    OK(MPI_File_seek_shared(file, -3, MPI_SEEK_END));
    OK(MPI_File_seek_shared(file, 1, MPI_SEEK_CUR));
    OK(MPI_File_get_position_shared(file, &at));
    CHECK(at == VIEWS * size - 2);
    OK(MPI_File_close(&file));
    return finish();
}
