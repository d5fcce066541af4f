/* ranks: 2 */
/* A repeated test sees what a callback did, and one inside a callback sees what the call around it did. */
#include "events.h"

static MPI_Request side;
static int got, armed, seven = 7;

static int is_done(void) {
    int done = 0;
    OK(MPI_Test(&side, &done, MPI_STATUS_IGNORE));
    return done;
}

static int test_once(void *state, MPI_Status *status) {
    is_done();
    raise_flag("tested");
    return (void)state, (void)status, MPI_SUCCESS;
}
static int test_to_the_end(void *state, MPI_Status *status) {
    while (!is_done()) continue;
    return (void)state, (void)status, MPI_SUCCESS;
}
static int on_free(void *state) { return (void)state, MPI_SUCCESS; }
static int on_cancel(void *state, int complete) { return (void)state, (void)complete, MPI_SUCCESS; }

/* Rank 1 stays silent until this is over, so that nothing else ends a loop of tests. */
static void prompt_rank_0(int tag) {
    int nothing;
    stay_away_until("tested");
    if (tag == 1) OK(MPI_Send(&seven, 1, MPI_INT, 0, 1, MPI_COMM_WORLD));
    OK(MPI_Send(&seven, 1, MPI_INT, 0, 2, MPI_COMM_WORLD));
    OK(MPI_Recv(&nothing, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

/* The first message from rank 1 arrives between the two callbacks. */
static void test_inside_callbacks(void) {
    int other;
    MPI_Request requests[3];
    OK(MPI_Irecv(&got, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, &side));
    OK(MPI_Grequest_start(test_once, on_free, on_cancel, NULL, requests));
    OK(MPI_Irecv(&other, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, requests + 1));
    OK(MPI_Grequest_start(test_to_the_end, on_free, on_cancel, NULL, requests + 2));
    OK(MPI_Grequest_complete(requests[0]));
    OK(MPI_Grequest_complete(requests[2]));
    OK(MPI_Waitall(3, requests, MPI_STATUSES_IGNORE));
}

static void send_to_self(MPI_T_event_instance event, MPI_T_event_registration registration, MPI_T_cb_safety safety, void *state) {
    (void)event, (void)registration, (void)safety, (void)state;
    if (!armed) return;
    armed = 0;
    OK(MPI_Send(&seven, 1, MPI_INT, 0, 3, MPI_COMM_WORLD));
}

static void callback_inside_test(void) {
    int events, other;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Request prompt;
    OK(MPI_T_event_get_num(&events));
    for (int i = 0; i < events; i++) {
        MPI_T_event_registration registration;
        OK(MPI_T_event_handle_alloc(i, &world, MPI_INFO_NULL, &registration));
        OK(MPI_T_event_register_callback(registration, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, NULL, send_to_self));
    }
    OK(MPI_Irecv(&got, 1, MPI_INT, 0, 3, MPI_COMM_WORLD, &side));
    OK(MPI_Irecv(&other, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, &prompt));
    armed = 1;
    is_done();
    raise_flag("tested");
    while (!is_done()) continue;
    OK(MPI_Wait(&prompt, MPI_STATUS_IGNORE));
}

int main(void) {
    int rank, provided;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int scene = 1; scene <= 2; scene++) {
        if (rank == 1) {
            prompt_rank_0(scene);
            continue;
        }
        got = 0;
        scene == 1 ? test_inside_callbacks() : callback_inside_test();
        CHECK(got == 7);
        OK(MPI_Send(&got, 0, MPI_INT, 1, 0, MPI_COMM_WORLD));
    }
    MPI_Finalize();
    MPI_T_finalize();
    if (rank == 0) puts("ok");
    return 0;
}
