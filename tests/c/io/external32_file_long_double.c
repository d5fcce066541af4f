/* ranks: 1 */
/* In an external32 file a long double is a big-endian IEEE binary128, with no explicit leading bit. */
#include "files.h"

int main(void) {
    MPI_Init(NULL, NULL);
    long double values[2] = {1.0L, -2.5L}, back[2] = {0};
    const unsigned char want[2][16] = {{0x3f, 0xff}, {0xc0, 0x00, 0x40}};
    MPI_File file = open_with("quad.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_set_view(file, 0, MPI_LONG_DOUBLE, MPI_LONG_DOUBLE, "external32", MPI_INFO_NULL));
    OK(MPI_File_write(file, values, 2, MPI_LONG_DOUBLE, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(file, 0, back, 2, MPI_LONG_DOUBLE, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("quad.dat", want, sizeof want));
    CHECK(back[0] == values[0] && back[1] == values[1]);
    return finish();
}
