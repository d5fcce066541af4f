// Keeps the program's handling of signals as it was. Go gets the faults and broken pipes of its
// own code, which become MPI errors, and no other signal. A crash that the program leaves to the
// kernel gets a backtrace first.
#define _GNU_SOURCE
#include "runtime.h"

#include <signal.h>
#include <unistd.h>

int __real_sigaction(int, const struct sigaction *, struct sigaction *);

static __thread int starting __attribute__((tls_model("initial-exec")));
static struct sigaction programs[NSIG];
static void (*go_handler)(int, siginfo_t *, void *);

static int is_shared(int number) { return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGPIPE; }

// Does what the kernel would have done had the library never been loaded.
static void pass_to_program(int number, siginfo_t *info, void *context) {
    struct sigaction action = programs[number];
    if (action.sa_handler == SIG_DFL) {
        if (number != SIGPIPE) mpigo_report_crash(number, info);
        __real_sigaction(number, &action, NULL);
        if (info->si_code <= 0 || number == SIGPIPE) raise(number); // a fault comes again by itself
        return;
    }
    if (action.sa_flags & SA_RESETHAND) programs[number].sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO) action.sa_sigaction(number, info, context);
    else action.sa_handler(number);
}

// Go's handler passes on what was not raised by Go code. It can run only on the alternate stack,
// where we are not if a later handler of the program calls the one that it replaced.
static void dispatch(int number, siginfo_t *info, void *context) {
    stack_t stack;
    sigaltstack(NULL, &stack);
    int from_this_thread = number == SIGPIPE ? info->si_code == SI_USER && info->si_pid == getpid() : info->si_code > 0;
    if (from_this_thread && stack.ss_flags & SS_ONSTACK && !mpigo_thread_ready) go_handler(number, info, context);
    else pass_to_program(number, info, context);
}

static void stand_in_front(int number) {
    struct sigaction *program = &programs[number];
    __real_sigaction(number, NULL, program);
    if (program->sa_handler == SIG_IGN) return; // which the program's children must inherit
    struct sigaction ours = {.sa_sigaction = dispatch, .sa_mask = program->sa_mask};
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK | (program->sa_flags & (SA_RESTART | SA_NODEFER));
    __real_sigaction(number, &ours, NULL);
}

// While it starts, the runtime changes nothing, and is told that pass_to_program is the program's handler.
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (!starting) return __real_sigaction(number, action, old);
    if (!is_shared(number)) return __real_sigaction(number, NULL, old);
    if (old) *old = (struct sigaction){.sa_sigaction = pass_to_program, .sa_flags = SA_SIGINFO};
    if (action) {
        go_handler = action->sa_sigaction;
        stand_in_front(number);
    }
    return 0;
}

// Go has no use for this signal, so only the kernel's default is replaced.
static void report_if_fatal(int number) {
    struct sigaction ours = {.sa_sigaction = pass_to_program, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    __real_sigaction(number, NULL, &programs[number]);
    if (programs[number].sa_handler == SIG_DFL) __real_sigaction(number, &ours, NULL);
}

void mpigo_share_signals(void (*start)(void)) {
    starting = 1;
    start();
    starting = 0;
    report_if_fatal(SIGABRT);
    report_if_fatal(SIGILL);
}
