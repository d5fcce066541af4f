// Starts the Go runtime at the first call, so that the program does not notice.
#define _GNU_SOURCE
#include "resident/resident.h"
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// Defined by lazy.ld; weak, so that tests of the Go packages link without it.
typedef void constructor(int argc, char **argv, char **envp);
extern constructor *mpigo_go_constructors[] __attribute__((weak)), *mpigo_go_constructors_end[] __attribute__((weak));

// Without preemption by signal the program's sleeps are not cut short. A stack that never shrinks keeps
// room for the program's signal handlers. Small numbers such as MPI_BOTTOM plus an offset are valid pointers here.
// The last two keep the runtime from holding cgroup files open to count processors, which we count for it.
// A rank has one core, so a collection is done in one go: beside the program, the sweeper would spin through whole time slices.
static char go_debug[] = "GODEBUG=gcstoptheworld=2,asyncpreemptoff=1,gcshrinkstackoff=1,invalidptr=0,cgocheck=0,containermaxprocs=0,updatemaxprocs=0";
static char go_processors[] = "GOMAXPROCS=4";

// GOGC, GOMEMLIMIT and their kind are meant for some other program. GOMP_* and the like have an underscore.
static int is_for_go(const char *variable) { return !strncmp(variable, "GO", 2) && variable[strcspn(variable, "_=")] == '='; }

// The runtime reads its arguments, environment and auxiliary vector from one array, and keeps it.
static char **startup_vector(void) {
    size_t variables = 0, n = 0;
    while (environ && environ[variables]) variables++;
    char **vector = calloc(variables + 8, sizeof *vector);
    if (!vector) mpigo_die(1, "out of memory");
    vector[n++] = "mpigo";
    vector[n++] = NULL;
    vector[n++] = go_debug;
    vector[n++] = go_processors;
    for (size_t i = 0; i < variables; i++)
        if (!is_for_go(environ[i])) vector[n++] = environ[i];
    return vector;
}

static void run_constructors(void) {
    char **vector = startup_vector();
    for (constructor **c = mpigo_go_constructors; c < mpigo_go_constructors_end; c++) (*c)(1, vector, vector + 2);
}

// The runtime reserves its tables and first heap, and for each of its threads a stack and an arena of malloc.
enum { RUNTIME_MIB = 1280, RUNTIME_THREADS = 9, ARENA_MIB = 64 };

static size_t address_space_in_use(void) {
    char sizes[32] = "";
    int file = open("/proc/thread-self/statm", O_RDONLY | O_CLOEXEC); // stdio would need memory
    ssize_t length = read(file, sizes, sizeof sizes - 1);
    close(file);
    return length > 0 ? strtoul(sizes, NULL, 10) * getpagesize() : 0;
}

// The runtime would abort with a page of its own internals.
static void check_address_space(const char *procedure) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY) return;
    size_t need = ((size_t)RUNTIME_MIB << 20) + RUNTIME_THREADS * (((size_t)ARENA_MIB << 20) + mpigo_runtime_stack_size()) + address_space_in_use();
    if (limit.rlim_cur < need)
        mpigo_die(1, "%s: ulimit -v is %zu KiB, but this program needs %zu KiB, since mpigo reserves much address space (not memory); raise the limit",
                  procedure, (size_t)limit.rlim_cur >> 10, need >> 10);
}

// The runtime takes all its memory through this function of its own, and cannot go on without.
uintptr_t __real_x_cgo_mmap(void *, uintptr_t, int32_t, int32_t, int32_t, uint32_t);
uintptr_t __wrap_x_cgo_mmap(void *address, uintptr_t length, int32_t protection, int32_t flags, int32_t fd, uint32_t offset) {
    uintptr_t result = __real_x_cgo_mmap(address, length, protection, flags, fd, offset);
    if (result == ENOMEM || result == EAGAIN)
        mpigo_die(1, "out of memory or address space: the system refused %zu KiB more, with %zu KiB mapped; see ulimit -v, -d and -l, and vm.max_map_count",
                  (size_t)length >> 10, address_space_in_use() >> 10);
    return result;
}

void mpigo_start_runtime(const char *procedure) {
    check_address_space(procedure);
    mpigo_resident_prepare();
    mpigo_prepare_runtime_threads();
    struct rlimit open_files;
    getrlimit(RLIMIT_NOFILE, &open_files);
    mpigo_share_signals(run_constructors);
    mpigo_adopt_thread(1);                 // returns once Go's packages have initialised,
    setrlimit(RLIMIT_NOFILE, &open_files); // one of which raises this limit
}
