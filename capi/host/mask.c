// Keeps signals blocked on a thread that Go takes in.
//
// Go unblocks SIGCHLD, SIGPROF and SIGRTMIN there by a bare system call, and offers no way to run code
// after it. The program's handlers would then run on a goroutine's 2 KiB, and signals that it had left
// pending would be lost. But the same call unblocks signal 33. So that one is made pending beforehand,
// for this thread alone, and the kernel delivers a thread's own signals before the process's. Its handler
// runs with everything blocked, and edits the mask that it returns to.
//
// Signal 33 is the C library's, for setuid: programs cannot handle or block it, and debuggers pass it on in silence.
#define _GNU_SOURCE
#include "runtime.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CARRIER = 33 };

#define BIT(number) ((uint64_t)1 << ((number)-1))

// Blocked, a fault would end the process with no handler; and the C library needs its two.
static const uint64_t unblocked = BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(32) | BIT(CARRIER);

// The kernel's struct sigaction, since the C library's functions refuse this signal.
static struct action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} libcs;

static int installed;
static __thread volatile sig_atomic_t guarding __attribute__((tls_model("initial-exec")));

static void on_carrier(int number, siginfo_t *info, void *context) {
    if (info->si_code != SI_QUEUE) libcs.handler(number, info, context);
    else if (guarding) *(uint64_t *)&((ucontext_t *)context)->uc_sigmask |= ~unblocked;
}

// The C library has set its handler by the time that a thread has been made.
static void install(void) {
    if (syscall(SYS_rt_sigaction, CARRIER, NULL, &libcs, sizeof libcs.mask) || !(libcs.flags & SA_SIGINFO)) return;
    struct action ours = {on_carrier, libcs.flags | SA_ONSTACK, libcs.restorer, ~(uint64_t)0};
    installed = syscall(SYS_rt_sigaction, CARRIER, &ours, NULL, sizeof ours.mask) == 0;
}

static void change_mask(int how) {
    uint64_t carrier = BIT(CARRIER);
    syscall(SYS_rt_sigprocmask, how, &carrier, NULL, sizeof carrier);
}

void mpigo_guard_mask(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    if (!installed) return;
    change_mask(SIG_BLOCK);
    guarding = 1;
    siginfo_t info = {.si_signo = CARRIER, .si_code = SI_QUEUE};
    syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), CARRIER, &info);
}

void mpigo_unguard_mask(void) {
    guarding = 0;
    change_mask(SIG_UNBLOCK);
}
