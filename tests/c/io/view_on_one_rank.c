/* ranks: 1 4 */
/* Programs in the field set views on one rank alone. That is erroneous, but must neither hang nor misplace bytes. */
#include "files.h"

int main(void) {
    static const unsigned char expected[] = {0x02, 0x01, 0x01, 0x02, 0x3f, 0xc0, 0, 0, 0xc0, 0x20, 0, 0};
    short word = 0x0102;
    float parts[2] = {1.5f, -2.5f};
    MPI_Init(NULL, NULL);
    MPI_File file = open_with("lone.dat", MPI_MODE_WRONLY, "", 0);
    if (world_rank() == 0) {
        OK(MPI_File_set_view(file, 0, MPI_SHORT, MPI_SHORT, "native", MPI_INFO_NULL));
        OK(MPI_File_write(file, &word, 1, MPI_SHORT, MPI_STATUS_IGNORE));
        OK(MPI_File_set_view(file, 2, MPI_SHORT, MPI_SHORT, "external32", MPI_INFO_NULL));
        OK(MPI_File_write_shared(file, &word, 1, MPI_SHORT, MPI_STATUS_IGNORE));
        OK(MPI_File_set_view(file, 4, MPI_C_FLOAT_COMPLEX, MPI_C_FLOAT_COMPLEX, "external32", MPI_INFO_NULL));
        OK(MPI_File_write_shared(file, parts, 1, MPI_C_FLOAT_COMPLEX, MPI_STATUS_IGNORE));
    }
    OK(MPI_File_close(&file));
    CHECK(file_holds("lone.dat", expected, sizeof expected));
    return finish();
}
