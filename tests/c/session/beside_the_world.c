/* ranks: 1 3 */
/* also with: MPIGO_PROVIDER=ofi FI_PROVIDER=tcp */
/* Sessions before, beside and after the world model, in several threads, and closed by an exit handler. */
#include "../errors/says.h"

#include <pthread.h>

static MPI_Session raised_on, last;
static int raised, size;

static void record(MPI_Session *session, int *code, ...) { raised_on = *session, raised = *code; }

/* Frees the info object. */
static int has(MPI_Info info, const char *key, const char *expected) {
    char value[64];
    int length = sizeof value, found;
    OK(MPI_Info_get_string(info, key, &length, value, &found));
    MPI_Info_free(&info);
    return found && !strcmp(value, expected);
}

static MPI_Comm connect(MPI_Session session, const char *tag) {
    MPI_Group group;
    MPI_Comm comm;
    OK(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
    OK(MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm));
    MPI_Group_free(&group);
    return comm;
}

static int count_ranks(MPI_Comm comm) {
    int one = 1, ranks;
    OK(MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, comm));
    OK(MPI_Comm_disconnect(&comm));
    return ranks;
}

static void *come_and_go(void *tag) {
    for (int round = 0; round < 5; round++) {
        MPI_Session session;
        OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session));
        CHECK(count_ranks(connect(session, tag)) == size);
        CHECK(!MPI_Session_finalize(&session) && session == MPI_SESSION_NULL);
    }
    return NULL;
}

static void inquire(MPI_Session session) {
    char name[8] = "#######";
    int count, length = 0;
    MPI_Info info;
    MPI_Comm comm = connect(session, "inquire"), part;
    CHECK(!MPI_Session_get_info(session, &info) && has(info, "thread_level", "MPI_THREAD_MULTIPLE"));
    CHECK(!MPI_Comm_get_info(comm, &info) && has(info, "mpi_memory_alloc_kinds", "mpi:alloc_mem,mpi,system"));
    CHECK(!MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count) && count == 2);
    CHECK(!MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, name) && length == 12 && name[0] == '#');
    length = 7;
    CHECK(!MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, name) && length == 11 && !strcmp(name, "mpi://"));
    CHECK(!MPI_Session_get_pset_info(session, "mpi://SELF", &info) && has(info, "mpi_size", "1"));
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_pset_name", "mpi://SELF");
    CHECK(!MPI_Comm_split_type(comm, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part) && count_ranks(part) == 1);
    MPI_Info_free(&info);
    size = count_ranks(comm);
}

static void raise_errors(MPI_Session session) {
    MPI_Errhandler handler, found;
    MPI_Group group, wrong;
    MPI_Comm comm;
    MPI_Session_create_errhandler(record, &handler);
    MPI_Session_set_errhandler(session, handler);
    CHECK(!MPI_Session_get_errhandler(session, &found) && found == handler && !MPI_Errhandler_free(&found));
    CHECK(!MPI_Session_call_errhandler(session, MPI_ERR_IO) && raised == MPI_ERR_IO && raised_on == session);
    SAYS(MPI_ERR_ARG, "no process set \"mpi://MOON\"", MPI_Group_from_session_pset(session, "mpi://MOON", &group));
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    CHECK(MPI_Group_incl(group, 1, (int[]){1}, &wrong) == MPI_ERR_RANK && raised == MPI_ERR_RANK);
    OK(MPI_Comm_create_from_group(group, "alone", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm));
    SAYS(MPI_ERR_ERRHANDLER, "another kind", MPI_Comm_set_errhandler(comm, handler));
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Errhandler_free(&handler);
}

static void close_last(void) {
    int rank;
    MPI_Comm comm = connect(last, "last");
    MPI_Comm_rank(comm, &rank);
    CHECK(count_ranks(comm) == size && !MPI_Session_finalize(&last));
    if (rank == 0) puts("ok");
}

int main(void) {
    MPI_Session session;
    MPI_Info info;
    pthread_t threads[2];
    int flag;
    atexit(close_last);
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "many");
    SAYS(MPI_ERR_INFO_VALUE, "thread_level is \"many\"", MPI_Session_init(info, MPI_ERRORS_RETURN, &session));
    SAYS(MPI_ERR_ARG, "session is NULL", MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, NULL));
    MPI_Info_set(info, "thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Info_set(info, "mpi_memory_alloc_kinds", "gpu,mpi:alloc_mem");
    OK(MPI_Session_init(info, MPI_ERRORS_RETURN, &session));
    MPI_Info_free(&info);
    inquire(session);
    raise_errors(session);
    CHECK(!MPI_Initialized(&flag) && !flag);

    MPI_Init(NULL, NULL);
    for (int i = 0; i < 2; i++) CHECK(!pthread_create(&threads[i], NULL, come_and_go, i ? "odd" : "even"));
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    MPI_Finalize();

    CHECK(count_ranks(connect(session, "after")) == size && !MPI_Session_finalize(&session));
    OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &last));
    return 0;
}
