/* ranks: 2 */
/* also with: MPIGO_PROVIDER=tcp */
/* Performance variables count by peer and by protocol, and each handle starts and stops by itself. */
#include <unistd.h>

#include "check.h"

typedef unsigned long long value;
static MPI_T_pvar_session session;

static MPI_T_pvar_handle open_variable(const char *name, int class, int want_count) {
    int index, count, readonly, continuous;
    MPI_Datatype type;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_T_pvar_handle handle;
    OK(MPI_T_pvar_get_index(name, class, &index));
    OK(MPI_T_pvar_get_info(index, NULL, NULL, NULL, NULL, &type, NULL, NULL, NULL, NULL, &readonly, &continuous, NULL));
    CHECK(type == MPI_UNSIGNED_LONG_LONG && readonly == (class == MPI_T_PVAR_CLASS_LEVEL) && continuous == readonly);
    OK(MPI_T_pvar_handle_alloc(session, index, want_count > 1 ? &world : NULL, &handle, &count));
    CHECK(count == want_count);
    return handle;
}

static value read_variable(MPI_T_pvar_handle handle, int element) {
    value values[2];
    OK(MPI_T_pvar_read(session, handle, values));
    return values[element];
}

int main(void) {
    enum { LONG = 2 << 20 };
    static char data[LONG];
    int provided, index;
    value got;
    OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    OK(MPI_T_pvar_session_create(&session));
    MPI_T_pvar_handle eager = open_variable("messages_sent_eager", MPI_T_PVAR_CLASS_COUNTER, 1),
                      rendezvous = open_variable("bytes_sent_rendezvous", MPI_T_PVAR_CLASS_AGGREGATE, 1),
                      posted = open_variable("posted_queue_length", MPI_T_PVAR_CLASS_LEVEL, 1),
                      unexpected = open_variable("unexpected_queue_length", MPI_T_PVAR_CLASS_LEVEL, 1),
                      waited = open_variable("wait_time", MPI_T_PVAR_CLASS_TIMER, 1);
    CHECK(read_variable(posted, 0) == 0);
    FAILS(MPI_T_ERR_INVALID_NAME, MPI_T_pvar_get_index("wait_time", MPI_T_PVAR_CLASS_LEVEL, &index));
    MPI_Init(NULL, NULL);
    int rank = world_rank(), peer = 1 - rank;
    MPI_T_pvar_handle sent = open_variable("bytes_sent_by_peer", MPI_T_PVAR_CLASS_AGGREGATE, 2),
                      received = open_variable("messages_received_by_peer", MPI_T_PVAR_CLASS_COUNTER, 2);
    if (rank == 1) OK(MPI_T_pvar_start(session, received)); /* before anything can arrive */
    MPI_Sendrecv(NULL, 0, MPI_CHAR, rank ? 0 : MPI_PROC_NULL, 0, NULL, 0, MPI_CHAR, rank ? MPI_PROC_NULL : 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));

    if (rank == 0) {
        for (int i = 0; i < 3; i++) MPI_Send(data, 10, MPI_CHAR, peer, 1, MPI_COMM_WORLD);
        MPI_Send(data, LONG, MPI_CHAR, peer, 2, MPI_COMM_WORLD);
        CHECK(read_variable(sent, peer) == 30 + LONG && read_variable(sent, rank) == 0);
        CHECK(read_variable(eager, 0) == 3 && read_variable(rendezvous, 0) == LONG && read_variable(waited, 0) > 0);
        MPI_Send(NULL, 0, MPI_CHAR, peer, 3, MPI_COMM_WORLD);
    } else {
        MPI_Probe(peer, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(read_variable(unexpected, 0) == 4 && read_variable(received, peer) == 4);
        usleep(200000);
        MPI_Request requests[2];
        for (int i = 0; i < 2; i++) MPI_Irecv(NULL, 0, MPI_CHAR, rank, 9, MPI_COMM_WORLD, &requests[i]);
        CHECK(read_variable(posted, 0) == 2);
        for (int i = 0; i < 2; i++) MPI_Send(NULL, 0, MPI_CHAR, rank, 9, MPI_COMM_WORLD);
        for (int i = 0; i < 2; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        for (int i = 0; i < 5; i++) MPI_Recv(data, LONG, MPI_CHAR, peer, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(read_variable(posted, 0) == 0 && read_variable(received, rank) == 2);
    }

    OK(MPI_T_pvar_readreset(session, eager, &got));
    CHECK(got == (rank == 0 ? 4 : 2) && read_variable(eager, 0) == 0);
    OK(MPI_T_pvar_write(session, eager, &(value){100}));
    for (int i = 0; i < 2; i++) {
        MPI_Sendrecv(NULL, 0, MPI_CHAR, 0, 0, NULL, 0, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        OK(MPI_T_pvar_stop(session, eager));
        CHECK(read_variable(eager, 0) == 101);
    }
    OK(MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES));
    CHECK(read_variable(eager, 0) == 0 && read_variable(sent, peer) == 0);

    FAILS(MPI_T_ERR_PVAR_NO_STARTSTOP, MPI_T_pvar_stop(session, posted));
    FAILS(MPI_T_ERR_PVAR_NO_WRITE, MPI_T_pvar_reset(session, posted));
    FAILS(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_read(session, MPI_T_PVAR_ALL_HANDLES, &got));
    FAILS(MPI_T_ERR_INVALID_SESSION, MPI_T_pvar_read(MPI_T_PVAR_SESSION_NULL, eager, &got));
    MPI_T_pvar_session other;
    OK(MPI_T_pvar_session_create(&other));
    FAILS(MPI_T_ERR_INVALID_HANDLE, MPI_T_pvar_read(other, eager, &got));
    OK(MPI_T_pvar_handle_free(session, &eager));
    OK(MPI_T_pvar_session_free(&session));
    CHECK(eager == MPI_T_PVAR_HANDLE_NULL && session == MPI_T_PVAR_SESSION_NULL);
    OK(MPI_T_finalize());
    return finish();
}
