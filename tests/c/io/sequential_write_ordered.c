/* ranks: 3 */
/* Ordered writes to a file opened with MPI_MODE_SEQUENTIAL land in rank order. */
#include "files.h"

int main(void) {
    MPI_Init(NULL, NULL);
    int rank = world_rank();
    char letters[3];
    memset(letters, 'a' + rank, sizeof letters);
    MPI_File file = open_with("sequential.dat", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL, "", 0);
    for (int round = 0; round < 2; round++)
        OK(MPI_File_write_ordered(file, letters, rank + 1, MPI_BYTE, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("sequential.dat", "abbcccabbccc", 12));
    return finish();
}
