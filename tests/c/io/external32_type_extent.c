/* ranks: 1 */
/* MPI_File_get_type_extent gives the extent in the file's representation, not in memory. */
#include "files.h"

static MPI_Aint extent_in(MPI_File file, MPI_Datatype type) {
    MPI_Aint extent;
    OK(MPI_File_get_type_extent(file, type, &extent));
    return extent;
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Datatype strided;
    MPI_Type_vector(2, 1, 3, MPI_LONG, &strided);
    MPI_Type_commit(&strided);
    MPI_File file = open_with("extent.dat", MPI_MODE_RDWR, "", 0);
    CHECK(extent_in(file, MPI_LONG) == sizeof(long));
    OK(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL));
    CHECK(extent_in(file, MPI_LONG) == 4);
    CHECK(extent_in(file, strided) == 16);
    OK(MPI_File_close(&file));
    MPI_Type_free(&strided);
    return finish();
}
