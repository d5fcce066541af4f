/* ranks: 1 */
/* The doubles 1, 2 and the complex 1+2i give the same file: the memory image through a native view,
   and 3ff0.. 4000.. through an external32 view, each half of the complex swapped by itself. */
#include "files.h"

static const double values[2] = {1.0, 2.0};
static const unsigned char big_endian[16] = {0x3f, 0xf0, 0, 0, 0, 0, 0, 0, 0x40, 0, 0, 0, 0, 0, 0, 0};

static int writes(const char *representation, int count, MPI_Datatype type, const void *want) {
    double back[2] = {0};
    MPI_File file = open_with("doubles.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_set_view(file, 0, type, type, representation, MPI_INFO_NULL));
    OK(MPI_File_write(file, values, count, type, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(file, 0, back, count, type, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    return file_holds("doubles.dat", want, 16) && back[0] == 1.0 && back[1] == 2.0;
}

int main(void) {
    MPI_Init(NULL, NULL);
    CHECK(writes("native", 2, MPI_DOUBLE, values));
    CHECK(writes("native", 1, MPI_C_DOUBLE_COMPLEX, values));
    CHECK(writes("external32", 2, MPI_DOUBLE, big_endian));
    CHECK(writes("external32", 1, MPI_C_DOUBLE_COMPLEX, big_endian));
    return finish();
}
