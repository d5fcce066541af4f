/* ranks: 1 */
/* Starting MPI leaves the process as it was: handlers, mask, alternate stack, limits, rounding and environment. */
#include "process.h"
#include <dlfcn.h>
#include <fenv.h>
#include <sys/resource.h>

#ifdef __aarch64__
#define MAY_ADD SA_ONSTACK
#else
#define MAY_ADD 0
#endif

static void handler(int number) { (void)number; }

int main(void) {
    static char room[1 << 16];
    struct sigaction before[32], after;
    sigset_t mask;
    stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
    struct rlimit files;
    int ids[MOST_THREADS], flag;

    signal(SIGUSR1, handler);
    signal(SIGURG, handler);
    signal(SIGPIPE, SIG_IGN);
    for (int s = 1; s < 32; s++) sigaction(s, NULL, &before[s]);
    sigemptyset(&mask);
    sigaddset(&mask, SIGTERM);
    sigaddset(&mask, SIGCHLD);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    sigaltstack(&stack, NULL);
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 200;
    setrlimit(RLIMIT_NOFILE, &files);
    fesetround(FE_UPWARD);
    unsetenv("GODEBUG");
    MPI_Initialized(&flag);
    MPI_Finalized(&flag);
    CHECK(other_threads(ids) == 0);

    MPI_Init(NULL, NULL);
    CHECK(!dlerror());
    make_garbage(100000);

    for (int s = 1; s < 32; s++) {
        sigaction(s, NULL, &after);
        int backtraced = (s == SIGABRT || s == SIGILL) && before[s].sa_handler == SIG_DFL;
        if (s != SIGSEGV && s != SIGBUS && s != SIGFPE && !backtraced) CHECK(after.sa_handler == before[s].sa_handler && (after.sa_flags | MAY_ADD) == (before[s].sa_flags | MAY_ADD));
    }
    sigprocmask(SIG_SETMASK, NULL, &mask);
    for (int s = 1; s < 32; s++) CHECK(sigismember(&mask, s) == (s == SIGTERM || s == SIGCHLD));
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == room && stack.ss_size == sizeof room);
    CHECK(getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur == 200);
    CHECK(fegetround() == FE_UPWARD && !getenv("GODEBUG"));

    /* No thread of the runtime takes a signal that the program has blocked. */
    int got;
    kill(getpid(), SIGTERM);
    usleep(1000);
    sigdelset(&mask, SIGCHLD);
    CHECK(sigwait(&mask, &got) == 0 && got == SIGTERM);
    return finish();
}
