/* ranks: 4 */
/* Events show the messages of one communicator and the inside of its collectives; those that overflow are counted. */
#include "check.h"

static struct { int begun, sent, freed; MPI_Count peer, bytes, messages, dropped, time; char algorithm[128]; } seen;

static void on_begin(MPI_T_event_instance event, MPI_T_event_registration registration, MPI_T_cb_safety safety, void *data) {
    int source;
    (void)registration;
    CHECK(safety == MPI_T_CB_REQUIRE_NONE && data == &seen);
    OK(MPI_T_event_read(event, 1, seen.algorithm));
    OK(MPI_T_event_get_timestamp(event, &seen.time));
    OK(MPI_T_event_get_source(event, &source));
    FAILS(MPI_T_ERR_INVALID_INDEX, MPI_T_event_read(event, 4, seen.algorithm));
    seen.begun += 1 + source;
}

static void on_send(MPI_T_event_instance event, MPI_T_event_registration registration, MPI_T_cb_safety safety, void *data) {
    MPI_Count step[7];
    (void)registration, (void)safety, (void)data;
    OK(MPI_T_event_copy(event, step));
    seen.sent++, seen.peer = step[2], seen.bytes = step[3];
}

static void on_message(MPI_T_event_instance event, MPI_T_event_registration registration, MPI_T_cb_safety safety, void *data) {
    (void)event, (void)registration, (void)safety, (void)data;
    seen.messages++;
}

static void on_dropped(MPI_Count count, MPI_T_event_registration registration, int source, MPI_T_cb_safety safety, void *data) {
    (void)registration, (void)source, (void)safety, (void)data;
    seen.dropped += count;
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *data) {
    (void)registration, (void)safety;
    ++*(int *)data;
}

static MPI_T_event_registration listen_to(const char *name, MPI_Comm comm, MPI_T_cb_safety safety, MPI_T_event_cb_function callback) {
    int index;
    MPI_T_event_registration registration;
    OK(MPI_T_event_get_index(name, &index));
    OK(MPI_T_event_handle_alloc(index, &comm, MPI_INFO_NULL, &registration));
    OK(MPI_T_event_register_callback(registration, safety, MPI_INFO_NULL, &seen, callback));
    return registration;
}

static void free_empty(MPI_Info info) {
    int keys;
    MPI_Info_get_nkeys(info, &keys);
    CHECK(keys == 0);
    MPI_Info_free(&info);
}

static void describe(MPI_T_event_registration registration) {
    int index, elements = 2, sources, length = 16;
    char name[16];
    MPI_Datatype types[3] = {[2] = MPI_FLOAT};
    MPI_Aint offsets[2];
    MPI_T_enum names;
    MPI_Info info;
    MPI_T_source_order order;
    MPI_Count ticks;
    OK(MPI_T_event_get_index("collective_send", &index));
    OK(MPI_T_event_get_info(index, NULL, NULL, NULL, types, offsets, &elements, &names, &info, NULL, NULL, NULL));
    OK(MPI_T_enum_get_item(names, 2, NULL, name, &length));
    CHECK(elements == 7 && types[1] == MPI_COUNT && types[2] == MPI_FLOAT && offsets[1] == 8 && strcmp(name, "peer") == 0);
    OK(MPI_T_event_handle_set_info(registration, info));
    OK(MPI_T_event_callback_set_info(registration, MPI_T_CB_REQUIRE_NONE, info));
    free_empty(info);
    OK(MPI_T_event_handle_get_info(registration, &info));
    free_empty(info);
    OK(MPI_T_event_callback_get_info(registration, MPI_T_CB_REQUIRE_NONE, &info));
    free_empty(info);
    OK(MPI_T_source_get_num(&sources));
    OK(MPI_T_source_get_info(0, NULL, NULL, NULL, NULL, &order, &ticks, NULL, NULL));
    CHECK(sources == 1 && order == MPI_T_SOURCE_ORDERED && ticks == 1000000000);
    FAILS(MPI_T_ERR_INVALID_INDEX, MPI_T_source_get_timestamp(sources, &ticks));
}

static void overflow(MPI_Comm comm, int rank) {
    enum { MANY = 40000 };
    static MPI_Request requests[MANY];
    MPI_T_event_registration messages = listen_to("message_sent", comm, MPI_T_CB_REQUIRE_NONE, on_message);
    OK(MPI_T_event_set_dropped_handler(messages, on_dropped));
    for (int i = 0; i < MANY; i++) MPI_Send_init(NULL, 0, MPI_INT, rank, 0, comm, &requests[i]);
    for (int i = 0; i < MANY; i++) {
        MPI_Request receive;
        MPI_Irecv(NULL, 0, MPI_INT, rank, 0, comm, &receive);
        MPI_Request_free(&receive);
    }
    MPI_Startall(MANY, requests);
    MPI_Status *volatile ignore = MPI_STATUSES_IGNORE;
    MPI_Waitall(MANY, requests, ignore);
    CHECK(seen.dropped > 0 && seen.messages + seen.dropped == MANY);
}

int main(void) {
    int provided, in[2] = {1, 1}, out[2];
    MPI_Count before, after;
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    int rank = world_rank(), index, count;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_T_event_registration begin = listen_to("collective_begin", comm, MPI_T_CB_REQUIRE_NONE, on_begin);
    listen_to("collective_send", comm, MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE, on_send);
    describe(begin);

    OK(MPI_T_source_get_timestamp(0, &before));
    MPI_Reduce(in, out, 2, MPI_INT, MPI_SUM, 0, comm);
    OK(MPI_T_source_get_timestamp(0, &after));
    MPI_Reduce(in, out, 2, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    CHECK(seen.begun == 1 && strcmp(seen.algorithm, "binomial") == 0 && before <= seen.time && seen.time <= after);
    CHECK(rank == 0 ? seen.sent == 0 : seen.sent == 1 && seen.peer == (rank & (rank - 1)) && seen.bytes == 8);

    MPI_T_cvar_handle algorithm;
    OK(MPI_T_cvar_get_index("MPIGO_REDUCE_ALGORITHM", &index));
    OK(MPI_T_cvar_handle_alloc(index, &comm, &algorithm, &count));
    OK(MPI_T_cvar_write(algorithm, &(int){2}));
    MPI_Reduce(in, out, 2, MPI_INT, MPI_SUM, 0, comm);
    CHECK(strcmp(seen.algorithm, "reduce_scatter_gather") == 0);

    OK(MPI_T_event_handle_free(begin, &seen.freed, on_free));
    MPI_Barrier(comm);
    CHECK(seen.freed == 1 && seen.begun == 2);
    FAILS(MPI_T_ERR_INVALID_HANDLE, MPI_T_event_handle_free(begin, NULL, NULL));
    if (rank == 0) overflow(comm, rank);
    OK(MPI_T_finalize());
    return finish();
}
