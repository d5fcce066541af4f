/* ranks: 1 3 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* A call that was refused, on one rank or on all, misplaces no later byte; and closing deletes the right file. */
#include "files.h"

#include <sys/stat.h>
#include <unistd.h>

static int rank, size;

static void refused_views(void) {
    MPI_Offset position;
    MPI_File file = open_with("views.dat", MPI_MODE_RDWR, "", 0);
    for (int everywhere = 0; everywhere < 2; everywhere++) {
        int bad = everywhere || rank == size - 1;
        FAILS(bad ? MPI_ERR_ARG : MPI_SUCCESS, MPI_File_set_view(file, -7 * bad, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
        if (!everywhere) OK(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
        OK(MPI_File_write_shared(file, "x", 1, MPI_BYTE, MPI_STATUS_IGNORE));
        MPI_Barrier(MPI_COMM_WORLD);
        OK(MPI_File_get_position_shared(file, &position));
        CHECK(position == (1 + everywhere) * size);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK(MPI_File_seek_shared(file, 0, rank == size - 1 ? 12345 : MPI_SEEK_SET) != MPI_SUCCESS);
    OK(MPI_File_close(&file));
    CHECK(file_holds("views.dat", "xxxxxxxxxxxxxxxx", 2 * size));
}

static void refused_accesses(void) {
    MPI_Request request;
    MPI_File file = open_with("split.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_write_all_begin(file, "a", 1, MPI_BYTE));
    FAILS(MPI_ERR_IO, MPI_File_write_all(file, "?", 1, MPI_BYTE, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_IO, MPI_File_iwrite_all(file, "?", 1, MPI_BYTE, &request));
    OK(MPI_File_write_all_end(file, "a", MPI_STATUS_IGNORE));
    OK(MPI_File_write_all(file, "b", 1, MPI_BYTE, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("split.dat", "ab", 2));
}

static void deleting_through_a_link(void) {
    MPI_File file = open_with("precious.dat", MPI_MODE_RDWR, "kept", 4);
    OK(MPI_File_close(&file));
    if (rank == 0) mkdir("far", 0700), mkdir("far/away", 0700), unlink("link");
    CHECK(rank != 0 || !symlink("far/away", "link"));
    OK(MPI_File_open(MPI_COMM_WORLD, "link/../precious.dat", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file));
    OK(MPI_File_close(&file));
    CHECK(file_holds("precious.dat", "kept", 4) && access("far/precious.dat", F_OK));
}

int main(void) {
    MPI_Init(NULL, NULL);
    rank = world_rank();
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    refused_views();
    refused_accesses();
    deleting_through_a_link();
    return finish();
}
