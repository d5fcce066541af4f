/* ranks: 1 3 */
/* also with: MPIGO_RMA_SHARED_MEMORY=0 */
/* A window's layout, attributes, name, hints and error handler. */
#include "windows.h"
#include <stdint.h>

static int rank, ranks, deleted, handled;

static MPI_Info hint(const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info), MPI_Info_set(info, key, value);
    return info;
}

static int has_hint(MPI_Win win, const char *key, const char *expected) {
    char value[64] = "";
    int room = sizeof value, flag;
    MPI_Info used;
    MPI_Win_get_info(win, &used), MPI_Info_get_string(used, key, &room, value, &flag), MPI_Info_free(&used);
    return !strcmp(value, expected);
}

static void *attribute(MPI_Win win, int key) {
    void *value;
    int flag;
    MPI_Win_get_attr(win, key, &value, &flag);
    CHECK(flag);
    return value;
}

static void check_predefined(MPI_Win win, void *base, MPI_Aint size, int unit, int flavor) {
    CHECK(attribute(win, MPI_WIN_BASE) == base && *(MPI_Aint *)attribute(win, MPI_WIN_SIZE) == size);
    CHECK(*(int *)attribute(win, MPI_WIN_DISP_UNIT) == unit && *(int *)attribute(win, MPI_WIN_CREATE_FLAVOR) == flavor);
    CHECK(*(int *)attribute(win, MPI_WIN_MODEL) == MPI_WIN_UNIFIED);
}

/* Rank r has 3r bytes, so rank 0 has none. */
static void shared_layout(int apart) {
    MPI_Info info = hint("mpi_minimum_memory_alignment", "1048576");
    MPI_Info_set(info, "alloc_shared_noncontig", apart ? "true" : "false");
    MPI_Win win;
    char *base, *theirs, *first;
    MPI_Aint size, wide_unit;
    int unit;
    MPI_Win_allocate_shared_c(3 * rank, 1 + rank, info, MPI_COMM_WORLD, &base, &win);
    check_predefined(win, base, 3 * rank, 1 + rank, MPI_WIN_FLAVOR_SHARED);
    CHECK(has_hint(win, "alloc_shared_noncontig", apart ? "true" : "false"));
    if (rank == 1 || (apart && rank > 0)) CHECK((uintptr_t)base % 1048576 == 0);
    memset(base, rank, 3 * rank);
    MPI_Win_fence(0, win);
    MPI_Win_shared_query_c(win, MPI_PROC_NULL, &size, &wide_unit, &first);
    CHECK(ranks == 1 ? size == 0 : size == 3 && wide_unit == 2 && *first == 1);
    for (int r = 1; r < ranks; first += 3 * r++) {
        MPI_Win_shared_query(win, r, &size, &unit, &theirs);
        CHECK(size == 3 * r && unit == 1 + r && theirs[0] == r && theirs[size - 1] == r && (apart || theirs == first));
    }
    MPI_Win_free(&win), MPI_Info_free(&info);
}

/* Each target's own unit scales the displacement. */
static void aligned_with_units(const char *alignment) {
    MPI_Info info = hint("mpi_minimum_memory_alignment", alignment);
    MPI_Win win;
    char *base, *block, mark = 'x';
    MPI_Alloc_mem(10, info, &block);
    MPI_Win_allocate_c(200, 1 + rank, info, MPI_COMM_WORLD, &base, &win);
    CHECK((uintptr_t)base % atoi(alignment) == 0 && (uintptr_t)block % atoi(alignment) == 0);
    check_predefined(win, base, 200, 1 + rank, MPI_WIN_FLAVOR_ALLOCATE);
    memset(base, 0, 200);
    MPI_Win_fence(0, win);
    for (int disp = 1; disp < 4; disp++) MPI_Put(&mark, 1, MPI_CHAR, (rank + 1) % ranks, disp, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    for (int i = 1; i < 200; i++) CHECK((base[i] == mark) == (i % (1 + rank) == 0 && i / (1 + rank) < 4));
    MPI_Win_free(&win), MPI_Free_mem(block), MPI_Info_free(&info);
}

static int on_delete(MPI_Win win, int key, void *value, void *extra) {
    (void)key;
    CHECK(extra == &deleted && *(int *)attribute(win, MPI_WIN_DISP_UNIT) == 4);
    deleted += *(int *)value;
    return MPI_SUCCESS;
}

static void on_error(MPI_Win *win, int *code, ...) {
    CHECK(*(int *)attribute(*win, MPI_WIN_DISP_UNIT) == 4);
    handled = *code;
}

static void cached(void) {
    int memory[2], key, flag, length, comparison, values[] = {1, 10};
    char name[MPI_MAX_OBJECT_NAME];
    void *value;
    MPI_Win win;
    MPI_Info info = hint("no_locks", "true"), change = hint("accumulate_ordering", "none");
    MPI_Win_create_c(memory, sizeof memory, 4, info, MPI_COMM_WORLD, &win);
    check_predefined(win, memory, sizeof memory, 4, MPI_WIN_FLAVOR_CREATE);

    CHECK(has_hint(win, "accumulate_ordering", "rar,raw,war,waw") && has_hint(win, "mpi_memory_alloc_kinds", "mpi,system"));
    MPI_Info_set(change, "accumulate_ops", "nonsense");
    MPI_Win_set_info(win, change);
    CHECK(has_hint(win, "no_locks", "true") && has_hint(win, "accumulate_ordering", "none") && has_hint(win, "accumulate_ops", "same_op_no_op"));

    MPI_Win_get_name(win, name, &length);
    CHECK(length == 0);
    MPI_Win_set_name(win, "halo"), MPI_Win_get_name(win, name, &length);
    CHECK(length == 4 && !strcmp(name, "halo"));

    MPI_Group group, world;
    MPI_Win_get_group(win, &group), MPI_Comm_group(MPI_COMM_WORLD, &world), MPI_Group_compare(group, world, &comparison);
    CHECK(comparison == MPI_IDENT);

    MPI_Errhandler made, current;
    MPI_Win_get_errhandler(win, &current);
    CHECK(current == MPI_ERRORS_ARE_FATAL);
    MPI_Win_create_errhandler(on_error, &made), MPI_Win_set_errhandler(win, made), MPI_Errhandler_free(&made);
    OK(MPI_Win_call_errhandler(win, MPI_ERR_OTHER));
    CHECK(handled == MPI_ERR_OTHER);
    FAILS(MPI_ERR_RMA_SYNC, MPI_Win_wait(win));
    CHECK(handled == MPI_ERR_RMA_SYNC);

    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_delete, &key, &deleted);
    MPI_Win_set_attr(win, key, &values[0]);
    CHECK(attribute(win, key) == &values[0]);
    MPI_Win_delete_attr(win, key), MPI_Win_get_attr(win, key, &value, &flag);
    CHECK(!flag && deleted == 1);
    MPI_Win_set_attr(win, key, &values[1]), MPI_Win_free_keyval(&key), MPI_Win_free(&win);
    CHECK(deleted == 11);
    MPI_Info_free(&info), MPI_Info_free(&change), MPI_Group_free(&group), MPI_Group_free(&world);

    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    check_predefined(win, MPI_BOTTOM, 0, 1, MPI_WIN_FLAVOR_DYNAMIC);
    MPI_Win_free(&win);
}

int main(void) {
    MPI_Init(NULL, NULL);
    rank = world_rank();
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    shared_layout(0), shared_layout(1);
    aligned_with_units("512"), aligned_with_units("2097152");
    cached();
    return finish();
}
