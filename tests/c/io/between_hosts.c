/* ranks: 2 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* What a network file system's caches would get wrong. It means most when each rank has a mount of its own. */
#include "files.h"

#include <sys/stat.h>
#include <unistd.h>

static int rank;

static MPI_File opened(MPI_Comm comm, const char *name, int mode) {
    MPI_File file;
    OK(MPI_File_open(comm, name, mode, MPI_INFO_NULL, &file));
    return file;
}

static int first_of(MPI_File file) {
    int value = -1;
    OK(MPI_File_read_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE));
    return value;
}

static void sync_barrier_sync(MPI_File file) {
    OK(MPI_File_sync(file));
    MPI_Barrier(MPI_COMM_WORLD);
    OK(MPI_File_sync(file));
}

static void neighbours_in_a_page(MPI_Comm comm, const char *name) {
    int values[64] = {0};
    MPI_File file = open_with(name, MPI_MODE_RDONLY, values, sizeof values);
    OK(MPI_File_close(&file));
    file = opened(comm, name, MPI_MODE_RDWR);
    CHECK(first_of(file) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 64; i++) {
        values[i] = i + 1;
        if (i % 2 == rank) OK(MPI_File_write_at(file, i * sizeof(int), &values[i], 1, MPI_INT, MPI_STATUS_IGNORE));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    OK(MPI_File_close(&file));
    CHECK(file_holds(name, values, sizeof values));
}

/* Rank 1 has read the old bytes, and the old size, through a handle in this mode. */
static void news_after_sync(int mode, const char *name) {
    MPI_File file = open_with(name, MPI_MODE_RDONLY, "", 0);
    OK(MPI_File_close(&file));
    file = opened(MPI_COMM_SELF, name, rank == 0 ? MPI_MODE_RDWR : mode);
    for (int round = 1; round <= 6; round++) {
        MPI_Offset size;
        int values[3] = {round};
        if (rank == 0) OK(MPI_File_write_at(file, 0, values, (round + 1) / 2, MPI_INT, MPI_STATUS_IGNORE));
        sync_barrier_sync(file);
        OK(MPI_File_get_size(file, &size));
        CHECK(first_of(file) == round && size == (round + 1) / 2 * (int)sizeof(int));
        sync_barrier_sync(file);
    }
    OK(MPI_File_close(&file));
}

/* Another rank writes these bytes for this one, which needs no sync to see them. */
static void own_collective_write(void) {
    int out[500], in[500];
    MPI_Datatype every_other;
    MPI_File file = opened(MPI_COMM_WORLD, "own.dat", MPI_MODE_CREATE | MPI_MODE_RDWR);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
    MPI_Type_commit(&every_other);
    OK(MPI_File_set_view(file, rank * sizeof(int), MPI_INT, every_other, "native", MPI_INFO_NULL));
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 500; i++) out[i] = 1000 * round + 2 * i + rank;
        OK(MPI_File_write_at_all(file, 0, out, 500, MPI_INT, MPI_STATUS_IGNORE));
        OK(MPI_File_read_at(file, 0, in, 500, MPI_INT, MPI_STATUS_IGNORE));
        CHECK(memcmp(in, out, sizeof in) == 0);
    }
    OK(MPI_File_close(&file));
    MPI_Type_free(&every_other);
}

/* Each host has just found the file and its folder missing; and later it knows the name as another file's. */
static void stale_names(void) {
    CHECK(access("run/restart.dat", F_OK) != 0);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank != 0 || mkdir("run", 0777) == 0);
    for (int round = 1; round <= 4; round++) {
        MPI_File file = opened(MPI_COMM_WORLD, "run/restart.dat", MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR);
        CHECK(first_of(file) == -1);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1) OK(MPI_File_write_at(file, 0, &round, 1, MPI_INT, MPI_STATUS_IGNORE));
        OK(MPI_File_close(&file));
        CHECK(file_holds("run/restart.dat", &round, sizeof round));
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK(rank != 0 || rename("run/restart.dat", "run/restart.old") == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) OK(MPI_File_delete("run/restart.old", MPI_INFO_NULL));
}

static void write_checkpoint(const char *name, char step) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File file = opened(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_WRONLY);
    OK(MPI_File_write_at(file, rank, &step, 1, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
}

static void check_checkpoint(const char *name, char step) {
    char both[2] = {0};
    MPI_File file = opened(MPI_COMM_WORLD, name, MPI_MODE_RDONLY);
    OK(MPI_File_read_at(file, 0, both, 2, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(both[0] == step && both[1] == step);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 1 knows a folder, or a link, by a name that has passed to another. The path may only lead there through a link. */
static void rotated_folders(void) {
    if (rank == 0) CHECK(!mkdir("runs", 0777) && !mkdir("runs/new", 0777) && !symlink("runs/new", "latest") && !symlink("latest/data", "file"));
    write_checkpoint("runs/new/data", 'A');
    check_checkpoint("file", 'A');

    if (rank == 0) CHECK(!rename("runs/new", "runs/a") && !mkdir("runs/new", 0777));
    write_checkpoint("runs/new/data", 'B');
    check_checkpoint("runs/a/data", 'A');
    check_checkpoint("file", 'B');

    if (rank == 0) CHECK(!rename("runs/new", "runs/b") && !mkdir("runs/new", 0777));
    write_checkpoint("file", 'C');
    check_checkpoint("runs//b/../b/data", 'B');
    check_checkpoint("latest/data", 'C');

    if (rank == 0) CHECK(!unlink("latest") && !symlink("runs/a", "latest"));
    check_checkpoint("latest/data", 'A');
}

int main(void) {
    MPI_Init(NULL, NULL);
    rank = world_rank();
    neighbours_in_a_page(MPI_COMM_WORLD, "together.dat");
    neighbours_in_a_page(MPI_COMM_SELF, "apart.dat");
    news_after_sync(MPI_MODE_RDWR, "written.dat");
    news_after_sync(MPI_MODE_RDONLY, "read.dat");
    own_collective_write();
    stale_names();
    rotated_folders();
    return finish();
}
