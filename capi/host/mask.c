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
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CARRIER = 33 };

#define BIT(number) ((uint64_t)1 << ((number)-1))

// The C library needs its two. Go's own threads also take the faults of background progress, which blocked would end the process.
static const uint64_t for_libc = BIT(32) | BIT(CARRIER), for_faults = BIT(SIGSEGV) | BIT(SIGBUS);

// The kernel's struct sigaction, since the C library's functions refuse this signal.
static struct action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} libcs;

static int installed;
static __thread volatile uint64_t guarded __attribute__((tls_model("initial-exec"))); // the signals to block again

static void on_carrier(int number, siginfo_t *info, void *context) {
    if (info->si_code != SI_QUEUE) libcs.handler(number, info, context);
    else *(uint64_t *)&((ucontext_t *)context)->uc_sigmask |= guarded;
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

static void queue_for_this_thread(siginfo_t *info) { syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), info->si_signo, info); }

static void guard(uint64_t signals) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    if (!installed) return;
    change_mask(SIG_BLOCK);
    guarded = signals;
    queue_for_this_thread(&(siginfo_t){.si_signo = CARRIER, .si_code = SI_QUEUE});
}

void mpigo_guard_own_mask(void) { guard(~(for_libc | for_faults)); }

// Of those that are pending for this thread alone. They would be delivered ahead of the carrier, whose number is higher.
static uint64_t pending_below_carrier(void) {
    uint64_t any = 0;
    unsigned long long own = 0;
    syscall(SYS_rt_sigpending, &any, sizeof any);
    FILE *status = any ? fopen("/proc/thread-self/status", "re") : NULL;
    if (!status) return 0;
    for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, "SigPnd: %llx", &own);
    fclose(status);
    return own & (BIT(32) - 1);
}

void mpigo_adopt_thread(int threads) {
    siginfo_t set_aside[31];
    int count = 0;
    for (uint64_t left = pending_below_carrier(); left; left &= left - 1) {
        uint64_t lowest = left & -left;
        count += syscall(SYS_rt_sigtimedwait, &lowest, &set_aside[count], &(struct timespec){0}, sizeof lowest) > 0;
    }
    guard(~for_libc);
    mpigoAdoptThread(threads);
    guarded = 0; // a thread that Go knew already still has the carrier pending
    change_mask(SIG_UNBLOCK);
    for (int i = 0; i < count; i++) queue_for_this_thread(&set_aside[i]);
}
