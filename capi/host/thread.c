// Takes in each thread at its first call, and turns away the calls that cannot enter Go.
#define _GNU_SOURCE
#include "resident/resident.h"
#include "runtime.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__thread int mpigo_thread_ready;
static __thread int adopted __attribute__((tls_model("initial-exec")));

// One thread at a time is taken in, so that each finds a processor made ready by the one before.
static pthread_mutex_t adoption = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_key;
static int started;
int mpigo_calling_threads, mpigo_forked;

void mpigo_die(int status, const char *format, ...) {
    char line[512] = "mpigo: ";
    const char *rank = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK");
    if (rank) snprintf(line, sizeof line, "mpigo: rank %.10s: ", rank);
    va_list values;
    va_start(values, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line) - 1, format, values);
    va_end(values);
    strcat(line, "\n");
    if (write(STDERR_FILENO, line, strlen(line)) < 0) _exit(status);
    _exit(status);
}

// Go needs an alternate stack, and on a thread without one would set up its own 32 KiB, which the program's
// handlers would then overrun. This one costs memory only where it is touched.
enum { SIGNAL_STACK = 1 << 20, GUARD = 1 << 16 };

static char *provide_signal_stack(void) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) || !(stack.ss_flags & SS_DISABLE)) return NULL;
    char *memory = mmap(NULL, GUARD + SIGNAL_STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    if (mprotect(memory + GUARD, SIGNAL_STACK, PROT_READ | PROT_WRITE) == 0)
        sigaltstack(&(stack_t){.ss_sp = memory + GUARD, .ss_size = SIGNAL_STACK}, NULL);
    return memory;
}

static void forget_thread(void *memory) {
    // Another library's destructor may still call MPI on this thread, which is then taken in again.
    adopted = mpigo_thread_ready = 0;
    if (mpigo_forked) return;
    mpigo_resident_disown();
    if (__atomic_sub_fetch(&mpigo_calling_threads, 1, __ATOMIC_SEQ_CST) == 0) mpigo_watch_for_last_thread();
    if (memory == &thread_key) return;
    stack_t stack;
    sigaltstack(NULL, &stack);
    if (stack.ss_sp != (char *)memory + GUARD || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(memory, GUARD + SIGNAL_STACK);
}

static void lose_runtime(void) {
    mpigo_forked = 1;
    mpigo_state.traced = 0;
    mpigo_thread_ready = 0;
}

// The interrupted call may hold any lock of the runtime. The launcher ends the other ranks when this one exits.
static void leave_interrupted_call(const char *procedure, struct mpigo_call *call) {
    if (ftrylockfile(stdout) == 0) fflush(stdout);
    if (strcmp(procedure, "MPI_Abort"))
        mpigo_die(1, "%s: called from a signal handler that interrupted another MPI call, or after a jump out of one, where only MPI_Abort can work", procedure);
    int code = (int)call->args[1];
    mpigo_die(code && !(code & 0xff) ? 1 : code & 0xff, "MPI_Abort was called with code %d", code);
}

int mpigo_thread_may_cross(void) { return !mpigo_forked && (mpigo_thread_ready || !adopted); }

void mpigo_prepare_thread(const char *procedure, struct mpigo_call *call) {
    if (adopted) leave_interrupted_call(procedure, call);

    // The runtime's threads inherit the mask, and must take none of the program's signals.
    sigset_t all, programs;
    fenv_t arithmetic;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);
    feholdexcept(&arithmetic);
    adopted = 1;
    char *signal_stack = provide_signal_stack();

    pthread_mutex_lock(&adoption);
    if (!started) {
        started = 1;
        pthread_key_create(&thread_key, forget_thread);
        pthread_atfork(NULL, NULL, lose_runtime);
        mpigo_start_runtime(procedure);
    }
    pthread_setspecific(thread_key, signal_stack ? (void *)signal_stack : &thread_key);
    mpigo_adopt_thread(__atomic_add_fetch(&mpigo_calling_threads, 1, __ATOMIC_SEQ_CST));
    pthread_mutex_unlock(&adoption);

    mpigo_thread_ready = 1;
    fesetenv(&arithmetic);
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
}
