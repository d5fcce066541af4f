/* Goes up to a limit of docs/limits.md, says so, and takes one step more. */
#include "scenes.h"

#include <limits.h>

static void reached(void) {
    puts("reached");
    fflush(stdout);
}

static void exhaust_handles(void) {
    MPI_Errhandler handler;
    for (int i = 0; i <= 1 << 22; i++) {
        if (i == 1 << 22) reached();
        MPI_Comm_create_errhandler((MPI_Comm_errhandler_function *)reached, &handler);
    }
}

static void nest_types(void) {
    MPI_Datatype type = MPI_INT;
    for (int depth = 0; depth < 10000; depth++) MPI_Type_contiguous(1, type, &type);
    reached();
    MPI_Type_contiguous(1, type, &type);
}

static void raise_tag(void) {
    int *bound, found;
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &found);
    CHECK(found && *bound == INT_MAX);
    MPI_Sendrecv(&rank, 1, MPI_INT, 0, *bound, &value, 1, MPI_INT, 0, *bound, WORLD, IGNORE);
    reached();
    MPI_Send(&value, 1, MPI_INT, 0, (int)(*bound + 1u), WORLD);
}

static void lengthen_info(void) {
    char text[1026] = "";
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", memset(text, 'x', 1023));
    reached();
    MPI_Info_set(info, "key", memset(text, 'x', 1025));
}

int main(int argc, char **argv) {
    begin(argc, argv);
    SCENE("handles") exhaust_handles();
    SCENE("nesting") nest_types();
    SCENE("tag") raise_tag();
    SCENE("info") lengthen_info();
    SCENE("size") reached(), MPI_Send_c(&value, (MPI_Count)1 << 60, MPI_DOUBLE, 0, 0, WORLD);
    return finish();
}
