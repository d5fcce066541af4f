/* ranks: 1 3 */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* also with: MPIGO_FILE_SYNC_ON_CLOSE=false */
/* Each procedure that reads or writes, and its large-count twin, moves the right bytes and pointers. */
#define _GNU_SOURCE
#include "files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { ITEMS = 40, MOST_RANKS = 8 };
enum pointer { EXPLICIT, INDIVIDUAL, SHARED, ORDERED };

static MPI_File fh;
static MPI_Request request;
static MPI_Status status;
static MPI_Offset offset;
static int rank, size, round_number, data[ITEMS], raw;

static int value(int owner, int item) { return round_number * 10000 + owner * 100 + item; }

/* The ranks' items alternate in the file, except at the shared pointer, where they come in blocks. */
static int place(enum pointer pointer, int owner, int item) {
    return pointer >= SHARED ? owner * ITEMS + item : (int)(offset + item) * size + owner;
}

static void set_up(enum pointer pointer, int writes) {
    MPI_Datatype spaced;
    int image[(ITEMS + 2) * MOST_RANKS] = {0};
    round_number++;
    offset = pointer == EXPLICIT ? 2 : 0;
    MPI_Type_create_resized(MPI_INT, 0, size * (MPI_Aint)sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    if (pointer >= SHARED) OK(MPI_File_set_view(fh, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    else OK(MPI_File_set_view(fh, rank * (MPI_Offset)sizeof(int), MPI_INT, spaced, "native", MPI_INFO_NULL));
    MPI_Type_free(&spaced);
    for (int i = 0; i < ITEMS; i++) {
        data[i] = writes ? value(rank, i) : -1;
        for (int owner = 0; owner < size && !writes; owner++) image[place(pointer, owner, i)] = value(owner, i);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) CHECK(pwrite(raw, image, sizeof image, 0) == sizeof image);
    for (int turn = 0; turn <= (pointer == SHARED ? rank : 0); turn++) MPI_Barrier(MPI_COMM_WORLD);
}

static void verify(enum pointer pointer) {
    int count, image[(ITEMS + 2) * MOST_RANKS];
    MPI_Offset individual, shared;
    for (int turn = pointer == SHARED ? rank : size - 1; turn < size; turn++) MPI_Barrier(MPI_COMM_WORLD);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(count == ITEMS);
    MPI_Status_set_elements(&status, MPI_INT, 0);
    CHECK(pread(raw, image, sizeof image, 0) == sizeof image);
    for (int i = 0; i < ITEMS; i++) CHECK(data[i] == value(rank, i) && image[place(pointer, rank, i)] == data[i]);
    OK(MPI_File_get_position(fh, &individual));
    OK(MPI_File_get_position_shared(fh, &shared));
    CHECK(individual == (pointer == INDIVIDUAL ? ITEMS : 0));
    CHECK(shared == (pointer >= SHARED ? ITEMS * size : 0));
}

#define TRY(pointer, writes, call, end) (set_up(pointer, writes), OK(call), OK(end), verify(pointer))
#define BOTH(pointer, writes, name, large_name, end, ...) \
    (TRY(pointer, writes, name(fh, __VA_ARGS__), end), TRY(pointer, writes, large_name(fh, __VA_ARGS__), end))
#define DATA data, ITEMS, MPI_INT
#define WAIT MPI_Wait(&request, &status)
#define DONE MPI_SUCCESS

int main(void) {
    MPI_Init(NULL, NULL);
    rank = world_rank();
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    fh = open_with("every.dat", MPI_MODE_RDWR, "", 0);
    struct statfs system; /* on NFS, this test's own view of the file must not be a cached one */
    CHECK(statfs(".", &system) == 0);
    CHECK((raw = open("every.dat", O_RDWR | (system.f_type == NFS_SUPER_MAGIC ? O_DIRECT : 0))) >= 0);

    BOTH(EXPLICIT, 0, MPI_File_read_at, MPI_File_read_at_c, DONE, offset, DATA, &status);
    BOTH(EXPLICIT, 0, MPI_File_iread_at, MPI_File_iread_at_c, WAIT, offset, DATA, &request);
    BOTH(EXPLICIT, 0, MPI_File_iread_at_all, MPI_File_iread_at_all_c, WAIT, offset, DATA, &request);
    BOTH(EXPLICIT, 0, MPI_File_read_at_all, MPI_File_read_at_all_c, DONE, offset, DATA, &status);
    BOTH(EXPLICIT, 0, MPI_File_read_at_all_begin, MPI_File_read_at_all_begin_c, MPI_File_read_at_all_end(fh, data, &status), offset, DATA);
    BOTH(INDIVIDUAL, 0, MPI_File_read, MPI_File_read_c, DONE, DATA, &status);
    BOTH(INDIVIDUAL, 0, MPI_File_iread, MPI_File_iread_c, WAIT, DATA, &request);
    BOTH(INDIVIDUAL, 0, MPI_File_iread_all, MPI_File_iread_all_c, WAIT, DATA, &request);
    BOTH(INDIVIDUAL, 0, MPI_File_read_all, MPI_File_read_all_c, DONE, DATA, &status);
    BOTH(INDIVIDUAL, 0, MPI_File_read_all_begin, MPI_File_read_all_begin_c, MPI_File_read_all_end(fh, data, &status), DATA);
    BOTH(SHARED, 0, MPI_File_read_shared, MPI_File_read_shared_c, DONE, DATA, &status);
    BOTH(SHARED, 0, MPI_File_iread_shared, MPI_File_iread_shared_c, WAIT, DATA, &request);
    BOTH(ORDERED, 0, MPI_File_read_ordered, MPI_File_read_ordered_c, DONE, DATA, &status);
    BOTH(ORDERED, 0, MPI_File_read_ordered_begin, MPI_File_read_ordered_begin_c, MPI_File_read_ordered_end(fh, data, &status), DATA);

    BOTH(EXPLICIT, 1, MPI_File_write_at, MPI_File_write_at_c, DONE, offset, DATA, &status);
    BOTH(EXPLICIT, 1, MPI_File_iwrite_at, MPI_File_iwrite_at_c, WAIT, offset, DATA, &request);
    BOTH(EXPLICIT, 1, MPI_File_iwrite_at_all, MPI_File_iwrite_at_all_c, WAIT, offset, DATA, &request);
    BOTH(EXPLICIT, 1, MPI_File_write_at_all, MPI_File_write_at_all_c, DONE, offset, DATA, &status);
    BOTH(EXPLICIT, 1, MPI_File_write_at_all_begin, MPI_File_write_at_all_begin_c, MPI_File_write_at_all_end(fh, data, &status), offset, DATA);
    BOTH(INDIVIDUAL, 1, MPI_File_write, MPI_File_write_c, DONE, DATA, &status);
    BOTH(INDIVIDUAL, 1, MPI_File_iwrite, MPI_File_iwrite_c, WAIT, DATA, &request);
    BOTH(INDIVIDUAL, 1, MPI_File_iwrite_all, MPI_File_iwrite_all_c, WAIT, DATA, &request);
    BOTH(INDIVIDUAL, 1, MPI_File_write_all, MPI_File_write_all_c, DONE, DATA, &status);
    BOTH(INDIVIDUAL, 1, MPI_File_write_all_begin, MPI_File_write_all_begin_c, MPI_File_write_all_end(fh, data, &status), DATA);
    BOTH(SHARED, 1, MPI_File_write_shared, MPI_File_write_shared_c, DONE, DATA, &status);
    BOTH(SHARED, 1, MPI_File_iwrite_shared, MPI_File_iwrite_shared_c, WAIT, DATA, &request);
    BOTH(ORDERED, 1, MPI_File_write_ordered, MPI_File_write_ordered_c, DONE, DATA, &status);
    BOTH(ORDERED, 1, MPI_File_write_ordered_begin, MPI_File_write_ordered_begin_c, MPI_File_write_ordered_end(fh, data, &status), DATA);

    OK(MPI_File_close(&fh));
    return finish();
}
