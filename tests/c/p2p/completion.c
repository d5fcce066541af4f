/* ranks: 1 */
/* Every wait, test and get-status form tells done, pending, inactive and failed requests apart. */
#include "check.h"

static MPI_Request r[4]; /* null, inactive, pending with tag 2, pending with tag 3 */
static MPI_Status s[4];
static int got[2], flag, which, count, list[4];

static void arrive(int tag, int ints) { MPI_Send((int[]){tag, tag}, ints, MPI_INT, 0, tag, MPI_COMM_SELF); }
static void post(int tag) { MPI_Irecv(&got[tag - 2], 1, MPI_INT, 0, tag, MPI_COMM_SELF, &r[tag]); }

static void none_active(void) {
    CHECK(!MPI_Waitany(4, r, &which, s) && which == MPI_UNDEFINED && s->MPI_SOURCE == MPI_ANY_SOURCE && s->MPI_TAG == MPI_ANY_TAG);
    CHECK(!MPI_Testany(4, r, &which, &flag, s) && flag && which == MPI_UNDEFINED);
    CHECK(!MPI_Waitsome(4, r, &count, list, s) && count == MPI_UNDEFINED);
    CHECK(!MPI_Testsome(4, r, &count, list, s) && count == MPI_UNDEFINED);
    CHECK(!MPI_Testall(4, r, &flag, s) && flag && r[1] != MPI_REQUEST_NULL);
    CHECK(!MPI_Request_get_status(r[0], &flag, s) && flag);
}

static void none_done(void) {
    CHECK(!MPI_Test(&r[2], &flag, s) && !flag);
    CHECK(!MPI_Testany(4, r, &which, &flag, s) && !flag && which == MPI_UNDEFINED);
    CHECK(!MPI_Testsome(4, r, &count, list, s) && count == 0);
    CHECK(!MPI_Request_get_status_any(4, r, &which, &flag, s) && !flag);
}

static void last_done(void) {
    CHECK(!MPI_Request_get_status_some(4, r, &count, list, s) && count == 1 && list[0] == 3 && s[0].MPI_TAG == 3);
    CHECK(!MPI_Request_get_status_any(4, r, &which, &flag, s) && flag && which == 3);
    CHECK(!MPI_Request_get_status_all(4, r, &flag, s) && !flag);
    CHECK(!MPI_Testall(4, r, &flag, s) && !flag && r[3] != MPI_REQUEST_NULL);
    s->MPI_ERROR = 77;
    CHECK(!MPI_Waitany(4, r, &which, s) && which == 3 && r[3] == MPI_REQUEST_NULL && got[1] == 3 && s->MPI_ERROR == 77);

    MPI_Request none = MPI_REQUEST_NULL;
    CHECK(!MPI_Request_get_status_any(1, &none, &which, &flag, s) && flag && which == MPI_UNDEFINED && s->MPI_ERROR == MPI_SUCCESS);
    s->MPI_ERROR = 77;
    CHECK(!MPI_Wait(&none, s) && s->MPI_TAG == MPI_ANY_TAG && s->MPI_ERROR == MPI_SUCCESS);
}

static void status_fields(void) {
    int source, tag, error;
    MPI_Status_set_source(s, 4), MPI_Status_set_tag(s, 5), MPI_Status_set_error(s, 6), MPI_Status_set_cancelled(s, 1);
    MPI_Status_get_source(s, &source), MPI_Status_get_tag(s, &tag), MPI_Status_get_error(s, &error), MPI_Test_cancelled(s, &flag);
    CHECK(source == 4 && s->MPI_SOURCE == 4 && tag == 5 && s->MPI_TAG == 5 && error == 6 && s->MPI_ERROR == 6 && flag);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    r[0] = r[2] = r[3] = MPI_REQUEST_NULL;
    MPI_Recv_init(got, 1, MPI_INT, 0, 1, MPI_COMM_SELF, &r[1]);
    none_active();
    post(2), post(3);
    none_done();
    arrive(3, 1);
    last_done();

    post(3), arrive(2, 1), arrive(3, 2);
    s[2].MPI_ERROR = 77;
    FAILS(MPI_ERR_IN_STATUS, MPI_Waitall(4, r, s));
    CHECK(s[2].MPI_ERROR == MPI_SUCCESS && s[3].MPI_ERROR == MPI_ERR_TRUNCATE && r[3] == MPI_REQUEST_NULL);

    post(2);
    MPI_Request stale = r[2];
    MPI_Cancel(&r[2]);
    CHECK(!MPI_Waitsome(4, r, &count, list, s) && count == 1 && !MPI_Test_cancelled(s, &flag) && flag);
    FAILS(MPI_ERR_REQUEST, MPI_Wait(&stale, s));
    status_fields();
    return finish();
}
