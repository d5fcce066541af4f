/* ranks: 2 */
/* Every form of send reaches every form of receive, small and large, with int and large counts. */
#include "check.h"

enum { LARGE = 100000 };
static int out[LARGE], in[LARGE], peer;
#define W MPI_COMM_WORLD

static void expect(const MPI_Status *status, int count, int tag) {
    int got;
    MPI_Count wide;
    MPI_Get_count(status, MPI_INT, &got);
    MPI_Get_count_c(status, MPI_INT, &wide);
    CHECK(got == count && wide == count && status->MPI_SOURCE == peer && status->MPI_TAG == tag);
    for (int i = 0; i < count; i++) CHECK(in[i] == i + peer);
    memset(in, 0, sizeof in);
}

/* The receive is posted before the barrier, as a ready send needs. */
#define EXCHANGE(count, send) do { \
    MPI_Request receiving, request = MPI_REQUEST_NULL; \
    MPI_Status status; \
    if (__LINE__ % 2) MPI_Irecv(in, LARGE, MPI_INT, peer, __LINE__, W, &receiving); \
    else MPI_Irecv_c(in, LARGE, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, W, &receiving); \
    MPI_Barrier(W); \
    send; \
    MPI_Wait(&receiving, &status); \
    MPI_Wait(&request, MPI_STATUS_IGNORE); \
    expect(&status, count, __LINE__); \
    if (request != MPI_REQUEST_NULL) MPI_Request_free(&request); \
    CHECK(receiving == MPI_REQUEST_NULL && request == MPI_REQUEST_NULL); \
} while (0)
#define BLOCKING(call) EXCHANGE(n, OK(call(out, n, MPI_INT, peer, __LINE__, W)))
#define STARTING(call) EXCHANGE(n, OK(call(out, n, MPI_INT, peer, __LINE__, W, &request)))
#define PERSISTENT(call) EXCHANGE(n, (OK(call(out, n, MPI_INT, peer, __LINE__, W, &request)), OK(MPI_Start(&request))))

static void sends(int n) {
    BLOCKING(MPI_Send); BLOCKING(MPI_Send_c); STARTING(MPI_Isend); STARTING(MPI_Isend_c);
    BLOCKING(MPI_Ssend); BLOCKING(MPI_Ssend_c); STARTING(MPI_Issend); STARTING(MPI_Issend_c);
    BLOCKING(MPI_Bsend); BLOCKING(MPI_Bsend_c); STARTING(MPI_Ibsend); STARTING(MPI_Ibsend_c);
    BLOCKING(MPI_Rsend); BLOCKING(MPI_Rsend_c); STARTING(MPI_Irsend); STARTING(MPI_Irsend_c);
    PERSISTENT(MPI_Send_init); PERSISTENT(MPI_Send_init_c); PERSISTENT(MPI_Ssend_init); PERSISTENT(MPI_Ssend_init_c);
    PERSISTENT(MPI_Bsend_init); PERSISTENT(MPI_Bsend_init_c); PERSISTENT(MPI_Rsend_init); PERSISTENT(MPI_Rsend_init_c);
}

#define RECEIVING(receive) do { \
    MPI_Request sending; \
    MPI_Isend(out, n, MPI_INT, peer, 5, W, &sending); \
    receive; \
    MPI_Wait(&sending, MPI_STATUS_IGNORE); \
    expect(&status, n, 5); \
} while (0)

static void receives(int n) {
    MPI_Status status;
    MPI_Message message;
    MPI_Request r;
    int flag;
    RECEIVING(MPI_Recv_c(in, n, MPI_INT, peer, 5, W, &status));
    RECEIVING((MPI_Probe(MPI_ANY_SOURCE, 5, W, &status), MPI_Recv(in, n, MPI_INT, peer, 5, W, MPI_STATUS_IGNORE)));
    RECEIVING(do MPI_Iprobe(peer, MPI_ANY_TAG, W, &flag, &status); while (!flag); MPI_Recv(in, n, MPI_INT, peer, 5, W, MPI_STATUS_IGNORE));
    RECEIVING((MPI_Mprobe(peer, 5, W, &message, MPI_STATUS_IGNORE), MPI_Mrecv(in, n, MPI_INT, &message, &status)));
    RECEIVING((MPI_Mprobe(peer, 5, W, &message, &status), MPI_Mrecv_c(in, n, MPI_INT, &message, MPI_STATUS_IGNORE)));
    RECEIVING((MPI_Mprobe(peer, 5, W, &message, &status), MPI_Imrecv_c(in, n, MPI_INT, &message, &r), MPI_Wait(&r, &status)));
    RECEIVING(do MPI_Improbe(peer, 5, W, &flag, &message, &status); while (!flag); MPI_Imrecv(in, n, MPI_INT, &message, &r); MPI_Wait(&r, &status));
    CHECK(message == MPI_MESSAGE_NULL);
    for (int wide = 0; wide < 2; wide++) {
        if (wide) MPI_Recv_init_c(in, n, MPI_INT, peer, 5, W, &r);
        else MPI_Recv_init(in, n, MPI_INT, peer, 5, W, &r);
        for (int round = 0; round < 3; round++) RECEIVING((MPI_Startall(1, &r), MPI_Wait(&r, &status)));
        MPI_Request_free(&r);
    }
}

#define BOTH(call, ...) (call(out, n, MPI_INT, peer, 6, in, n, MPI_INT, peer, 6, W, __VA_ARGS__), expect(&status, n, 6))
#define REPLACING(call, ...) (memcpy(in, out, sizeof in), call(in, n, MPI_INT, peer, 6, peer, 6, W, __VA_ARGS__), expect(&status, n, 6))
static void exchanges(int n) {
    MPI_Status status;
    MPI_Request r;
    BOTH(MPI_Sendrecv, &status);
    BOTH(MPI_Sendrecv_c, &status);
    REPLACING(MPI_Sendrecv_replace, &status);
    REPLACING(MPI_Sendrecv_replace_c, &status);
    for (int form = 0; form < 4; form++) {
        if (form >= 2) memcpy(in, out, sizeof in);
        if (form == 0) MPI_Isendrecv(out, n, MPI_INT, peer, 6, in, n, MPI_INT, peer, 6, W, &r);
        if (form == 1) MPI_Isendrecv_c(out, n, MPI_INT, peer, 6, in, n, MPI_INT, peer, 6, W, &r);
        if (form == 2) MPI_Isendrecv_replace(in, n, MPI_INT, peer, 6, peer, 6, W, &r);
        if (form == 3) MPI_Isendrecv_replace_c(in, n, MPI_INT, peer, 6, peer, 6, W, &r);
        MPI_Wait(&r, &status);
        expect(&status, n, 6);
    }
}

int main(void) {
    MPI_Init(NULL, NULL);
    peer = 1 - world_rank();
    for (int i = 0; i < LARGE; i++) out[i] = i + world_rank();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int n = 0; n <= LARGE; n = n ? n * 10 : 1) sends(n), receives(n), exchanges(n);
    return finish();
}
