/* ranks: 2 */
/* also with: MPIGO_BACKGROUND_PROGRESS=0 */
/* Within a host, a receiver takes a long message itself, even from a sender that does nothing in the background. */
#include "events.h"

static char data[5 << 20];

int main(void) {
    MPI_Request request;
    MPI_Init(NULL, NULL);
    if (world_rank() == 0) {
        for (size_t i = 0; i < sizeof data; i++) data[i] = (char)(i % 251);
        OK(MPI_Isend(data, sizeof data, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request));
        stay_away_until("received");
        OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    } else {
        OK(MPI_Recv(data, sizeof data, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
        raise_flag("received");
        for (size_t i = 0; i < sizeof data; i++) CHECK(data[i] == (char)(i % 251));
    }
    return finish();
}
