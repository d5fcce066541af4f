// Starts the Go runtime at the first call, so that the program does not notice.
#define _GNU_SOURCE
#include "runtime.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

// Defined by lazy.ld; weak, so that tests of the Go packages link without it.
typedef void constructor(int argc, char **argv, char **envp);
extern constructor *mpigo_go_constructors[] __attribute__((weak)), *mpigo_go_constructors_end[] __attribute__((weak));

// Without preemption by signal the program's sleeps are not cut short. A stack that never shrinks keeps
// room for the program's signal handlers. Small numbers such as MPI_BOTTOM plus an offset are valid pointers here.
// The last two keep the runtime from holding cgroup files open to count processors, which we count for it.
static char go_debug[] = "GODEBUG=asyncpreemptoff=1,gcshrinkstackoff=1,invalidptr=0,cgocheck=0,containermaxprocs=0,updatemaxprocs=0";
static char go_processors[] = "GOMAXPROCS=4";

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
        if (strncmp(environ[i], "GODEBUG=", 8) && strncmp(environ[i], "GOMAXPROCS=", 11)) vector[n++] = environ[i];
    return vector;
}

static void run_constructors(void) {
    char **vector = startup_vector();
    for (constructor **c = mpigo_go_constructors; c < mpigo_go_constructors_end; c++) (*c)(1, vector, vector + 2);
}

// The runtime reserves its tables and first heap, and for each of its threads a stack and an arena of malloc.
enum { RUNTIME_MIB = 1280, RUNTIME_THREADS = 8, ARENA_MIB = 64 };

static size_t address_space_in_use(void) {
    size_t pages = 0;
    FILE *sizes = fopen("/proc/self/statm", "re");
    if (!sizes) return 0;
    int known = fscanf(sizes, "%zu", &pages) == 1;
    fclose(sizes);
    return known ? pages * getpagesize() : 0;
}

// The runtime would abort with a page of its own internals.
static void check_address_space(const char *procedure) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY) return;
    pthread_attr_t defaults;
    size_t stack;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
    size_t need = ((size_t)RUNTIME_MIB << 20) + RUNTIME_THREADS * (((size_t)ARENA_MIB << 20) + stack) + address_space_in_use();
    if (limit.rlim_cur < need)
        mpigo_die(1, "%s: ulimit -v is %zu KiB, but this program needs %zu KiB, since mpigo reserves much address space (not memory); raise the limit",
                  procedure, (size_t)limit.rlim_cur >> 10, need >> 10);
}

static long programs_slack;

void mpigo_start_runtime(const char *procedure) {
    check_address_space(procedure);
    programs_slack = prctl(PR_GET_TIMERSLACK);
    struct rlimit open_files;
    getrlimit(RLIMIT_NOFILE, &open_files);
    mpigo_share_signals(run_constructors);
    mpigoAdoptThread(1);                   // returns once Go's packages have initialised,
    setrlimit(RLIMIT_NOFILE, &open_files); // one of which raises this limit
}

// The runtime's second thread is its monitor, which takes the processor from a thread that has been
// back in C for 50 µs and makes its next call cost microseconds. With this slack it looks ten times a second.
enum { MONITOR_THREAD = 2, MONITOR_SLACK_NS = 100 * 1000 * 1000 };

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __attribute__((weak));

struct thread_start {
    void *(*body)(void *), *argument;
};

// The threads that are not counted here are the program's, and could end a wait that looks like a deadlock.
static void *run_counted(void *given) {
    struct thread_start start = *(struct thread_start *)given;
    free(given);
    __atomic_add_fetch(&mpigo_runtime_threads, 1, __ATOMIC_SEQ_CST);
    void *result = start.body(start.argument);
    __atomic_sub_fetch(&mpigo_runtime_threads, 1, __ATOMIC_SEQ_CST);
    return result;
}

// A thread inherits its creator's slack and floating-point traps, and the creator may be the monitor or the program.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    static int created;
    struct thread_start *start = malloc(sizeof *start);
    if (!start) return EAGAIN;
    *start = (struct thread_start){body, argument};
    long creators_slack = prctl(PR_GET_TIMERSLACK);
    long slack = __atomic_add_fetch(&created, 1, __ATOMIC_RELAXED) == MONITOR_THREAD ? MONITOR_SLACK_NS : programs_slack;
    fenv_t arithmetic;
    fegetenv(&arithmetic);
    fesetenv(FE_DFL_ENV);
    prctl(PR_SET_TIMERSLACK, slack);
    int result = __real_pthread_create(thread, attributes, run_counted, start);
    if (result) free(start);
    prctl(PR_SET_TIMERSLACK, creators_slack);
    fesetenv(&arithmetic);
    return result;
}
