/* ranks: 1 */
/* A struct filetype's displacements are bytes in the file: padded records in memory become
   12-byte big-endian records in an external32 file. */
#include "files.h"
#include <stddef.h>

struct record { int id; double weight; };

static MPI_Datatype record_type(MPI_Aint weight_at, MPI_Aint extent) {
    MPI_Datatype members[2] = {MPI_INT, MPI_DOUBLE}, loose, type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, weight_at}, members, &loose);
    MPI_Type_create_resized(loose, 0, extent, &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&loose);
    return type;
}

int main(void) {
    MPI_Init(NULL, NULL);
    struct record records[2] = {{1, 1.0}, {2, 2.0}}, second = {0, 0};
    const unsigned char want[2][12] = {{0, 0, 0, 1, 0x3f, 0xf0}, {0, 0, 0, 2, 0x40, 0x00}};
    MPI_Datatype in_memory = record_type(offsetof(struct record, weight), sizeof(struct record));
    MPI_Datatype in_file = record_type(4, 12);
    MPI_File file = open_with("struct.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_set_view(file, 0, in_file, in_file, "external32", MPI_INFO_NULL));
    OK(MPI_File_write(file, records, 2, in_memory, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at(file, 1, &second, 1, in_memory, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("struct.dat", want, sizeof want));
    CHECK(second.id == 2 && second.weight == 2.0);
    MPI_Type_free(&in_file);
    MPI_Type_free(&in_memory);
    return finish();
}
