/* ranks: 2 */
/* Ints and floats written through an external32 view are big-endian, by independent and collective calls. */
#include "files.h"

int main(void) {
    MPI_Init(NULL, NULL);
    int rank = world_rank(), number = 0x01020304 + rank;
    float real = rank ? -2.0f : 1.0f;
    const unsigned char want[16] = {1, 2, 3, 4, 1, 2, 3, 5, 0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0};
    MPI_File file = open_with("big_endian.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "external32", MPI_INFO_NULL));
    OK(MPI_File_write_at(file, rank, &number, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_set_view(file, 8, MPI_FLOAT, MPI_FLOAT, "external32", MPI_INFO_NULL));
    OK(MPI_File_write_at_all(file, rank, &real, 1, MPI_FLOAT, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("big_endian.dat", want, sizeof want));
    return finish();
}
