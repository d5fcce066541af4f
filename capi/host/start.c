// Starts the Go runtime at the first call, and takes in each new thread, so that the program does not notice.
#define _GNU_SOURCE
#include "runtime.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

__thread int mpigo_thread_ready;

// Defined by lazy.ld; weak, so that tests of the Go packages link without it.
typedef void constructor(int argc, char **argv, char **envp);
extern constructor *mpigo_go_constructors[] __attribute__((weak)), *mpigo_go_constructors_end[] __attribute__((weak));

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_key;
static int live_threads, forked;

// Without preemption by signal the program's sleeps are not cut short. A stack that never shrinks keeps
// room for the program's signal handlers. Small numbers such as MPI_BOTTOM plus an offset are valid pointers here.
static char go_debug[] = "GODEBUG=asyncpreemptoff=1,gcshrinkstackoff=1,invalidptr=0,cgocheck=0";
static char go_processors[] = "GOMAXPROCS=4";

// The runtime reads its arguments, environment and auxiliary vector from one array, and keeps it.
static char **startup_vector(void) {
    size_t variables = 0, n = 0;
    while (environ && environ[variables]) variables++;
    char **vector = calloc(variables + 8, sizeof *vector);
    if (!vector) abort();
    vector[n++] = "mpigo";
    vector[n++] = NULL;
    vector[n++] = go_debug;
    vector[n++] = go_processors;
    for (size_t i = 0; i < variables; i++)
        if (strncmp(environ[i], "GODEBUG=", 8) && strncmp(environ[i], "GOMAXPROCS=", 11)) vector[n++] = environ[i];
    return vector;
}

static void forget_thread(void *unused) {
    (void)unused;
    __atomic_sub_fetch(&live_threads, 1, __ATOMIC_RELAXED);
}

static void lose_runtime(void) {
    forked = 1;
    mpigo_thread_ready = 0;
}

static void start_runtime(void) {
    pthread_key_create(&thread_key, forget_thread);
    pthread_atfork(NULL, NULL, lose_runtime);
    struct rlimit open_files;
    getrlimit(RLIMIT_NOFILE, &open_files);
    char **vector = startup_vector();
    for (constructor **c = mpigo_go_constructors; c < mpigo_go_constructors_end; c++) (*c)(1, vector, vector + 2);
    mpigoAdoptThread(1);                   // returns once Go's packages have initialised,
    setrlimit(RLIMIT_NOFILE, &open_files); // one of which raises this limit
}

void mpigo_prepare_thread(const char *procedure) {
    if (forked) {
        dprintf(2, "mpigo: %s: called in a child forked after MPI started; only the parent may use MPI\n", procedure);
        _exit(1);
    }
    // The runtime's threads inherit both: they must take none of the program's signals, and raise no trap.
    sigset_t all, programs;
    fenv_t arithmetic;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);
    feholdexcept(&arithmetic);

    pthread_once(&once, start_runtime);
    pthread_setspecific(thread_key, &thread_key);
    mpigoAdoptThread(__atomic_add_fetch(&live_threads, 1, __ATOMIC_RELAXED));
    mpigo_thread_ready = 1;

    fesetenv(&arithmetic);
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
}

// The runtime's second thread is its monitor, which takes the processor from a thread that has been
// back in C for 50 µs and makes its next call cost microseconds. With this slack it looks ten times a second.
enum { MONITOR_THREAD = 2, MONITOR_SLACK_NS = 100 * 1000 * 1000 };

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) __attribute__((weak));

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    static int created;
    int monitor = __atomic_add_fetch(&created, 1, __ATOMIC_RELAXED) == MONITOR_THREAD;
    long slack = prctl(PR_GET_TIMERSLACK);
    if (monitor) prctl(PR_SET_TIMERSLACK, (long)MONITOR_SLACK_NS);
    int result = __real_pthread_create(thread, attributes, body, argument);
    if (monitor) prctl(PR_SET_TIMERSLACK, slack);
    return result;
}
