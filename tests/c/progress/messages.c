/* ranks: 2 */
/* also with: MPIGO_PROVIDER=tcp */
/* also with: MPIGO_PROVIDER=ofi FI_PROVIDER=tcp */
/* also with: MPIGO_SHM_KERNEL_COPY=0 */
/* Messages of any size and shape, first ones included, and their cancellation need neither side to be inside MPI. */
#include "events.h"

enum { MOST = 1 << 21 };
static int data[2 * MOST];

static void transfer(int count, MPI_Datatype type, int stride, int absent) {
    MPI_Request request;
    int rank = world_rank();
    for (int i = 0; i < count; i++) data[i * stride] = rank == 0 ? count + i : -1;
    if (rank == 0) OK(MPI_Issend(data, count, type, 1, 0, MPI_COMM_WORLD, &request));
    else OK(MPI_Irecv(data, count, type, 0, 0, MPI_COMM_WORLD, &request));
    const char *flag = absent ? "sent" : "received";
    if (rank == absent) stay_away_until(flag);
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (rank != absent) raise_flag(flag);
    for (int i = 0; i < count; i++) CHECK(data[i * stride] == count + i);
}

static void cancel(int count) {
    MPI_Request request;
    MPI_Status status;
    int cancelled, found;
    if (world_rank() == 1) {
        stay_away_until("cancelled");
    } else {
        OK(MPI_Issend(data, count, MPI_INT, 1, 1, MPI_COMM_WORLD, &request));
        OK(MPI_Cancel(&request));
        OK(MPI_Wait(&request, &status));
        CHECK(!MPI_Test_cancelled(&status, &cancelled) && cancelled);
        raise_flag("cancelled");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(!MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE) && !found);
    MPI_Barrier(MPI_COMM_WORLD); /* the next round has the same tag */
}

static void cancel_own(void) {
    MPI_Request request;
    MPI_Status status;
    int done, cancelled;
    OK(MPI_Issend(data, 1, MPI_INT, 0, 1, MPI_COMM_SELF, &request));
    OK(MPI_Cancel(&request));
    CHECK(!MPI_Test(&request, &done, &status) && done && !MPI_Test_cancelled(&status, &cancelled) && cancelled);
}

int main(void) {
    MPI_Datatype every_other;
    MPI_Init(NULL, NULL);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
    MPI_Type_commit(&every_other);
    for (int count = MOST; count > 0; count /= 100)
        for (int absent = 0; absent < 2; absent++) {
            transfer(count, MPI_INT, 1, absent);
            transfer(count, every_other, 2, absent);
        }
    cancel(1);
    cancel(MOST);
    cancel_own();
    return finish();
}
