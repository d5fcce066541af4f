/* ranks: 1 */
/* A spawned child's long buffered send arrives, though the child is in MPI_Finalize before the receive is posted. */
#include "events.h"

enum { COUNT = 1 << 19 };
static int data[COUNT];

int main(int argc, char **argv) {
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        data[COUNT - 1] = 7;
        OK(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0));
        OK(MPI_Bsend(data, COUNT, MPI_INT, 0, 0, other));
        raise_flag("sent");
        return MPI_Finalize();
    }
    OK(MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE));
    stay_away_until("sent");
    usleep(100000); /* time to exit, were it to */
    OK(MPI_Recv(data, COUNT, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE));
    CHECK(data[COUNT - 1] == 7);
    return finish();
}
