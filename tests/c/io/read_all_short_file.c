/* ranks: 2 */
/* A read past the end of a file reports what there is and leaves the rest of the buffer, whether independent or collective. */
#include "files.h"

static void read_past_end(MPI_File file, int length) {
    for (int collective = 0; collective < 2; collective++) {
        char buffer[8];
        int count;
        MPI_Status status;
        memset(buffer, '?', sizeof buffer);
        OK((collective ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, buffer, 8, MPI_BYTE, &status));
        MPI_Get_count(&status, MPI_BYTE, &count);
        CHECK(count == length && memcmp(buffer, "012345", length) == 0);
        for (int i = length; i < 8; i++) CHECK(buffer[i] == '?');
    }
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_File file = open_with("short.dat", MPI_MODE_RDONLY, "012345", 6);
    read_past_end(file, 6);
    OK(MPI_File_close(&file));
    file = open_with("long.dat", MPI_MODE_RDWR, "0123456789", 10);
    char all[10];
    OK(MPI_File_read_at(file, 0, all, 10, MPI_BYTE, MPI_STATUS_IGNORE));
    MPI_Barrier(MPI_COMM_WORLD);
    OK(MPI_File_set_size(file, 4));
    read_past_end(file, 4);
    OK(MPI_File_close(&file));
    return finish();
}
