/* ranks: 3 */
/* A forked child gets its parent's answers, asked before or not, and its own copy of the memory from MPI_Alloc_mem. */
#include "process.h"
#include <sys/wait.h>

enum { COMMS = 1500, SMALL = 100, LARGE = 64 << 20 };
static MPI_Comm comms[COMMS];
static char *small, *large;
static int parents_version[2];

static void ask(int parents_rank, const char *parents_host) {
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int rank, size, length, version, subversion, level;
    CHECK(world_rank() == parents_rank && !MPI_Comm_size(MPI_COMM_WORLD, &size) && size == 3);
    CHECK(!MPI_Comm_rank(MPI_COMM_SELF, &rank) && rank == 0 && !MPI_Comm_size(MPI_COMM_SELF, &size) && size == 1);
    for (int i = 0; i < COMMS; i++)
        CHECK(!MPI_Comm_rank(comms[i], &rank) && rank == parents_rank / 2 && !MPI_Comm_size(comms[i], &size) && size == 2 - parents_rank % 2);
    CHECK(!MPI_Get_processor_name(text, &length) && !strcmp(text, parents_host) && length == (int)strlen(text));
    CHECK(!MPI_Get_library_version(text, &length) && !strncmp(text, "mpigo ", 6) && length == (int)strlen(text));
    CHECK(!MPI_Get_version(&version, &subversion) && version == parents_version[0] && subversion == parents_version[1]);
    CHECK(!MPI_Query_thread(&level) && level == MPI_THREAD_FUNNELED);
}

static void use_copy(void) {
    int status;
    CHECK(small[1] == 1 && large[0] == 1 && large[LARGE / 2] == 0 && large[LARGE - 1] == 1);
    small[0] = large[LARGE / 4] = 3;
    if (fork() == 0) _exit(small[0]++ != 3 || large[0] != 1);
    CHECK(wait(&status) > 0 && status == 0 && small[0] == 3);
}

int main(void) {
    char host[MPI_MAX_PROCESSOR_NAME], byte, *freed;
    int level, length, status, finalized, go_on[2];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    int rank = world_rank();
    MPI_Get_processor_name(host, &length);
    MPI_Get_version(parents_version, parents_version + 1);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &comms[0]);
    for (int i = 1; i < COMMS; i++) MPI_Comm_dup(comms[0], &comms[i]);
    MPI_Alloc_mem(SMALL, MPI_INFO_NULL, &small);
    MPI_Alloc_mem(LARGE, MPI_INFO_NULL, &freed);
    MPI_Alloc_mem(LARGE, MPI_INFO_NULL, &large);
    MPI_Free_mem(freed);
    memset(small, 1, SMALL);
    large[0] = large[LARGE - 1] = 1;

    CHECK(pipe(go_on) == 0);
    if (fork() == 0) {
        CHECK(read(go_on[0], &byte, 1) == 1);
        ask(rank, host);
        use_copy();
        exit(MPI_Finalize() || MPI_Finalized(&finalized) || !finalized);
    }
    small[1] = large[0] = large[LARGE / 2] = 2;
    CHECK(write(go_on[1], "", 1) == 1 && wait(&status) > 0 && status == 0);
    CHECK(small[0] == 1 && large[LARGE / 4] == 0);
    CHECK(status_field(getpid(), "VmHWM", 10) < LARGE / 1024); /* untouched pages were not copied */
    return finish();
}
