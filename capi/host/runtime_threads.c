// Makes the library's own threads. The linker sends all its calls of pthread_create here.
#define _GNU_SOURCE
#include "runtime.h"

#include <errno.h>
#include <fenv.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

// The runtime's second thread is its monitor. It would look at the process every 20 µs while calls come
// and go, and have the resident yield every 10 ms. With this slack it looks ten times a second.
enum { MONITOR_THREAD = 2, MONITOR_SLACK_NS = 100 * 1000 * 1000 };

// The program's `ulimit -s` is about its own needs, and may be too little for ours or more than there is.
enum { STACK = 8 << 20 };

// The threads that are not counted here are the program's, and could end a wait that looks like a deadlock.
int mpigo_runtime_threads;

static long programs_slack;

void mpigo_prepare_runtime_threads(void) { programs_slack = prctl(PR_GET_TIMERSLACK); }

static int add_thread_locals(struct dl_phdr_info *object, size_t unused, void *sum) {
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)sum += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
    return 0;
}

// The C library takes a thread's copy of the thread-local data out of its stack. What is loaded
// later has its data elsewhere, so this is asked once, and never while another thread holds the loader's lock for us.
size_t mpigo_runtime_stack_size(void) {
    static size_t known;
    size_t size = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (size) return size;
    size = STACK;
    dl_iterate_phdr(add_thread_locals, &size);
    __atomic_store_n(&known, size, __ATOMIC_RELAXED);
    return size;
}

struct thread_start {
    void *(*body)(void *), *argument;
    int runs_go;
};

static void *run_thread(void *given) {
    struct thread_start start = *(struct thread_start *)given;
    free(given);
    if (start.runs_go) mpigo_guard_own_mask();
    __atomic_add_fetch(&mpigo_runtime_threads, 1, __ATOMIC_SEQ_CST);
    void *result = start.body(start.argument);
    __atomic_sub_fetch(&mpigo_runtime_threads, 1, __ATOMIC_SEQ_CST);
    return result;
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

// A thread inherits its creator's mask, slack and floating-point traps, and the creator may be the monitor or the program.
static int create(pthread_t *thread, struct thread_start start, long slack, int detach_state) {
    struct thread_start *given = malloc(sizeof *given);
    if (!given) return ENOMEM;
    *given = start;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, detach_state);
    pthread_attr_setstacksize(&attributes, mpigo_runtime_stack_size());

    sigset_t all, creators_mask;
    fenv_t creators_arithmetic;
    long creators_slack = prctl(PR_GET_TIMERSLACK);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &creators_mask);
    fegetenv(&creators_arithmetic);
    fesetenv(FE_DFL_ENV);
    prctl(PR_SET_TIMERSLACK, slack);
    int error = __real_pthread_create(thread, &attributes, run_thread, given);
    prctl(PR_SET_TIMERSLACK, creators_slack);
    fesetenv(&creators_arithmetic);
    pthread_sigmask(SIG_SETMASK, &creators_mask, NULL);

    pthread_attr_destroy(&attributes);
    if (error) free(given);
    return error;
}

int mpigo_start_plain_thread(void *(*body)(void *)) {
    pthread_t thread;
    return create(&thread, (struct thread_start){body, NULL, 0}, programs_slack, PTHREAD_CREATE_DETACHED);
}

// The runtime cannot do without a thread, and would abort with a page of its own internals.
static int create_for_go(pthread_t *thread, void *(*body)(void *), void *argument) {
    enum { TRIES = 20, PAUSE_NS = 10 * 1000 * 1000 }; // other threads may be about to exit
    static int created;
    long slack = __atomic_add_fetch(&created, 1, __ATOMIC_RELAXED) == MONITOR_THREAD ? MONITOR_SLACK_NS : programs_slack;
    for (int try = 1;; try++) {
        int error = create(thread, (struct thread_start){body, argument, 1}, slack, PTHREAD_CREATE_DETACHED);
        if (!error) return 0;
        if (try == TRIES)
            mpigo_die(1, "cannot start a thread (%s); a rank needs about eight, so raise ulimit -u, the control group's pids.max, or ulimit -v",
                      strerror(error));
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
}

// Threads that will run Go come with attributes. A provider's has none: it is joined, and no Go would unblock the signal of setuid there.
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    if (attributes) return create_for_go(thread, body, argument);
    return create(thread, (struct thread_start){body, argument, 0}, programs_slack, PTHREAD_CREATE_JOINABLE);
}
