/* ranks: 2 */
/* A test that has long found nothing still sees each way in which its request can complete. */
#include "check.h"

static void test_in_vain(int count, MPI_Request *requests) {
    for (int i = 0; i < 5; i++) {
        int index = 0, done = 1;
        OK(MPI_Testany(count, requests, &index, &done, MPI_STATUS_IGNORE));
        CHECK(!done && index == MPI_UNDEFINED);
    }
}

static int is_done(MPI_Request *request) {
    int done = -1;
    OK(MPI_Test(request, &done, MPI_STATUS_IGNORE));
    return done;
}

int main(void) {
    int rank, got[2] = {0, 0}, seven = 7;
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* The first message comes through a new ring, and the others go round it. */
    for (int i = 0; i < 10000; i++) {
        OK(MPI_Irecv(got, 1, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, requests));
        if (rank == 0) {
            test_in_vain(2, requests);
            OK(MPI_Send(&i, 1, MPI_INT, 1, 1, MPI_COMM_WORLD));
        }
        while (!is_done(requests)) continue;
        CHECK(got[0] == i);
        if (rank == 1) OK(MPI_Send(&i, 1, MPI_INT, 0, 1, MPI_COMM_WORLD));
    }

    OK(MPI_Irecv(got, 1, MPI_INT, rank, 2, MPI_COMM_WORLD, requests));
    OK(MPI_Irecv(got + 1, 1, MPI_INT, rank, 3, MPI_COMM_WORLD, requests + 1));
    test_in_vain(1, requests);
    OK(MPI_Send(&seven, 1, MPI_INT, rank, 3, MPI_COMM_WORLD));
    test_in_vain(1, requests);
    CHECK(is_done(requests + 1) && got[1] == 7);
    test_in_vain(1, requests);
    OK(MPI_Cancel(requests));
    CHECK(is_done(requests) && is_done(requests));

    MPI_Finalize();
    if (rank == 0) puts("ok");
    return 0;
}
