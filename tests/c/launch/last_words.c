/* Rank 0 completes a long accumulate and a long buffered send, and exits at once without MPI_Finalize. Both arrive. */
#include "check.h"

enum { COUNT = 500000 };
static int window[COUNT], data[COUNT];

int main(void) {
    MPI_Win win;
    MPI_Group world, other;
    MPI_Init(NULL, NULL);
    int peer = 1 - world_rank();
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &peer, &other);
    MPI_Win_create(window, sizeof window, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (peer == 1) {
        data[COUNT - 1] = 7;
        MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
        MPI_Win_start(other, 0, win);
        MPI_Accumulate(data, COUNT, MPI_INT, peer, 0, COUNT, MPI_INT, MPI_SUM, win);
        MPI_Win_complete(win);
        return MPI_Bsend(data, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD);
    }
    MPI_Win_post(other, 0, win);
    MPI_Win_wait(win);
    MPI_Recv(data, COUNT, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(window[COUNT - 1] == 7 && data[COUNT - 1] == 7);
    puts("ok");
    return 0;
}
