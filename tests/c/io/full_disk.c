/* Fills a file system of 1.5 MB, the working folder, in every way that data reaches a file; tests/go runs it. */
#include "check.h"

enum { COUNT = 1 << 19 };

int main(void) {
    static int data[COUNT];
    MPI_Datatype spaced;
    MPI_File file;
    MPI_Init(NULL, NULL);
    MPI_Type_create_resized(MPI_INT, 0, 16, &spaced);
    MPI_Type_commit(&spaced);
    for (int way = 0; way < 4; way++) {
        OK(MPI_File_open(MPI_COMM_WORLD, "full.dat", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file));
        OK(MPI_File_set_view(file, 4 * world_rank(), MPI_INT, way ? spaced : MPI_INT, "native", MPI_INFO_NULL));
        /* The first is a short write; the next two go through a mapping, where a store would raise SIGBUS. */
        if (way < 2) FAILS(MPI_ERR_NO_SPACE, MPI_File_write(file, data, COUNT, MPI_INT, MPI_STATUS_IGNORE));
        if (way == 2) FAILS(MPI_ERR_NO_SPACE, MPI_File_write_all(file, data, COUNT, MPI_INT, MPI_STATUS_IGNORE));
        if (way == 3) FAILS(MPI_ERR_NO_SPACE, MPI_File_preallocate(file, sizeof data));
        OK(MPI_File_close(&file));
    }
    return finish();
}
