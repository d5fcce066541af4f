/* Each case is a mistake and its correct look-alike, on 3 ranks. Run as: PROGRAM wrong CASE..., or PROGRAM right [CASE...].
   A comment such as "@a" marks a line that the finding must name; tests/go/check reads them. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, wrong;

struct test_case {
    const char *name;
    void (*run)(void);
};

static int is_chosen(const char *name, int argc, char **argv) {
    for (int i = 2; i < argc; i++)
        if (!strcmp(argv[i], name)) return 1;
    return argc == 2;
}

static int run_cases(const struct test_case *cases, int argc, char **argv) {
    int provided;
    wrong = !strcmp(argv[1], "wrong");
    MPI_Init_thread(NULL, NULL, getenv("FUNNELED") ? MPI_THREAD_FUNNELED : getenv("SERIALIZED") ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    for (; cases->name; cases++) {
        if (!is_chosen(cases->name, argc, argv)) continue;
        cases->run();
        MPI_Barrier(WORLD);
    }
    MPI_Finalize();
    printf("rank %d went on\n", rank);
    return 0;
}
