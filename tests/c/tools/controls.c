/* ranks: 2 */
/* Control variables obey their scopes, and every variable and event is in one category. */
#include "check.h"

static MPI_T_cvar_handle open_control(const char *name, MPI_Comm *comm, MPI_Datatype want_type, int want_scope) {
    int index, count, scope;
    MPI_Datatype type;
    MPI_T_cvar_handle handle;
    OK(MPI_T_cvar_get_index(name, &index));
    OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, &type, NULL, NULL, NULL, NULL, &scope));
    CHECK(type == want_type && scope == want_scope);
    OK(MPI_T_cvar_handle_alloc(index, comm, &handle, &count));
    CHECK(type == MPI_CHAR ? count > 1 : count == 1);
    return handle;
}

static void choose_algorithm(void) {
    MPI_Comm comm, world = MPI_COMM_WORLD, null = MPI_COMM_NULL;
    MPI_Comm_dup(world, &comm);
    MPI_T_cvar_handle one = open_control("MPIGO_REDUCE_ALGORITHM", &comm, MPI_INT, MPI_T_SCOPE_GROUP_EQ);
    MPI_T_cvar_handle other = open_control("MPIGO_REDUCE_ALGORITHM", &world, MPI_INT, MPI_T_SCOPE_GROUP_EQ), none;
    MPI_T_enum choices;
    char name[64];
    int index, binding, verbosity, items, value, read, length = sizeof name;
    OK(MPI_T_cvar_get_index("MPIGO_REDUCE_ALGORITHM", &index));
    OK(MPI_T_cvar_get_info(index, NULL, NULL, &verbosity, NULL, &choices, NULL, NULL, &binding, NULL));
    CHECK(binding == MPI_T_BIND_MPI_COMM && verbosity == MPI_T_VERBOSITY_TUNER_BASIC);
    OK(MPI_T_enum_get_info(choices, &items, name, &length));
    length = sizeof name;
    OK(MPI_T_enum_get_item(choices, 2, &value, name, &length));
    CHECK(items == 3 && strcmp(name, "reduce_scatter_gather") == 0 && length == 22);
    FAILS(MPI_T_ERR_INVALID_INDEX, MPI_T_enum_get_item(choices, items, &value, NULL, NULL));
    FAILS(MPI_T_ERR_INVALID_HANDLE, MPI_T_enum_get_info(MPI_T_ENUM_NULL, &items, NULL, NULL));
    OK(MPI_T_cvar_write(one, &value));
    FAILS(MPI_T_ERR_INVALID, MPI_T_cvar_write(one, &items));
    FAILS(MPI_T_ERR_INVALID, MPI_T_cvar_read(one, NULL));
    FAILS(MPI_T_ERR_INVALID, MPI_T_cvar_handle_alloc(index, &null, &none, &items));
    OK(MPI_T_cvar_read(one, &read));
    CHECK(read == value);
    OK(MPI_T_cvar_read(other, &read));
    CHECK(read == 0);
    MPI_T_cvar_handle stale = one;
    OK(MPI_T_cvar_handle_free(&one));
    CHECK(one == MPI_T_CVAR_HANDLE_NULL);
    FAILS(MPI_T_ERR_INVALID_HANDLE, MPI_T_cvar_read(stale, &read));
    MPI_Comm_free(&comm);
}

static void walk_categories(void) {
    int categories, update, controls, variables, events, children, total[3] = {0}, indices[256], found;
    OK(MPI_T_category_get_num(&categories));
    OK(MPI_T_category_changed(&update));
    for (int i = 0; i < categories; i++) {
        char name[64];
        int length = sizeof name;
        OK(MPI_T_category_get_info(i, name, &length, NULL, NULL, &controls, &variables, &children));
        OK(MPI_T_category_get_num_events(i, &events));
        OK(MPI_T_category_get_index(name, &found));
        CHECK(found == i && children == (i == 0 ? categories - 1 : 0));
        indices[controls] = -7;
        OK(MPI_T_category_get_cvars(i, 256, indices));
        CHECK(indices[controls] == -7);
        OK(MPI_T_category_get_pvars(i, 256, indices));
        OK(MPI_T_category_get_events(i, 256, indices));
        indices[1] = -7;
        OK(MPI_T_category_get_categories(i, 1, indices));
        CHECK(indices[1] == -7);
        total[0] += controls, total[1] += variables, total[2] += events;
    }
    OK(MPI_T_cvar_get_num(&controls));
    OK(MPI_T_pvar_get_num(&variables));
    OK(MPI_T_event_get_num(&events));
    CHECK(total[0] == controls && total[1] == variables && total[2] == events);
    FAILS(MPI_T_ERR_INVALID_INDEX, MPI_T_category_get_num_events(-1, &events));
    FAILS(MPI_T_ERR_INVALID_NAME, MPI_T_category_get_index("none", &found));
}

int main(void) {
    int provided, seconds = 7, flag, data[64] = {0};
    unsigned long long limit = 16, too_high = 1ull << 40;
    static char text[4096];
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    MPI_T_cvar_handle eager = open_control("MPIGO_EAGER_LIMIT", NULL, MPI_UNSIGNED_LONG_LONG, MPI_T_SCOPE_ALL_EQ);
    MPI_T_cvar_handle provider = open_control("MPIGO_PROVIDER", NULL, MPI_CHAR, MPI_T_SCOPE_ALL_EQ);
    OK(MPI_T_cvar_write(eager, &limit));
    OK(MPI_T_cvar_write(provider, "shm"));
    FAILS(MPI_T_ERR_INVALID, MPI_T_cvar_write(eager, &too_high));
    FAILS(MPI_T_ERR_CVAR_SET_NEVER, MPI_T_cvar_write(open_control("MPIGO_ABI", NULL, MPI_INT, MPI_T_SCOPE_CONSTANT), &(int){1}));

    MPI_Init(NULL, NULL);
    int rank = world_rank();
    MPI_Request request; /* above the new limit, a send waits for its receive */
    MPI_Isend(data, 32, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Recv(data + 32, 32, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    FAILS(MPI_T_ERR_CVAR_SET_NEVER, MPI_T_cvar_write(eager, &limit));
    OK(MPI_T_cvar_write(open_control("MPIGO_CONNECT_TIMEOUT", NULL, MPI_INT, MPI_T_SCOPE_LOCAL), &seconds));
    choose_algorithm();
    OK(MPI_Pcontrol(1));
    MPI_Finalize();

    walk_categories();
    OK(MPI_T_cvar_read(provider, text));
    CHECK(strcmp(text, "shm") == 0);
    OK(MPI_T_finalize());
    FAILS(MPI_T_ERR_NOT_INITIALIZED, MPI_T_finalize());
    FAILS(MPI_T_ERR_NOT_INITIALIZED, MPI_T_cvar_read(provider, text));
    if (rank == 0) puts("ok");
    return 0;
}
