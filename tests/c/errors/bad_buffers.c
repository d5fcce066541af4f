/* ranks: 2 */
/* also with: MPIGO_PROVIDER=tcp */
/* also with: MPIGO_RMA_SHARED_MEMORY=0 MPIGO_SHM_KERNEL_COPY=0 */
/* The error of a bad buffer belongs to the request that named it, whichever call meets the fault, and later messages are sound. */
#define _DEFAULT_SOURCE
#include "check.h"

#include <sys/mman.h>

enum { GOOD = 3 << 20 };
static char *edge; /* GOOD bytes before it can be used, and none after */
static char plain[GOOD];
static MPI_Comm comm;

static void exchange_soundly(void) {
    int rank = world_rank(), got;
    OK(MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 9, &got, 1, MPI_INT, 1 - rank, 9, comm, MPI_STATUS_IGNORE));
    CHECK(got == 1 - rank);
}

static void receive_badly(int size, int posted_first) {
    MPI_Request request;
    if (world_rank() == 0) {
        if (posted_first) exchange_soundly();
        OK(MPI_Isend(plain, size, MPI_CHAR, 1, 0, comm, &request));
        exchange_soundly();
        OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
        return;
    }
    if (!posted_first) exchange_soundly();
    OK(MPI_Irecv(edge - size / 2, size, MPI_CHAR, 0, 0, comm, &request));
    for (int i = 0; i < 2 * posted_first; i++) exchange_soundly();
    FAILS(MPI_ERR_BUFFER, MPI_Wait(&request, MPI_STATUS_IGNORE));
}

/* The message is under way when the fault comes, so its receiver hears of it too. */
static void send_badly(void) {
    if (world_rank() == 0) FAILS(MPI_ERR_BUFFER, MPI_Send(edge - GOOD + 4096, GOOD, MPI_CHAR, 1, 0, comm));
    else FAILS(MPI_ERR_BUFFER, MPI_Recv(plain, GOOD, MPI_CHAR, 0, 0, comm, MPI_STATUS_IGNORE));
    exchange_soundly();
}

/* The operation itself fails, or else its request or the end of its epoch. */
static void reach_window_badly(void) {
    MPI_Win win;
    OK(MPI_Win_create(plain, GOOD, 1, MPI_INFO_NULL, comm, &win));
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    for (int put = 0; put < 2 && world_rank() == 0; put++) {
        OK(MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win));
        char *bad = edge - GOOD / 2;
        int started = put ? MPI_Put(bad, GOOD, MPI_CHAR, 1, 0, GOOD, MPI_CHAR, win) : MPI_Get(bad, GOOD, MPI_CHAR, 1, 0, GOOD, MPI_CHAR, win);
        int ended = MPI_Win_unlock(1, win);
        CHECK(started + ended == MPI_ERR_BUFFER);
    }
    OK(MPI_Win_free(&win));
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    edge = (char *)mmap(NULL, 2 * GOOD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + GOOD;
    CHECK(mprotect(edge, GOOD, PROT_NONE) == 0);
    for (int size = GOOD; size > 1; size /= 16)
        for (int posted_first = 0; posted_first < 2; posted_first++) receive_badly(size, posted_first);
    send_badly();
    reach_window_badly();
    return finish();
}
