/* ranks: 3 */
/* Names and hints stay with one object, and splits follow the hardware that ranks are bound to. */
#define _GNU_SOURCE
#include "../errors/says.h"

#include <sched.h>

/* Frees the info object. */
static int has(MPI_Info info, const char *key, const char *expected) {
    char value[64];
    int length = sizeof value, found;
    OK(MPI_Info_get_string(info, key, &length, value, &found));
    MPI_Info_free(&info);
    return expected ? found && !strcmp(value, expected) : !found;
}

static int hint(MPI_Comm comm, const char *key, const char *expected) {
    MPI_Info used;
    OK(MPI_Comm_get_info(comm, &used));
    return has(used, key, expected);
}

static void hints(void) {
    MPI_Info info;
    MPI_Comm comm, copy;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Info_set(info, "mpi_assert_memory_alloc_kinds", "gpu");
    MPI_Info_set(info, "mpigo_reduce_algorithm", "binomial");
    MPI_Info_set(info, "colour", "red");
    OK(MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm));
    MPI_Info_delete(info, "mpi_assert_no_any_tag");
    MPI_Info_set(info, "mpi_assert_exact_length", "true");
    OK(MPI_Comm_set_info(comm, info));
    CHECK(hint(comm, "mpi_assert_no_any_tag", "true") && hint(comm, "mpi_assert_exact_length", "true"));
    CHECK(hint(comm, "mpigo_reduce_algorithm", "binomial") && hint(comm, "mpi_memory_alloc_kinds", "mpi,system"));
    CHECK(hint(comm, "colour", NULL) && hint(comm, "mpi_assert_memory_alloc_kinds", NULL));
    MPI_Comm_dup(comm, &copy);
    CHECK(hint(copy, "mpi_assert_no_any_tag", "false") && hint(copy, "mpigo_reduce_algorithm", NULL));
    MPI_Comm_free(&copy);
    MPI_Comm_free(&comm);
    MPI_Info_free(&info);
}

static void names(void) {
    char name[MPI_MAX_OBJECT_NAME], longer[2 * MPI_MAX_OBJECT_NAME] = "";
    int length;
    MPI_Comm comm;
    MPI_Datatype type;
    CHECK(!MPI_Comm_get_name(MPI_COMM_WORLD, name, &length) && !strcmp(name, "MPI_COMM_WORLD") && length == 14);
    CHECK(!MPI_Comm_get_name(MPI_COMM_NULL, name, &length) && !strcmp(name, "MPI_COMM_NULL"));
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK(!MPI_Comm_get_name(comm, name, &length) && length == 0);
    CHECK(!MPI_Comm_set_name(comm, " ocean  ") && !MPI_Comm_get_name(comm, name, &length) && !strcmp(name, " ocean"));
    memset(longer, 'x', sizeof longer - 1);
    CHECK(!MPI_Comm_set_name(comm, longer) && !MPI_Comm_get_name(comm, name, &length) && length == MPI_MAX_OBJECT_NAME - 1);
    MPI_Comm_free(&comm);

    CHECK(!MPI_Type_get_name(MPI_DATATYPE_NULL, name, &length) && !strcmp(name, "MPI_DATATYPE_NULL"));
    CHECK(!MPI_Type_get_name(MPI_INT, name, &length) && !strcmp(name, "MPI_INT"));
    CHECK(!MPI_Type_set_name(MPI_INT, "count") && !MPI_Type_get_name(MPI_INT, name, &length) && !strcmp(name, "count"));
    MPI_Type_dup(MPI_INT, &type);
    CHECK(!MPI_Type_get_name(type, name, &length) && length == 0);
    MPI_Type_free(&type);
}

/* Returns the size of this rank's part, 0 if it has none. */
static int part(int type, const char *resource) {
    MPI_Info info;
    MPI_Comm comm;
    int size;
    MPI_Info_create(&info);
    if (resource) MPI_Info_set(info, "mpi_hw_resource_type", resource);
    OK(MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, info, &comm));
    MPI_Info_free(&info);
    if (comm == MPI_COMM_NULL) return 0;
    MPI_Comm_size(comm, &size);
    MPI_Comm_free(&comm);
    return size;
}

static void hardware(void) {
    int rank = world_rank(), cpu = sched_getcpu(), cpus[3], sharers = 0;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    MPI_Allgather(&cpu, 1, MPI_INT, cpus, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < 3; i++) sharers += cpus[i] == cpu;

    MPI_Info info;
    MPI_Comm comm;
    CHECK(!MPI_Get_hw_resource_info(&info) && has(info, "hwloc://PU", "true"));
    CHECK(part(MPI_COMM_TYPE_SHARED, NULL) == 3);
    CHECK(part(rank ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, NULL) == (rank ? 2 : 0));
    CHECK(part(MPI_COMM_TYPE_HW_GUIDED, "mpi_shared_memory") == 3);
    CHECK(part(MPI_COMM_TYPE_RESOURCE_GUIDED, "hwloc://PU") == sharers);
    CHECK(part(MPI_COMM_TYPE_HW_GUIDED, "abacus") == 0 && part(MPI_COMM_TYPE_HW_GUIDED, NULL) == 0);
    int unguided = part(MPI_COMM_TYPE_HW_UNGUIDED, NULL);
    CHECK(sharers == 3 ? unguided == 0 : unguided >= sharers && unguided < 3);
    SAYS(MPI_ERR_ARG, "77 is not a valid split type", MPI_Comm_split_type(MPI_COMM_WORLD, 77, 0, MPI_INFO_NULL, &comm));
}

int main(void) {
    MPI_Init(NULL, NULL);
    return_errors();
    hints();
    names();
    hardware();
    return finish();
}
