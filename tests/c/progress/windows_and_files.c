/* ranks: 2 */
/* also with: MPIGO_PROVIDER=tcp */
/* also with: MPIGO_PROVIDER=ofi FI_PROVIDER=tcp */
/* A window's target, and the keeper of a shared file pointer, may stay outside MPI. A nonblocking file access is done there. */
#include "events.h"

#include <sys/stat.h>

enum { BYTES = 5 << 20 };
static char data[BYTES];

static void use_window(MPI_Win win) {
    long one = 1, old;
    OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win));
    OK(MPI_Accumulate(&one, 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, win));
    OK(MPI_Fetch_and_op(&one, &old, MPI_LONG, 0, 0, MPI_SUM, win));
    OK(MPI_Win_unlock(0, win));
    CHECK(old == 1);
}

static long size_of(const char *name) {
    struct stat status;
    CHECK(stat(name, &status) == 0);
    return status.st_size;
}

/* A pipe with no data shows that neither the call nor a test waits for the reading. */
static void read_later(void) {
    int ends[2];
    char name[32], byte = 0;
    MPI_File file;
    MPI_Request request;
    CHECK(pipe(ends) == 0);
    snprintf(name, sizeof name, "/proc/self/fd/%d", ends[0]);
    OK(MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL, MPI_INFO_NULL, &file));
    OK(MPI_File_iread_shared(file, &byte, 1, MPI_CHAR, &request));
    int done;
    CHECK(!MPI_Test(&request, &done, MPI_STATUS_IGNORE) && !done);
    CHECK(write(ends[1], "x", 1) == 1);
    CHECK(!MPI_Wait(&request, MPI_STATUS_IGNORE) && byte == 'x');
    OK(MPI_File_close(&file));
}

int main(void) {
    long counter = 0;
    MPI_Win win;
    MPI_File file;
    MPI_Request request;
    MPI_Status status;
    int count;
    MPI_Init(NULL, NULL);
    OK(MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win));
    OK(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    if (world_rank() == 0) {
        stay_away_until("done");
    } else {
        use_window(win);
        memset(data, 7, BYTES);
        OK(MPI_File_iwrite_shared(file, data, BYTES, MPI_CHAR, &request));
        while (size_of("data") < BYTES) usleep(1000);
        CHECK(!MPI_Wait(&request, &status) && !MPI_Get_count(&status, MPI_CHAR, &count) && count == BYTES);

        /* A blocking call sees what was started before it. */
        char last = 0;
        data[BYTES - 1] = 8;
        OK(MPI_File_iwrite_at(file, 0, data, BYTES, MPI_CHAR, &request));
        CHECK(!MPI_File_read_at(file, BYTES - 1, &last, 1, MPI_CHAR, MPI_STATUS_IGNORE) && last == 8);
        OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
        read_later();
        raise_flag("done");
    }
    OK(MPI_Win_free(&win));
    OK(MPI_File_close(&file));
    return finish();
}
