// Keeps the program's handling of signals as it was. Go gets the faults and broken pipes of its
// own code that the program cannot mend, which become MPI errors, and no other signal. A crash that
// the program leaves to the kernel gets a backtrace first.
#define _GNU_SOURCE
#include "runtime.h"
#include "windows.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

int __real_sigaction(int, const struct sigaction *, struct sigaction *);

static __thread int starting __attribute__((tls_model("initial-exec")));
static struct sigaction programs[NSIG];
static char might_mend[NSIG]; // the program has a handler, and it is not one that only reports crashes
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

// A page may be protected on purpose, for a handler to open: as a collector's write barrier, or to page
// data in. So the handler gets the fault, unless it has had this one several times in a row to no effect.
static int program_may_mend(int number, const siginfo_t *info) {
    enum { MOST_REPEATS = 3 };
    static __thread void *latest __attribute__((tls_model("initial-exec")));
    static __thread int outside_calls __attribute__((tls_model("initial-exec"))); // in the background, on a thread of Go's
    int *repeats = mpigo_current_call ? &mpigo_current_call->repeated_faults : &outside_calls;
    int is_mapped = number == SIGBUS || (number == SIGSEGV && (info->si_code == SEGV_ACCERR || info->si_code == SEGV_PKUERR));
    if (!is_mapped || !might_mend[number] || programs[number].sa_handler == SIG_DFL) return 0;
    *repeats = info->si_addr == latest ? *repeats + 1 : 0;
    latest = info->si_addr;
    return *repeats <= MOST_REPEATS;
}

// The program has asked for these, and they are about its data.
static int is_floating_point_trap(int number, const siginfo_t *info) {
    return number == SIGFPE && info->si_code != FPE_INTDIV && info->si_code != FPE_INTOVF;
}

// Go's handler passes on what was not raised by Go code. It can run only on the alternate stack,
// where we are not if a later handler of the program calls the one that it replaced.
static void dispatch(int number, siginfo_t *info, void *context) {
    if ((number == SIGSEGV || number == SIGBUS) && info->si_code > 0) mpigo_abandon_direct_copy(info->si_addr, context);
    stack_t stack;
    sigaltstack(NULL, &stack);
    int from_this_thread = number == SIGPIPE ? info->si_code == SI_USER && info->si_pid == getpid() : info->si_code > 0;
    int in_library = from_this_thread && stack.ss_flags & SS_ONSTACK && !mpigo_thread_ready;
    if (in_library && !is_floating_point_trap(number, info) && !program_may_mend(number, info)) go_handler(number, info, context);
    else pass_to_program(number, info, context);
}

// These libraries install a handler unasked, which prints a backtrace and ends the process.
static int is_crash_reporter(void *handler) {
    static const char *const reporters[] = {"/libucs", "/libgfortran", "/libopen-pal", "/libinfinipath", "/libpsm2"};
    Dl_info where;
    if (!dladdr(handler, &where) || !where.dli_fname) return 0;
    for (size_t i = 0; i < sizeof reporters / sizeof *reporters; i++)
        if (strstr(where.dli_fname, reporters[i])) return 1;
    return 0;
}

static void stand_in_front(int number) {
    struct sigaction *program = &programs[number];
    __real_sigaction(number, NULL, program);
    if (program->sa_handler == SIG_IGN) return; // which the program's children must inherit
    might_mend[number] = program->sa_handler != SIG_DFL && !is_crash_reporter((void *)program->sa_handler);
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

// On arm64, Go keeps live words below its stack pointer, where the kernel would put a handler's frame.
static void move_handlers_off_go_stacks(void) {
#ifdef __aarch64__
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (__real_sigaction(number, NULL, &action) || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) continue;
        action.sa_flags |= SA_ONSTACK;
        __real_sigaction(number, &action, NULL);
    }
#endif
}

void mpigo_share_signals(void (*start)(void)) {
    starting = 1;
    start();
    starting = 0;
    move_handlers_off_go_stacks();
    report_if_fatal(SIGABRT);
    report_if_fatal(SIGILL);
}
