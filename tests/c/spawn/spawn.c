/* ranks: 1 3 */
/* also with: MPIGO_PROVIDER=tcp */
/* also with: MPIGO_FAKE_HOSTS=2 */
/* Spawns two jobs, and has them meet each other through merged communicators. */
#include "check.h"

enum { LARGE = 3 << 18 };

/* Every pair exchanges a small and a large message, and all take part in a reduction. */
static void exercise(MPI_Comm all, int expected_size) {
    int rank, size, sum;
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    CHECK(size == expected_size);
    int *out = malloc(2 * LARGE * sizeof *out), *in = out + LARGE;
    for (int i = 0; i < LARGE; i++) out[i] = rank + i;
    for (int step = 1; step < size; step++)
        for (int count = 1; count <= LARGE; count *= LARGE) {
            int from = (rank + size - step) % size;
            MPI_Sendrecv(out, count, MPI_INT, (rank + step) % size, 0, in, count, MPI_INT, from, 0, all, MPI_STATUS_IGNORE);
            CHECK(in[0] == from && in[count - 1] == from + count - 1);
            if (count == LARGE) break;
        }
    free(out);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, all);
    CHECK(sum == size * (size - 1) / 2);
}

static MPI_Comm merged(MPI_Comm *inter, int high) {
    MPI_Comm both;
    MPI_Intercomm_merge(*inter, high, &both);
    MPI_Comm_disconnect(inter);
    return both;
}

/* Collective over the parents and the first job. */
static void spawn_second_job(MPI_Comm both, char *program) {
    int size, codes[4] = {-1, -1, -1, -1}, counts[] = {1, 3};
    char *programs[] = {program, program}, *none[] = {NULL}, *some[] = {"two words", "", NULL}, **arguments[] = {none, some};
    MPI_Info hints[] = {MPI_INFO_NULL, MPI_INFO_NULL};
    MPI_Comm inter;
    MPI_Info_create(&hints[1]);
    MPI_Info_set(hints[1], "soft", "0:100:2");
    MPI_Comm_size(both, &size);
    MPI_Comm_spawn_multiple(2, programs, arguments, counts, hints, size - 1, both, &inter, codes);
    CHECK(codes[0] == MPI_SUCCESS && codes[1] == MPI_SUCCESS && codes[2] == MPI_SUCCESS && codes[3] == MPI_ERR_SPAWN);
    MPI_Info_free(&hints[1]);
    MPI_Comm all = merged(&inter, 0);
    exercise(all, size + 3);
    MPI_Comm_disconnect(&all);
    MPI_Comm_disconnect(&both);
}

static int child(MPI_Comm parent, int argc, char **argv) {
    char name[MPI_MAX_OBJECT_NAME];
    int parents, length, *app, found;
    MPI_Comm again;
    MPI_Comm_get_parent(&again);
    MPI_Comm_get_name(parent, name, &length);
    CHECK(again == parent && !strcmp(name, "MPI_COMM_PARENT"));
    MPI_Comm_remote_size(parent, &parents);
    MPI_Comm both = merged(&parent, 1);
    MPI_Comm_get_parent(&again);
    CHECK(again == MPI_COMM_NULL);
    if (argc == 2) {
        exercise(both, parents + 2);
        spawn_second_job(both, argv[0]);
    } else {
        MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &app, &found);
        CHECK(found && *app == (world_rank() > 0) && argc == 1 + 2 * *app);
        CHECK(argc == 1 || (!strcmp(argv[1], "two words") && !*argv[2]));
        exercise(both, parents + 3);
        MPI_Comm_disconnect(&both);
    }
    return MPI_Finalize();
}

int main(int argc, char **argv) {
    MPI_Comm inter;
    int size, code = -1;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&inter);
    if (inter != MPI_COMM_NULL) return child(inter, argc, argv);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    FAILS(MPI_ERR_SPAWN, MPI_Comm_spawn("./no-such-program", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, &code));
    CHECK(inter == MPI_COMM_NULL && code == MPI_ERR_SPAWN);
    FAILS(MPI_ERR_ARG, MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, -1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE));
    FAILS(MPI_ERR_ARG, MPI_Comm_spawn(NULL, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE));
    FAILS(world_rank() ? MPI_ERR_PORT : MPI_ERR_ARG, MPI_Comm_connect(NULL, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter));
    FAILS(MPI_ERR_ROOT, MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 99, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE));
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);

    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_spawn(world_rank() ? NULL : argv[0], (char *[]){"first", NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE);
    MPI_Comm both = merged(&inter, 0);
    exercise(both, size + 2);
    spawn_second_job(both, argv[0]);
    return finish();
}
