/* ranks: 1 */
/* In an external32 file a long takes 4 big-endian bytes, and offsets count in those. */
#include "files.h"

int main(void) {
    MPI_Init(NULL, NULL);
    long values[2] = {0x01020304, -2}, second = 0;
    const unsigned char want[8] = {1, 2, 3, 4, 0xff, 0xff, 0xff, 0xfe};
    MPI_File file = open_with("long.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_set_view(file, 0, MPI_LONG, MPI_LONG, "external32", MPI_INFO_NULL));
    OK(MPI_File_write(file, values, 2, MPI_LONG, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(file, 1, &second, 1, MPI_LONG, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("long.dat", want, sizeof want));
    CHECK(second == -2);
    return finish();
}
