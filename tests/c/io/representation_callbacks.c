/* ranks: 1 */
/* A user's functions are called only when the standard allows, convert long buffers in parts, and may fail. */
#include "files.h"

enum { ITEMS = 200000, WIDTH = 3 };

static int extent_calls, write_calls, refuse, values[ITEMS];
static unsigned char expected[ITEMS * WIDTH];

static int extent(MPI_Datatype type, MPI_Aint *bytes, void *state) {
    CHECK(state == &refuse);
    extent_calls++;
    *bytes = type == MPI_INT ? WIDTH : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

static int to_file(void *user, MPI_Datatype type, MPI_Count count, void *file, MPI_Offset at, void *state) {
    int size;
    MPI_Type_size(type, &size);
    CHECK(user == values && size == sizeof(int));
    write_calls++;
    for (MPI_Count i = 0; i < count; i++) memcpy((char *)file + WIDTH * i, values + at + i, WIDTH);
    return *(int *)state;
}

static int from_file(void *user, MPI_Datatype type, MPI_Count count, void *file, MPI_Offset at, void *state) {
    (void)type;
    for (MPI_Count i = 0; i < count; i++) memcpy((int *)user + at + i, (char *)file + WIDTH * i, WIDTH);
    return *(int *)state;
}

int main(void) {
    MPI_Status status;
    MPI_Aint bytes;
    int count;
    MPI_Init(NULL, NULL);
    OK(MPI_Register_datarep_c("three", from_file, to_file, extent, &refuse));
    FAILS(MPI_ERR_DUP_DATAREP, MPI_Register_datarep_c("three", from_file, to_file, extent, NULL));
    FAILS(MPI_ERR_DUP_DATAREP, MPI_Register_datarep("native", MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, extent, NULL));
    MPI_File file = open_with("three.dat", MPI_MODE_RDWR, "", 0);
    OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "three", MPI_INFO_NULL));
    CHECK(extent_calls == 0);

    for (int i = 0; i < ITEMS; i++) {
        values[i] = i;
        for (int byte = 0; byte < WIDTH; byte++) expected[WIDTH * i + byte] = (unsigned char)(i >> 8 * byte);
    }
    OK(MPI_File_write_all(file, values, ITEMS, MPI_INT, MPI_STATUS_IGNORE));
    CHECK(write_calls > 1 && file_holds("three.dat", expected, sizeof expected));
    memset(values, 0, sizeof values);
    OK(MPI_File_read_at(file, 5, values, ITEMS, MPI_INT, &status));
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(count == ITEMS - 5);
    for (int i = 0; i < ITEMS; i++) CHECK(values[i] == (i < count ? i + 5 : 0));

    FAILS(MPI_ERR_VALUE_TOO_LARGE, MPI_File_get_type_extent(file, MPI_DOUBLE, &bytes));
    refuse = MPI_ERR_OTHER;
    FAILS(MPI_ERR_CONVERSION, MPI_File_write_at(file, 0, values, 1, MPI_INT, MPI_STATUS_IGNORE));
    FAILS(MPI_ERR_CONVERSION, MPI_File_read_at(file, 0, values, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));
    CHECK(file_holds("three.dat", expected, sizeof expected));
    return finish();
}
