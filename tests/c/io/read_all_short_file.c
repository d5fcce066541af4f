/* ranks: 2 */
/* A read of 100 bytes from a 10-byte file reports 10, whether independent or collective. */
#include "files.h"

int main(void) {
    MPI_Init(NULL, NULL);
    char buffer[100];
    int count;
    MPI_Status status;
    MPI_File file = open_with("short.dat", MPI_MODE_RDONLY, "0123456789", 10);
    OK(MPI_File_read_at(file, 0, buffer, 100, MPI_BYTE, &status));
    MPI_Get_count(&status, MPI_BYTE, &count);
    CHECK(count == 10);
    memset(buffer, 0, sizeof buffer);
    OK(MPI_File_read_all(file, buffer, 100, MPI_BYTE, &status));
    MPI_Get_count(&status, MPI_BYTE, &count);
    CHECK(count == 10 && memcmp(buffer, "0123456789", 10) == 0);
    OK(MPI_File_close(&file));
    return finish();
}
