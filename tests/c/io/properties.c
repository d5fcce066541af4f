/* ranks: 1 3 */
/* Modes, sizes, hints and views read back as they were set, also beyond 4 GiB. */
#include "files.h"

#include <sys/stat.h>
#include <unistd.h>

static int hint_is(MPI_File file, const char *key, const char *expected) {
    MPI_Info used;
    char text[64];
    int length = sizeof text, found;
    OK(MPI_File_get_info(file, &used));
    MPI_Info_get_string(used, key, &length, text, &found);
    MPI_Info_free(&used);
    return found && strcmp(text, expected) == 0;
}

static MPI_Offset size_of(MPI_File file) {
    MPI_Offset size;
    OK(MPI_File_get_size(file, &size));
    return size;
}

static void check_view(MPI_File file) {
    MPI_Datatype pairs, etype, filetype;
    MPI_Offset disp, far = (MPI_Offset)5 << 30;
    MPI_Count extent;
    char name[MPI_MAX_DATAREP_STRING];
    long value = 0x01020304;
    MPI_Type_vector(2, 1, 3, MPI_LONG, &pairs);
    MPI_Type_commit(&pairs);
    OK(MPI_File_set_view(file, far, MPI_LONG, pairs, "external32", MPI_INFO_NULL));
    MPI_Type_free(&pairs);
    OK(MPI_File_get_view(file, &disp, &etype, &filetype, name));
    CHECK(disp == far && etype == MPI_LONG && strcmp(name, "external32") == 0);
    OK(MPI_File_get_type_extent_c(file, filetype, &extent));
    CHECK(extent == 16);
    MPI_Type_free(&filetype);
    OK(MPI_File_get_byte_offset(file, 3, &disp));
    CHECK(disp == far + 28);
    OK(MPI_File_write_at_all(file, 3, &value, world_rank() == 0, MPI_LONG, MPI_STATUS_IGNORE));
    OK(MPI_File_sync(file));
    OK(MPI_Barrier(MPI_COMM_WORLD));
    OK(MPI_File_sync(file));
    CHECK(size_of(file) == far + 32);
    OK(MPI_File_seek(file, 0, MPI_SEEK_END));
    OK(MPI_File_get_position(file, &disp));
    CHECK(disp == 4);
    OK(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "internal", MPI_INFO_NULL));
    OK(MPI_File_read_at(file, far + 28, name, 4, MPI_BYTE, MPI_STATUS_IGNORE));
    CHECK(memcmp(name, "\1\2\3\4", 4) == 0);
}

int main(void) {
    MPI_File file;
    MPI_Info hints;
    MPI_Group group, world;
    MPI_Offset at;
    struct stat about;
    int mode = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE, answer;
    MPI_Init(NULL, NULL);
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "file_perm", "0600");
    MPI_Info_set(hints, "cb_block_size", "4096");
    OK(MPI_File_open(MPI_COMM_WORLD, "ufs:new.dat", mode, hints, &file));
    CHECK(stat("new.dat", &about) == 0 && (about.st_mode & 0777) == 0600);
    OK(MPI_File_get_amode(file, &answer));
    CHECK(answer == mode);
    OK(MPI_File_get_group(file, &group));
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_compare(group, world, &answer);
    CHECK(answer == MPI_IDENT);
    MPI_Group_free(&group);

    MPI_Info_set(hints, "cb_block_size", "many");
    MPI_Info_set(hints, "collective_buffering", "false");
    OK(MPI_File_set_info(file, hints));
    CHECK(hint_is(file, "cb_block_size", "4096") && hint_is(file, "collective_buffering", "false"));
    CHECK(hint_is(file, "filename", "ufs:new.dat"));

    OK(MPI_File_set_size(file, 100));
    CHECK(size_of(file) == 100);
    OK(MPI_File_preallocate(file, 50));
    CHECK(size_of(file) == 100);
    OK(MPI_File_preallocate(file, 1 << 16));
    CHECK(stat("new.dat", &about) == 0 && about.st_size == 1 << 16 && about.st_blocks * 512 >= 1 << 16);
    OK(MPI_File_set_atomicity(file, 1));
    OK(MPI_File_get_atomicity(file, &answer));
    CHECK(answer == 1);
    check_view(file);
    OK(MPI_File_close(&file));
    CHECK(file == MPI_FILE_NULL && access("new.dat", F_OK) != 0);

    file = open_with("old.dat", MPI_MODE_WRONLY | MPI_MODE_APPEND, "abc", 3);
    OK(MPI_File_get_position(file, &at));
    CHECK(at == 3);
    OK(MPI_File_write_ordered(file, "d", world_rank() == 0, MPI_CHAR, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("old.dat", "abcd", 4));
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) {
        OK(MPI_File_delete("old.dat", MPI_INFO_NULL));
        CHECK(access("old.dat", F_OK) != 0);
    }
    return finish();
}
